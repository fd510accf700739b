"""A mean that drifts, too weakly to be seen from row to row, lines up with slow features by luck.

So feature and target are taken apart into cosine waves, in bands of an octave. The variance of
their product is the sum, over the bands, of the feature's power times the target's.
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Singles
from mifs.base.compiling import kernel
from mifs.fitting.regression import group_sums
from mifs.inference.p_values import as_normal_squares

_BAND_STARTS = np.array([0, 3, 7, 15, 31, 63, 127])
_LEAST_FREEDOM = 0.5
_MOST_DEGREES = 1e6


class Waves(NamedTuple):
    """Of the target's means in blocks of rows."""

    transform: Singles
    """From sums by block to amplitudes."""
    amplitudes: Floats
    freedom: Floats
    """By wave: the share of it that the regression on the picks has left."""
    variance_within: float
    """Of the rows about the mean of their block."""
    is_filtered: bool
    """Whether slow waves were taken out of the target, and so out of any effect on it."""

    @classmethod
    def of(cls, target: Floats, basis: Singles, blocks: Codes, is_filtered: bool) -> Self:
        """`basis` has been taken out of the target."""
        sizes = np.bincount(blocks)
        transform = _cosines(len(sizes)) / np.sqrt(sizes)
        amplitudes = transform @ group_sums(target[None], blocks, len(sizes))[0]
        freedom = 1 - ((transform @ group_sums(basis, blocks, len(sizes)).T) ** 2).sum(axis=1)
        within = (target @ target - amplitudes @ amplitudes) / max(len(target) - len(sizes), 1)
        return cls(
            transform.astype(np.float32), amplitudes, freedom, max(float(within), 0.0), is_filtered
        )

    def z_sizes(
        self, total: Floats, squares: Floats, by_block: Singles, known_share: Floats
    ) -> Floats:
        """By column, how far its `total` of products is beyond luck.

        `squares` and `by_block` are sums of the column alone. A slow column rests on few waves, so
        its variance is in doubt, as in Student's t. `known_share` of the variance of white noise is
        taken as known.
        """
        amplitudes = self.transform @ by_block
        starts = _BAND_STARTS[: np.searchsorted(_BAND_STARTS, len(amplitudes) - 2)]
        power, shared = _by_band(amplitudes, self.amplitudes, np.append(starts, len(amplitudes)))
        whole = np.add.reduceat(self.amplitudes**2, starts)[:, None]
        waves = np.add.reduceat(self.freedom, starts)[:, None].clip(_LEAST_FREEDOM)
        # Without the column's own effect, which would count as drift.
        slopes, freedom = total / squares, np.maximum(waves - power / squares, _LEAST_FREEDOM)
        noise = np.maximum(whole - 2 * slopes * shared + slopes**2 * power, 0) / freedom
        if self.is_filtered:
            noise = np.minimum(noise, whole / waves)
        fast_power = np.maximum(squares - power.sum(axis=0), 0)
        variance = (power * noise).sum(axis=0) + fast_power * self.variance_within
        if_white = (noise * freedom).sum(axis=0) / freedom.sum(axis=0)
        doubt = ((power * np.maximum(noise - known_share * if_white, 0)) ** 2 / freedom).sum(axis=0)
        degrees = (variance**2 / doubt).clip(1, _MOST_DEGREES)
        return np.sqrt(as_normal_squares(total**2 / variance, degrees))


@kernel
def _by_band(columns: Singles, target: Floats, edges: Integers) -> tuple[Floats, Floats]:
    """By band and column: the squares of its amplitudes, and their products with the target's."""
    power, shared = np.zeros((2, len(edges) - 1, columns.shape[1]))
    for band in range(len(edges) - 1):
        for wave in range(edges[band], edges[band + 1]):
            for column in range(columns.shape[1]):
                power[band, column] += columns[wave, column] ** 2
                shared[band, column] += columns[wave, column] * target[wave]
    return power, shared


@cache
def _cosines(count: int) -> Floats:
    """By wave and block, from the slowest wave on. They are orthonormal."""
    angles = np.pi * np.outer(np.arange(1, count), np.arange(count) + 0.5) / count
    return np.asarray(np.sqrt(2 / count) * np.cos(angles))
