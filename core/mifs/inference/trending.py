"""Features that trend, such as a price level, are tested on edges from the recent past.

Edges from the whole sample leak the future: a level in the lower half of its range is one that
will rise. They also turn the level into a clock, which "predicts" any drift in volatility. No
permutation undoes either.
"""

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Singles, aligned_zeros
from mifs.base.compiling import inner_kernel, kernel, summing_kernel
from mifs.base.vectors import STRIP, add_to, load
from mifs.fitting.ranks import ranks_of
from mifs.information.grouping import assign_groups
from mifs.table.prepare.timeline import Timeline

_PERIODS = 5
_FEWEST_SWINGS = 30
_LEAST_SHIFT = 0.1
_SHIFT_OVER_CHANCE = 4
_MOST_RANKS = 16**4 - 1  # In a longer table neighbours count as tied, so the tree stays small.
_LEVEL_STARTS = (1 + 16 + 16**2, 1 + 16, 1, 0)  # From the leaves to the root.
_BASE = np.uint64(STRIP)
_STEPS = np.triu(np.ones((STRIP, STRIP), np.float32), 1)
_STEPS_OF_LEAVES = (_STEPS + np.eye(STRIP) / 2).astype(np.float32)


def standing_if_trending(
    values: Floats, timeline: Timeline, groups: int, ranks: Floats | None = None
) -> Floats | None:
    """Each row's standing in the last fifth of the dates, from 0 to 1.

    None for a feature that does not trend, or has no more values than `groups` to put them in.
    `ranks` are those of the values, if they are at hand.
    """
    if not is_trending(values, timeline):
        return None
    ranks = ranks_of(values) if ranks is None else ranks
    if not _has_more_values(ranks, groups):
        return None
    return _recent_standing(ranks, timeline.date_starts, max(timeline.date_count // _PERIODS, 2))


def is_trending(values: Floats, timeline: Timeline) -> bool:
    """Whether it trends in half of the symbols that have values, or more."""
    if timeline.symbol_count == 1:
        return _vote(values) > 0
    return _most_trend(values, timeline.by_symbol, timeline.symbol_starts)


def recent_groups(standing: Floats, codes: Codes, groups: int) -> Codes:
    """Groups of the sizes that `codes` has, by recent standing."""
    sizes = np.array([np.count_nonzero(codes == group) for group in range(groups)])
    return assign_groups(standing, np.cumsum(sizes[:-1]) / sizes.sum())


@kernel
def _most_trend(values: Floats, by_symbol: Integers, symbol_starts: Integers) -> bool:
    symbols, lead, has_voted = len(symbol_starts) - 1, 0, False
    for symbol in range(symbols):
        rows = by_symbol[symbol_starts[symbol] : symbol_starts[symbol + 1]]
        own = np.empty(len(rows))
        for place in range(len(rows)):
            own[place] = values[np.uint64(rows[place])]
        vote = _vote(own)
        lead, has_voted = lead + vote, has_voted or vote != 0
        if abs(lead) >= symbols - symbol:  # The others cannot turn it.
            break
    return has_voted and lead >= 0


@kernel
def _vote(values: Floats) -> int:
    """1 if one symbol's values trend, -1 if they do not, and 0 if it has none."""
    total = _sum(values)
    if not np.isfinite(total):
        values = _finite(values)
        total = _sum(values)
    return 2 * _trends(values, total / len(values)) - 1 if len(values) else 0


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
def _has_more_values(ranks: Floats, count: int) -> bool:
    is_seen = np.zeros(len(ranks) + 1, np.bool_)
    for rank in ranks:
        if not np.isnan(rank) and not is_seen[int(rank)]:
            is_seen[int(rank)], count = True, count - 1
            if count < 0:
                return True
    return False


def _recent_standing(ranks: Floats, date_starts: Integers, window: int) -> Floats:
    """The share of lower rows, with ties as half, in the `window` dates up to a row's own.

    The window's ranks are counted in a tree with a level for each hexadecimal digit. A node holds,
    for each next digit, how many of its ranks have a lower one.
    """
    leaves = min(len(ranks), _MOST_RANKS) // STRIP + 1
    tree = aligned_zeros((_LEVEL_STARTS[0] + leaves, STRIP), np.float32)
    return _slide(tree, ranks, min(_MOST_RANKS / len(ranks), 1.0), date_starts, window)


@kernel
def _slide(
    tree: Singles, ranks: Floats, scale: float, date_starts: Integers, window: int
) -> Floats:
    standing, present = np.empty(len(ranks)), 0
    for date in range(len(date_starts) - 1):
        if date >= window:
            for row in range(date_starts[date - window], date_starts[date - window + 1]):
                present += _count(tree, ranks[np.uint64(row)] * scale, -1)
        for row in range(date_starts[date], date_starts[date + 1]):
            present += _count(tree, ranks[np.uint64(row)] * scale, 1)
        for row in range(date_starts[date], date_starts[date + 1]):
            standing[np.uint64(row)] = _lower(tree, ranks[np.uint64(row)] * scale) / present
    return standing


@inner_kernel
def _count(tree: Singles, rank: float, change: int) -> int:
    if np.isnan(rank):
        return 0
    node, steps = np.uint64(np.int64(rank)), _STEPS_OF_LEAVES
    for start in _LEVEL_STARTS:
        node, digit = node // _BASE, node % _BASE
        add_to(tree, np.uint64(start) + node, load(steps, digit) * change)
        steps = _STEPS
    return change


@inner_kernel
def _lower(tree: Singles, rank: float) -> float:
    if np.isnan(rank):
        return np.nan
    node, lower = np.uint64(np.int64(rank)), 0.0
    for start in _LEVEL_STARTS:
        node, digit = node // _BASE, node % _BASE
        lower += tree[np.uint64(start) + node, digit]
    return lower
