"""Ranks, from 1. Equal values share their mean rank, and gaps stay gaps."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel, summing_kernel
from mifs.base.runtime import Runtime

_ONE_GROUP = np.zeros(0, np.int64)


def ranks_of(values: Floats, within: Integers = _ONE_GROUP) -> Floats:
    """Among all rows, or among those that have the same number in `within`."""
    keys = np.fmin(values, np.inf)  # As infinities, gaps leave numpy its vector sort.
    return _ranks(keys, _without_gaps(np.argsort(keys), values), within)


class RankedTarget:
    """A target without gaps, sorted once to be correlated with many features."""

    def __init__(self, values: Floats) -> None:
        self._ranks, self._order = ranks_of(values), np.argsort(values)

    def correlation(self, ranks: Floats) -> float:
        """Spearman's, on the rows that the feature has. NaN if either is constant there."""
        order = _without_gaps(self._order, ranks)
        is_whole = len(order) == len(ranks)
        theirs = self._ranks if is_whole else _ranks(self._ranks, order, _ONE_GROUP)
        return _correlation(ranks, theirs, (len(order) + 1) / 2)


def ranked(features: Floats, runtime: Runtime) -> Floats:
    """The ranks of each feature of a matrix."""
    ranks = np.empty_like(features)

    def rank(feature: int) -> None:
        ranks[feature] = ranks_of(features[feature])

    runtime.map_columns("Ranking", rank, *features.shape)
    return ranks


def _without_gaps(order: Integers, values: Floats) -> Integers:
    gaps = np.isnan(values)
    return order[~gaps[order]] if gaps.any() else order


@summing_kernel
def _correlation(first: Floats, second: Floats, mean: float) -> float:
    products = first_squares = second_squares = 0.0
    for row in range(len(first)):
        is_gap = np.isnan(first[row])
        a, b = 0.0 if is_gap else first[row] - mean, 0.0 if is_gap else second[row] - mean
        products += a * b
        first_squares += a * a
        second_squares += b * b
    return float(products / np.sqrt(first_squares * second_squares))


@kernel
def _ranks(values: Floats, order: Integers, groups: Integers) -> Floats:
    ranks, start = np.full(len(values), np.nan), 0
    seen = np.zeros(groups.max() + 1 if len(groups) else 0, np.int64)
    for end in range(1, len(order) + 1):
        if end < len(order) and values[order[end]] == values[order[start]]:
            continue
        if len(groups):
            for place in range(start, end):
                ranks[order[place]] = seen[groups[order[place]]]
            for place in range(start, end):
                seen[groups[order[place]]] += 1
        # Equal values lie midway between the rows counted before them and after them.
        for place in range(start, end):
            row = order[place]
            ranks[row] = (1 + (ranks[row] + seen[groups[row]] if len(groups) else start + end)) / 2
        start = end
    return ranks
