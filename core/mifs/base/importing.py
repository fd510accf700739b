"""Quicker imports, for a process that is MIFS's own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_objects() -> Iterator[None]:
    """What is made in here is never searched for garbage, which takes a fifth of an import."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
