"""How numeric loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from mifs.base.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels free the GIL for heartbeats and threads."""
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """A kernel that only other kernels call. It makes no arrays, and so counts no references."""
    return _compile(function, _nrt=False, forceinline=True)


def summing_kernel(function: Function) -> Function:
    """A kernel that may add floats in any order, and so as vectors."""
    return _compile(function, fastmath={"reassoc"})


def _compile(function: Function, **options: object) -> Function:
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)
