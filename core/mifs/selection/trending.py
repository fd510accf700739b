"""Slow features, such as a price level.

Edges from the whole sample leak the future: a level in the lower half of its range is one that
will rise. No permutation undoes that, so such a feature is tested on edges known at each date.
"""

import numpy as np

from mifs.compiled import Codes, Floats, Integers, kernel
from mifs.selection.counting import starts_of
from mifs.selection.grouping import Grouping
from mifs.table.timeline import Timeline

_FEWEST_SWINGS = 30


def is_trending(values: Floats, timeline: Timeline) -> bool:
    swings = _swings(values, timeline.symbols, timeline.symbol_count)
    return len(swings) > 0 and bool(np.median(swings) < _FEWEST_SWINGS)


def groups_known_at_the_time(values: Floats, timeline: Timeline, grouping: Grouping) -> Codes:
    """Group each row by where it stands among the rows of its own and earlier dates."""
    date_starts = starts_of(np.bincount(timeline.dates))
    if grouping.kind == "width":
        standing = _place_in_range(values, date_starts[1:][timeline.dates] - 1)
    else:
        ranks = np.unique(values, return_inverse=True)[1]
        standing = _share_below(np.where(np.isnan(values), -1, ranks), date_starts)
    codes = np.searchsorted(grouping.shares, standing, side="right")
    return np.where(np.isnan(values), len(grouping.shares) + 1, codes).astype(np.uint8)


@kernel
def _swings(values: Floats, symbols: Integers, symbol_count: int) -> Floats:
    """rows · (1 − lag-1 autocorrelation), for each symbol that has values."""
    rows, mean, squares, steps, last = np.zeros((5, symbol_count))
    for value, symbol in zip(values, symbols):  # noqa: B905
        if np.isfinite(value):
            if rows[symbol]:
                steps[symbol] += (value - last[symbol]) ** 2
            last[symbol] = value
            rows[symbol] += 1
            deviation = value - mean[symbol]
            mean[symbol] += deviation / rows[symbol]
            squares[symbol] += deviation * (value - mean[symbol])
    return np.asarray(rows * steps / np.maximum(2 * squares, 1e-300))[rows > 0]


def _place_in_range(values: Floats, last_row_of_date: Integers) -> Floats:
    finite = np.where(np.isfinite(values), values, np.nan)
    low = np.fmin.accumulate(finite)[last_row_of_date]
    high = np.fmax.accumulate(finite)[last_row_of_date]
    with np.errstate(all="ignore"):
        places = (values - low) / (high - low)
    return np.where(np.isnan(places), 0.5, places)


@kernel
def _share_below(ranks: Integers, date_starts: Integers) -> Floats:
    """The share of the rows so far that are lower, with ties as half. A rank of -1 is a gap."""
    shares = np.zeros(len(ranks))
    equal = np.zeros(ranks.max() + 1, np.int32)
    fenwick_tree = np.zeros(len(equal) + 1, np.int32)
    seen = 0
    for date in range(len(date_starts) - 1):
        rows = range(date_starts[date], date_starts[date + 1])
        for row in rows:
            if ranks[row] >= 0:
                seen += 1
                equal[ranks[row]] += 1
                node = ranks[row] + 1
                while node < len(fenwick_tree):
                    fenwick_tree[node] += 1
                    node += node & -node
        for row in rows:
            if ranks[row] >= 0:
                lower, node = 0, ranks[row]
                while node:
                    lower += fenwick_tree[node]
                    node &= node - 1
                shares[row] = (lower + equal[ranks[row]] / 2) / seen
    return shares
