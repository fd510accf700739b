"""How rows move in a permutation run. A scheme gives, for each row, the row it takes features from.

Run r of step s has one key, which depends on (seed, s, r) alone, and all its randomness comes from
that key. So threads and workers cannot change a result.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mifs.compiled import Integers, Rows, kernel
from mifs.selection.counting import sort_rows, starts_of
from mifs.selection.schema import Scheme
from mifs.table.timeline import Timeline

Keys = NDArray[np.uint64]
Mover = Callable[[Keys], Rows]
"""From the keys of some runs to a (runs, rows) array of source rows."""

_SEGMENTS = 4


def run_keys(seed: int, step: int, runs: int) -> Keys:
    return np.random.PCG64([seed, step]).random_raw(runs)


def mover(scheme: Scheme, timeline: Timeline, joint: Integers) -> Mover:
    """`joint` numbers each row's joint group of the features selected so far."""
    if scheme != "segments":
        groups = joint if scheme == "within" else np.zeros_like(joint)
        return partial(_shuffle_within, sort_rows(groups), starts_of(np.bincount(groups)))
    if timeline.date_count * timeline.symbol_count == len(timeline.rows):
        return partial(_move_full_dates, timeline.date_count, timeline.symbol_count)
    by_symbol = sort_rows(timeline.symbols)
    return partial(
        _move_ragged_dates,
        by_symbol,
        timeline.dates[by_symbol],
        starts_of(np.bincount(timeline.symbols)),
        starts_of(np.bincount(timeline.dates)),
    )


@kernel
def _shuffle_within(by_group: Rows, group_starts: Integers, keys: Keys) -> Rows:
    sources = np.empty((len(keys), len(by_group)), np.uint32)
    for run, key in enumerate(keys):
        shuffled, source = by_group.copy(), sources[run]
        for group in range(len(group_starts) - 1):
            _shuffle(shuffled[group_starts[group] : group_starts[group + 1]], _mix(key, group))
        for place in range(len(by_group)):
            source[by_group[place]] = shuffled[place]
    return sources


@kernel
def _move_full_dates(dates: int, symbols: int, keys: Keys) -> Rows:
    """Every symbol has every date, so a date is a block of rows, and the blocks move."""
    sources = np.empty((len(keys), dates * symbols), np.uint32)
    for run, key in enumerate(keys):
        _reorder_ring(sources[run], symbols, key)
    return sources


@kernel
def _move_ragged_dates(
    by_symbol: Rows,
    their_dates: Integers,
    symbol_starts: Integers,
    date_starts: Integers,
    keys: Keys,
) -> Rows:
    """A row takes its own symbol on the source date, or else the next that is present there."""
    sources = np.empty((len(keys), len(by_symbol)), np.uint32)
    source_dates = np.empty(len(date_starts) - 1, np.uint32)
    # Each date's rows in this run's order of the symbols, and their symbols' turns in it.
    rows, turns = np.empty_like(by_symbol), np.empty_like(by_symbol)
    for run, key in enumerate(keys):
        _reorder_ring(source_dates, 1, key)
        symbols = np.arange(len(symbol_starts) - 1).astype(np.uint32)
        _shuffle(symbols, _mix(key, _SEGMENTS + 2))
        free = date_starts.copy()
        for turn, symbol in enumerate(symbols):
            for place in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
                date = their_dates[place]
                rows[free[date]], turns[free[date]] = by_symbol[place], turn
                free[date] += 1

        for date, source_date in enumerate(source_dates):
            first, end = date_starts[source_date], date_starts[source_date + 1]
            match = first
            for place in range(date_starts[date], date_starts[date + 1]):
                while match < end and turns[match] < turns[place]:
                    match += 1
                sources[run, rows[place]] = rows[match if match < end else first]
    return sources


@kernel
def _reorder_ring(source: Rows, block: int, key: np.uint64) -> None:
    """Cut the ring 0, 1, 2, ... at random between blocks, reorder the pieces, and rotate."""
    length = len(source)
    cuts = np.zeros(_SEGMENTS + 1, np.int64)
    for cut in range(_SEGMENTS):
        place = block * _below(length // block, _mix(key, cut))
        while cut and cuts[cut - 1] > place:  # Keep them sorted.
            cuts[cut] = cuts[cut - 1]
            cut -= 1
        cuts[cut] = place
    cuts[_SEGMENTS] = cuts[0] + length
    pieces = np.arange(_SEGMENTS).astype(np.uint32)
    _shuffle(pieces, _mix(key, _SEGMENTS))

    place = block * _below(length // block, _mix(key, _SEGMENTS + 1))
    for piece in pieces:
        start, end = cuts[piece], cuts[piece + 1]
        while start < end:  # In stretches that pass the ring's end on neither side.
            first = start % length
            stretch = source[place : place + min(end - start, length - first)]
            for offset in range(len(stretch)):
                stretch[offset] = first + offset
            start, place = start + len(stretch), (place + len(stretch)) % length


@kernel
def _shuffle(items: Rows, key: np.uint64) -> None:
    for place in range(1, len(items)):
        other = _below(place + 1, _mix(key, place))
        items[place], items[other] = items[other], items[place]


@kernel
def _below(bound: int, random: np.uint64) -> int:
    """A number from 0 to bound - 1. The bound is under 2^32."""
    return np.int64(((random >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def _mix(key: np.uint64, position: int) -> np.uint64:
    """Output `position` of the SplitMix64 generator that starts at `key`."""
    bits = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
