"""How numeric loops are compiled, and the array types that they pass."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Codes = NDArray[np.uint8]
"""Group numbers, from 0."""
Rows = NDArray[np.uint32]
"""Row numbers. Unsigned, so that numba emits no test for a negative index."""

Function = TypeVar("Function", bound=Callable[..., Any])
_compile = partial(numba.njit, cache=True, nogil=True, error_model="numpy")


def as_rows(numbers: Integers) -> Rows:
    return numbers.astype(np.uint32)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels free the GIL for heartbeats and threads."""
    return cast(Function, _compile(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that only other kernels call. It makes no arrays, and so counts no references."""
    return cast(Function, _compile(function, _nrt=False, forceinline=True))


def summing_kernel(function: Function) -> Function:
    """A kernel that may add floats in any order, and so as vectors."""
    return cast(Function, _compile(function, fastmath={"reassoc"}))
