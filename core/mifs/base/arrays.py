"""The array types that kernels pass."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Codes = NDArray[np.uint8]
"""Group numbers, from 0."""
Rows = NDArray[np.uint32]
"""Row numbers. Unsigned, so that numba emits no test for a negative index."""


def as_rows(numbers: Integers) -> Rows:
    return numbers.astype(np.uint32)
