"""The array types that kernels pass."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Reals = NDArray[np.floating]
"""Of either precision."""
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Codes = NDArray[np.uint8]
"""Group numbers, from 0."""
Rows = NDArray[np.uint32]
"""Row numbers. Unsigned, so that numba emits no test for a negative index."""


def as_rows(numbers: Integers) -> Rows:
    return numbers.astype(np.uint32)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """They start on a cache line. A vector that lies in two lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    return space[start : start + size].view(dtype).reshape(shape)
