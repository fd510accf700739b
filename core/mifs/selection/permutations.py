"""How rows move in a permutation run. A move arranges the rows into the cells of (picks, target).

Run r of step s has one key, which depends on (seed, s, r) alone, and all its randomness comes from
that key. So threads and workers cannot change a result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.compiled import Codes, Floats, Integers, Rows, kernel
from mifs.indexing import ranks_of, stable_order, starts_of
from mifs.selection.counting import Cells
from mifs.selection.schema import Scheme
from mifs.table.timeline import Timeline

Keys = NDArray[np.uint64]
Move = Callable[[Keys], Cells]

_SEGMENTS = 4


def run_keys(seed: int, step: int, runs: int) -> Keys:
    return np.random.PCG64([seed, step]).random_raw(runs)


@dataclass(frozen=True)
class Mover:
    """The moves for one target. `joint` numbers each row's joint group of the picks so far."""

    scheme: Scheme
    timeline: Timeline
    target: Codes
    values: Floats
    """The target before it was grouped."""

    def move(self, joint: Integers) -> Move:
        timeline, cells = self.timeline, Cells.of(joint, self.target)
        rows = cells.rows[0]
        if self.scheme != "segments":
            stride = cells.width if self.scheme == "within" else cells.starts.size - 1
            starts = cells.starts[0, ::stride].copy()
            return lambda keys: cells._replace(rows=_shuffle_within(rows, starts, keys))
        if timeline.date_count * timeline.symbol_count == len(joint):
            return lambda keys: cells._replace(rows=_move_dates(rows, timeline.symbol_count, keys))
        panel = self._ragged_panel
        return lambda keys: Cells.of(joint, _move_ragged_targets(panel, keys))

    def move_within_groups(self, joint: Integers) -> Move:
        """The segments move, but each row stays with its symbol and its joint group."""
        timeline, cells = self.timeline, Cells.of(joint, self.target)
        strata = ranks_of(joint * timeline.symbol_count + timeline.symbols)
        places = np.argsort(cells.rows[0])[stable_order(strata)]
        layout = [
            a.astype(np.uint32)
            for a in (strata, starts_of(strata), places, starts_of(timeline.dates))
        ]
        return lambda keys: cells._replace(rows=_move_dates_within(_Strata(*layout), keys))

    @cached_property
    def _ragged_panel(self) -> "_Panel":
        timeline = self.timeline
        tie_breaks = np.random.default_rng(0).random(
            len(self.target)
        )  # Row order would be a clock.
        rows = np.lexsort((tie_breaks, self.values, self.target, timeline.symbols))
        symbols, starts = timeline.symbols[rows], timeline.symbol_starts
        standing = (np.arange(len(rows)) - starts[symbols] + 0.5) / np.diff(starts)[symbols]
        dates = timeline.dates
        return _Panel(
            rows, dates[rows], self.target[rows], symbols, standing, starts, starts_of(dates)
        )


class _Panel(NamedTuple):
    """A ragged panel's rows, by symbol, and within each symbol from the lowest target up."""

    rows: Integers
    dates: Integers
    target: Codes
    symbols: Integers
    standing: Floats
    """A row's place among its symbol's, from 0 to 1."""
    symbol_starts: Integers
    date_starts: Integers


class _Strata(NamedTuple):
    of_row: Rows
    starts: Rows
    places: Rows
    """By stratum and then by date: where each row stands among the cells."""
    date_starts: Rows


@kernel
def _shuffle_within(rows: Rows, group_starts: Rows, keys: Keys) -> Rows:
    moved = np.empty((len(keys), len(rows)), np.uint32)
    for run, key in enumerate(keys):
        for place in range(len(rows)):
            moved[run, place] = rows[place]
        for group in range(len(group_starts) - 1):
            _shuffle(moved[run, group_starts[group] : group_starts[group + 1]], _mix(key, group))
    return moved


@kernel
def _move_dates(rows: Rows, symbols: int, keys: Keys) -> Rows:
    """Every symbol has every date, so a date is a block of rows, and the blocks move."""
    moved = np.empty((len(keys), len(rows)), np.uint32)
    sources = np.empty_like(rows)
    for run, key in enumerate(keys):
        _reorder_ring(sources, symbols, key)
        for place in range(len(rows)):
            moved[run, place] = sources[rows[place]]
    return moved


@kernel
def _move_dates_within(strata: _Strata, keys: Keys) -> Rows:
    """Each stratum's k-th row takes the features of its k-th row in the new order of the dates."""
    moved = np.empty((len(keys), len(strata.of_row)), np.uint32)
    dates = np.empty(len(strata.date_starts) - 1, np.uint32)
    for run, key in enumerate(keys):
        _reorder_ring(dates, 1, key)
        free = strata.starts.copy()
        for date in dates:
            for row in range(strata.date_starts[date], strata.date_starts[date + 1]):
                stratum = strata.of_row[row]
                moved[run, strata.places[free[stratum]]] = row
                free[stratum] += 1
    return moved


@kernel
def _move_ragged_targets(panel: _Panel, keys: Keys) -> Codes:
    """A row takes its symbol's target on the source date, or else a stand-in's.

    The stand-in is the next symbol present there, in an order drawn for the run. It lends only its
    standing, which picks one of the targets of the row's own symbol. So what symbols share on a
    date is kept, and so is what sets them apart.
    """
    symbol_starts, date_starts = panel.symbol_starts, panel.date_starts
    moved = np.empty((len(keys), len(panel.rows)), np.uint8)
    source_dates = np.empty(len(date_starts) - 1, np.uint32)
    # Each date's rows in this run's order of the symbols, and their symbols' turns in it.
    by_date, turns = np.empty((2, len(panel.rows)), np.uint32)
    for run, key in enumerate(keys):
        _reorder_ring(source_dates, 1, key)
        symbols = np.arange(len(symbol_starts) - 1).astype(np.uint32)
        _shuffle(symbols, _mix(key, _SEGMENTS + 2))
        free = date_starts.copy()
        for turn, symbol in enumerate(symbols):
            for item in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
                date = panel.dates[item]
                by_date[free[date]], turns[free[date]] = item, turn
                free[date] += 1

        for date, source_date in enumerate(source_dates):
            first, end = date_starts[source_date], date_starts[source_date + 1]
            match = first
            for place in range(date_starts[date], date_starts[date + 1]):
                while match < end and turns[match] < turns[place]:
                    match += 1
                item, source = by_date[place], by_date[match if match < end else first]
                symbol = panel.symbols[item]
                own = panel.target[symbol_starts[symbol] : symbol_starts[symbol + 1]]
                moved[run, panel.rows[item]] = own[int(panel.standing[source] * len(own))]
    return moved


@kernel
def _reorder_ring(moved: Rows, block: int, key: np.uint64) -> None:
    """Cut the ring 0, 1, 2, ... at random between blocks, reorder the pieces, and rotate."""
    length = len(moved)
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
            stretch = moved[place : place + min(end - start, length - first)]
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
