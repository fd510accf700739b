"""Features as normal scores: what each value would be if the feature were normally distributed.

They keep nearly all of a linear effect, give no outlier more than its share, and fit in a byte.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel

Scores = NDArray[np.int8]

STEPS_PER_DEVIATION = 50
TAIL = 1.47
"""In deviations. 7% of the rows lie beyond it."""

_FARTHEST = 2.5
_LEVELS = 2048
_QUANTILES = np.array([NormalDist().inv_cdf((n + 0.5) / _LEVELS) for n in range(_LEVELS)])
_AS_BYTES = (STEPS_PER_DEVIATION * _QUANTILES.clip(-_FARTHEST, _FARTHEST)).round().astype(np.int8)


@dataclass(frozen=True)
class NormalScores:
    """A feature has one series of scores. Text with over two categories has one for each."""

    values: Scores
    """By row and series. A gap is 0."""
    starts: Integers
    """Feature j has the series from starts[j] up to starts[j + 1]."""

    @classmethod
    def of(cls, by_feature: Sequence[Scores]) -> Self:
        """From each feature's scores, by series and row."""
        starts = np.cumsum([0, *map(len, by_feature)])
        return cls(_transposed(np.concatenate(by_feature)), starts)

    def series_of(self, features: Integers) -> tuple[Integers, Integers]:
        """The series of these features, and the place among them at which each feature starts."""
        counts = np.diff(self.starts)[features]
        firsts = np.cumsum(counts) - counts
        return np.arange(counts.sum()) + np.repeat(self.starts[features] - firsts, counts), firsts


def strongest_of_each(by_series: Floats, firsts: Integers) -> Floats:
    """Along the last axis, of each feature's series the figure that is farthest from 0."""
    if len(firsts) == by_series.shape[-1]:
        return by_series
    highest = np.maximum.reduceat(by_series, firsts, axis=-1)
    lowest = np.minimum.reduceat(by_series, firsts, axis=-1)
    return np.where(highest >= -lowest, highest, lowest)


def scores_of_ranks(ranks: Floats) -> Scores:
    """Of ranks from 1, with NaN for gaps."""
    return _look_up(ranks, 0.5, int(np.count_nonzero(~np.isnan(ranks))), _AS_BYTES)


def scores_of_shares(shares: Floats) -> Scores:
    """Of standings from 0 to 1, with NaN for gaps."""
    return _look_up(shares, 0.0, 1, _AS_BYTES)


def scores_of_categories(values: Floats) -> Scores:
    """A flag for each category, by category and row."""
    is_member = values == np.unique(values[~np.isnan(values)])[:, None]
    return np.asarray(is_member * np.int8(STEPS_PER_DEVIATION))


def half_normal_scores(ranks: Floats) -> Floats:
    """What each size would be if it were that of a normal number."""
    return _QUANTILES[(_LEVELS / 2 * (1 + (ranks - 0.5) / len(ranks))).astype(np.int64)]


@kernel
def _look_up(values: Floats, lowest: float, span: int, table: Scores) -> Scores:
    scores, levels_per_unit = np.zeros(len(values), np.int8), len(table) / span
    for row in range(len(values)):
        if not np.isnan(values[row]):
            scores[row] = table[np.uint64((values[row] - lowest) * levels_per_unit)]
    return scores


@kernel
def _transposed(scores: Scores) -> Scores:
    """In strips that fit the cache, which numpy does not do."""
    series, rows = scores.shape
    turned = np.empty((rows, series), np.int8)
    for start in range(0, rows, 64):
        for one in range(series):
            for row in range(start, min(start + 64, rows)):
                turned[np.uint64(row), one] = scores[one, np.uint64(row)]
    return turned
