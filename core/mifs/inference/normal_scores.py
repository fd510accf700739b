"""Features as normal scores: what each value would be if the feature were normally distributed.

They keep nearly all of a linear effect, give no outlier more than its share, and fit in a byte.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel
from mifs.base.runtime import Runtime
from mifs.base.vectors import STRIP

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

    strips: list[Scores]
    """Each by row and series. A gap is 0, and so is all that fills the last strip."""
    starts: Integers
    """Feature j has the series from starts[j] up to starts[j + 1]."""

    @classmethod
    def of(cls, by_feature: list[Scores], rows: Integers, runtime: Runtime) -> Self:
        """From each feature's scores, by series and row, in the order of `rows`.

        The list is emptied on the way, so that the scores are never held twice.
        """
        starts = np.cumsum([0, *map(len, by_feature)])
        waiting = [series for scores in by_feature for series in scores]
        by_feature.clear()
        nothing, is_in_order = np.zeros(len(rows), np.int8), (np.diff(rows) > 0).all()
        waiting += [nothing] * (-len(waiting) % STRIP)

        def strip(number: int) -> Scores:
            own = slice(number * STRIP, (number + 1) * STRIP)
            by_row, waiting[own] = _transposed(np.array(waiting[own])), [nothing] * STRIP
            return by_row if is_in_order else by_row.take(rows, axis=0)

        count = len(waiting) // STRIP
        return cls(runtime.map_columns("Packing", strip, count, STRIP * len(rows)), starts)

    def series(self, number: int) -> Scores:
        """By row."""
        return self.strips[number // STRIP][:, number % STRIP]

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
    """With a fixed width this is a vector loop, which numpy's is not."""
    turned = np.empty(scores.size, np.int8)
    for row in range(scores.shape[1]):
        for series in range(STRIP):
            turned[row * STRIP + series] = scores[series, row]
    return turned.reshape(-1, STRIP)
