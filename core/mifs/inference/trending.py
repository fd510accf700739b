"""Features that trend, such as a price level, are tested on edges from the recent past.

Edges from the whole sample leak the future: a level in the lower half of its range is one that
will rise. They also turn the level into a clock, which "predicts" any drift in volatility. No
permutation undoes either.
"""

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers
from mifs.base.compiling import kernel, summing_kernel
from mifs.fitting.ranks import ranks_of
from mifs.information.grouping import assign_groups
from mifs.table.prepare.timeline import Timeline

_PERIODS = 5
_FEWEST_SWINGS = 30
_LEAST_SHIFT = 0.1
_SHIFT_OVER_CHANCE = 4


def standing_if_trending(
    values: Floats, timeline: Timeline, groups: int, ranks: Floats | None = None
) -> Floats | None:
    """Each row's standing in the last fifth of the dates, from 0 to 1.

    None for a feature that does not trend, or has no more values than `groups` to put them in.
    `ranks` are those of the values, if they are at hand.
    """
    if not is_trending(values, timeline):
        return None
    places = np.fmax(ranks_of(values) if ranks is None else ranks, 0).astype(np.int64)
    if np.count_nonzero(np.bincount(places)[1:]) <= groups:
        return None
    window = max(timeline.date_count // _PERIODS, 2)
    return _recent_standing(places - 1, timeline.date_starts, window)


def is_trending(values: Floats, timeline: Timeline) -> bool:
    """Whether it trends in half of the symbols that have values, or more."""
    by_symbol = values[timeline.by_symbol] if timeline.symbol_count > 1 else values
    return _share_trending(by_symbol, timeline.symbol_starts) >= 0.5


def recent_groups(standing: Floats, codes: Codes) -> Codes:
    """Groups of the sizes that `codes` has, by recent standing."""
    sizes = np.bincount(codes[~np.isnan(standing)])
    return assign_groups(standing, np.cumsum(sizes[:-1]) / sizes.sum())


@kernel
def _share_trending(by_symbol: Floats, symbol_starts: Integers) -> float:
    trending = judged = 0
    for symbol in range(len(symbol_starts) - 1):
        values = by_symbol[symbol_starts[symbol] : symbol_starts[symbol + 1]]
        total = _sum(values)
        if not np.isfinite(total):
            values = _finite(values)
            total = _sum(values)
        if len(values):
            judged += 1
            trending += _trends(values, total / len(values))
    return trending / max(judged, 1)


@kernel
def _finite(values: Floats) -> Floats:
    kept, count = np.empty(len(values)), np.uint64(0)
    for value in values:
        kept[count] = value
        count += np.uint64(np.isfinite(value))
    return kept[:count]


@summing_kernel
def _sum(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@summing_kernel
def _trends(values: Floats, mean: float) -> bool:
    """Whether a series swings about its mean only a few times, or shifts between periods."""
    rows = len(values)
    spread = between_periods = steps = 0.0
    for period in range(_PERIODS):
        part, total = values[period * rows // _PERIODS : (period + 1) * rows // _PERIODS], 0.0
        for row in range(len(part)):
            total += part[row] - mean
            spread += (part[row] - mean) ** 2
        between_periods += total**2 / max(len(part), 1)
    later = values[1:]
    for row in range(len(later)):
        steps += (later[row] - values[row]) ** 2
    swings = rows * steps / (2 * spread)  # rows · (1 − lag-1 autocorrelation)
    if not swings >= _FEWEST_SWINGS:
        return True
    shift_by_chance = 2 * (_PERIODS - 1) / swings  # What an AR(1) series would show.
    return between_periods / spread > max(_LEAST_SHIFT, _SHIFT_OVER_CHANCE * shift_by_chance)


@kernel
def _recent_standing(ranks: Integers, date_starts: Integers, window: int) -> Floats:
    """The share of lower rows, with ties as half, in the `window` dates up to a row's own.

    A rank of -1 is a gap.
    """
    standing = np.full(len(ranks), np.nan)
    equal = np.zeros(ranks.max() + 1, np.int32)
    fenwick_tree = np.zeros(len(equal) + 1, np.int32)
    present = 0
    for date in range(len(date_starts) - 1):
        for changed_date, change in ((date - window, -1), (date, 1)):
            if changed_date >= 0:
                for rank in ranks[date_starts[changed_date] : date_starts[changed_date + 1]]:
                    if rank >= 0:
                        present += change
                        equal[rank] += change
                        node = rank + 1
                        while node < len(fenwick_tree):
                            fenwick_tree[node] += change
                            node += node & -node
        for row in range(date_starts[date], date_starts[date + 1]):
            if ranks[row] >= 0:
                lower, node = 0, ranks[row]
                while node:
                    lower += fenwick_tree[node]
                    node &= node - 1
                standing[row] = (lower + equal[ranks[row]] / 2) / present
    return standing
