"""From sums of feature × target to z-values that hold under dependence.

No single estimate of a sum's variance is safe on all real data, so the most cautious one counts.
"""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Singles
from mifs.base.compiling import kernel
from mifs.base.vectors import STRIP
from mifs.inference.flips.contrasts import Contrast
from mifs.inference.flips.sums import CURVES, LINE, Sums

_LONG_BLOCKS = 20
_LEAST_SHARE_LEFT = 1e-3


class Studentised(NamedTuple):
    """By column."""

    z_values: Floats
    inflation: Floats
    """The variance of its sum, over that of independent rows."""
    shares: Singles
    """By block and column: the products, scaled so that their squares add up to 1."""


@np.errstate(divide="ignore", invalid="ignore")
def studentise(sums: Sums, contrast: Contrast, known_share: Floats, bias: float) -> Studentised:
    """`bias`, in standard errors, is taken off each sum. For `known_share`, see `Waves.z_sizes`."""
    total, if_independent = (one.sum(axis=0).astype(np.float64) for one in sums[:2])
    by_blocks = np.einsum("ij,ij->j", sums.products, sums.products)
    # A rare flag may meet a few outcomes that are alike by luck, so independence is the floor.
    variance = np.maximum(by_blocks * contrast.variance_factor, if_independent)
    slopes = (total / if_independent).astype(np.float32)
    variance = np.maximum(variance, _by_long_blocks(sums.products, sums.squares, slopes))
    if contrast.kind == "across_symbols":
        variance += np.maximum(sums.between_symbols, 0)

    sizes = np.abs(total) / np.sqrt(variance)
    drifts = [(contrast.common_waves, sums.by_block)]
    if contrast.kind == "with_the_past":
        drifts.append((contrast.own_waves, sums.by_stretch))
    known_share = known_share * (contrast.variance_factor == 1)
    for waves, of_column in drifts:
        beside_drift = waves.z_sizes(total, if_independent, of_column, known_share)
        sizes = np.fmin(sizes, beside_drift / np.sqrt(contrast.variance_factor))
    if bias:
        sizes *= np.maximum(1 - bias * np.sqrt(if_independent) / np.abs(total), 0)

    # A curve that the picks express, or that never varies, is nothing but rounding. If that is the
    # line, the feature is a copy of a pick.
    is_left = (if_independent > _LEAST_SHARE_LEFT * (sums.explained + 1)) & (by_blocks > 0)
    by_curve = is_left.reshape(-1, CURVES, STRIP)
    is_left = (by_curve & by_curve[:, [LINE]]).ravel()
    scales = np.where(is_left, by_blocks**-0.5, 0).astype(np.float32)
    return Studentised(
        np.where(is_left, np.sign(total) * sizes, 0),
        np.where(is_left, variance / if_independent, 1),
        sums.products * scales,
    )


@kernel
def _by_long_blocks(products: Singles, squares: Singles, slopes: Singles) -> Singles:
    """Newey and West's estimate, as the squares of moving sums, without the column's own effect."""
    width = max(len(products) // _LONG_BLOCKS, 1)
    moving, variance = np.zeros((2, len(slopes)), np.float32)
    for end in range(len(products) + width):
        for block, sign in ((end, np.float32(1)), (end - width, np.float32(-1))):
            if 0 <= block < len(products):
                for column in range(len(slopes)):
                    left = products[block, column] - slopes[column] * squares[block, column]
                    moving[column] += sign * left
        for column in range(len(slopes)):
            variance[column] += moving[column] ** 2
    return variance / np.float32(width)
