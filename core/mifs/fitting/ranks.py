"""Ranks, from 1. Equal values share their mean rank, and gaps stay gaps."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel, summing_kernel
from mifs.base.runtime import Runtime
from mifs.fitting.sorting import Sorted, sort_parts


def ranks_of(values: Floats, starts: Integers | None = None) -> Floats:
    """Among all rows, or within each of the parts that begin at `starts`."""
    return _ranks(sort_parts(values, starts))


class RankedTarget:
    """A target without gaps, sorted once to be correlated with many features."""

    def __init__(self, values: Floats) -> None:
        self._sorted = sort_parts(values)
        self._ranks = _ranks(self._sorted)

    def correlation(self, ranks: Floats) -> float:
        """Spearman's, on the rows that the feature has. NaN if either is constant there."""
        rows = len(ranks) - int(np.count_nonzero(np.isnan(ranks)))
        theirs = self._ranks if rows == len(ranks) else _ranks(_without_gaps(self._sorted, ranks))
        return _correlation(ranks, theirs, (rows + 1) / 2)


def ranked(features: Floats, runtime: Runtime) -> Floats:
    """The ranks of each feature of a matrix."""
    ranks = np.empty_like(features)

    def rank(feature: int) -> None:
        ranks[feature] = ranks_of(features[feature])

    runtime.map_columns("Ranking", rank, *features.shape)
    return ranks


@kernel
def _without_gaps(whole: Sorted, other: Floats) -> Sorted:
    """Of one part, as if it had the gaps of another column."""
    order, is_tied = np.empty_like(whole.order), np.empty_like(whole.is_tied)
    kept, gaps_start, is_still_tied = 0, len(order), False
    for place, row in enumerate(whole.order):
        is_still_tied &= whole.is_tied[place]
        if np.isnan(other[row]):
            gaps_start -= 1
            order[gaps_start] = row
        else:
            order[kept], is_tied[kept] = row, is_still_tied
            kept, is_still_tied = kept + 1, True
    return Sorted(order, is_tied, whole.starts, whole.ends - (len(order) - kept))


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
def _ranks(parts: Sorted) -> Floats:
    ranks = np.empty(len(parts.order))
    for part, end in enumerate(parts.ends):
        start, first = parts.starts[part], 0
        order, is_tied = parts.order[start:end], parts.is_tied[start:end]
        for place in range(len(order)):
            ranks[order[place]] = place + 1
            if place + 1 == len(order) or not is_tied[place + 1]:
                for tied in range(first, place + (first < place)):
                    ranks[order[tied]] = (first + place) / 2 + 1
                first = place + 1
        for row in parts.order[end : parts.starts[part + 1]]:
            ranks[row] = np.nan
    return ranks
