"""Ranks, from 1. Equal values share their mean rank, and gaps stay gaps."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel, summing_kernel
from mifs.base.runtime import Runtime
from mifs.fitting.sorting import Sorted, sort_parts


def ranks_of(values: Floats, starts: Integers | None = None) -> Floats:
    """Among all rows, or within each of the parts that begin at `starts`."""
    return _ranks(sort_parts(values, starts))


class Ranked:
    """Values that are sorted once, to be correlated with many others."""

    def __init__(self, values: Floats, starts: Integers | None = None) -> None:
        """Among all rows, or within each of the parts that begin at `starts`."""
        self._sorted = sort_parts(values, starts)
        self.ranks = _ranks(self._sorted)
        self._has_gaps = bool((self._sorted.ends < self._sorted.starts[1:]).any())

    def correlations(self, other: "Ranked") -> Floats:
        """Spearman's in each part, on the rows that both have. NaN if either is constant there."""
        return _correlations(self._beside(other), other._beside(self), self._sorted.starts)

    def _beside(self, other: "Ranked") -> Floats:
        return _ranks(_without_gaps(self._sorted, other.ranks)) if other._has_gaps else self.ranks


def ranked(features: Floats, runtime: Runtime) -> Floats:
    """The ranks of each feature of a matrix."""
    ranks = np.empty_like(features)

    def rank(feature: int) -> None:
        ranks[feature] = ranks_of(features[feature])

    runtime.map_columns("Ranking", rank, *features.shape)
    return ranks


@kernel
def _without_gaps(whole: Sorted, other: Floats) -> Sorted:
    """As if it also had the gaps of another column."""
    order, is_tied, ends = whole.order.copy(), np.empty_like(whole.is_tied), whole.ends.copy()
    for part, end in enumerate(whole.ends):
        kept, is_still_tied = np.uint64(whole.starts[part]), False
        for place in range(kept, np.uint64(end)):
            row = whole.order[place]
            is_still_tied &= whole.is_tied[place]
            if np.isnan(other[row]):
                ends[part] -= 1
                order[ends[part]] = row
            else:
                order[kept], is_tied[kept] = row, is_still_tied
                kept, is_still_tied = kept + np.uint64(1), True
    return Sorted(order, is_tied, whole.starts, ends)


@summing_kernel
def _correlations(first: Floats, second: Floats, starts: Integers) -> Floats:
    """Of ranks with the same gaps."""
    found = np.empty(len(starts) - 1)
    for part in range(len(found)):
        x, y, present = first[starts[part] : starts[part + 1]], second[starts[part] :], 0
        for row in range(len(x)):
            present += not np.isnan(x[row])
        mean, products, x_squares, y_squares = (present + 1) / 2, 0.0, 0.0, 0.0
        for row in range(len(x)):
            is_gap = np.isnan(x[row])
            a, b = 0.0 if is_gap else x[row] - mean, 0.0 if is_gap else y[row] - mean
            products += a * b
            x_squares += a * a
            y_squares += b * b
        found[part] = products / np.sqrt(x_squares * y_squares)
    return found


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
