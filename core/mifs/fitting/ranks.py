"""Ranks, from 1. Equal values share their mean rank, and gaps stay gaps."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel
from mifs.base.runtime import Runtime

_ONE_GROUP = np.zeros(0, np.int64)


def ranks_of(values: Floats, within: Integers = _ONE_GROUP) -> Floats:
    """Among all rows, or among those that have the same number in `within`."""
    keys = np.fmin(values, np.inf)  # As infinities, gaps leave numpy its vector sort.
    order = np.argsort(keys)
    if (gaps := np.isnan(values)).any():
        order = order[~gaps[order]]
    return _ranks(keys, order, within)


def ranked(features: Floats, runtime: Runtime) -> Floats:
    """The ranks of each feature of a matrix."""
    ranks = np.empty_like(features)

    def rank(feature: int) -> None:
        ranks[feature] = ranks_of(features[feature])

    runtime.map_columns("Ranking", rank, *features.shape)
    return ranks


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
