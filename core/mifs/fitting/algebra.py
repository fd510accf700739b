"""Matrix products on the runtime's threads, and on no others."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  # Its own copy of BLAS must be loaded to be limited.
from threadpoolctl import ThreadpoolController

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime, batches

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

_ROWS_PER_PRODUCT = 96
_libraries = cache(ThreadpoolController)


def without_library_threads(run: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    """BLAS and OpenMP would take every core, and round differently with each number of them."""

    @wraps(run)
    def limited(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        with _libraries().limit(limits=1):
            return run(*arguments, **keywords)

    return limited


def products(left: Floats, right: Floats, stage: str, runtime: Runtime) -> Floats:
    """left @ right.T"""
    parts = batches(len(left), _ROWS_PER_PRODUCT)
    return np.concatenate(runtime.map(stage, lambda part: left[part] @ right.T, parts))


def own_products(values: Floats, stage: str, runtime: Runtime) -> Floats:
    """values @ values.T, for half of the work."""
    square = np.empty((len(values), len(values)))

    def fill(part: slice) -> None:
        square[part, part.start :] = block = values[part] @ values[part.start :].T
        square[part.start :, part] = block.T

    runtime.map(stage, fill, batches(len(values), _ROWS_PER_PRODUCT))
    return square
