"""The segments move for a panel in which not every symbol has every date."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Codes, Floats, Integers, Rows, as_rows
from mifs.base.compiling import kernel
from mifs.base.indexing import stable_order
from mifs.inference.moves.randomness import FIRST_FREE_OUTPUT, Keys, mix, reorder_ring, shuffle
from mifs.table.prepare.timeline import Timeline


class RaggedPanel(NamedTuple):
    """The rows as items: by symbol, and within each symbol from the lowest target up."""

    rows: Rows
    dates: Rows
    standing: Floats
    """An item's place among its symbol's, from 0 to 1."""
    symbol_starts: Rows
    date_starts: Rows

    @classmethod
    def of(cls, timeline: Timeline, lowest_first: Integers) -> "RaggedPanel":
        rows = lowest_first[stable_order(timeline.symbols[lowest_first])]
        symbols, starts = timeline.symbols[rows], timeline.symbol_starts
        standing = (np.arange(len(rows)) - starts[symbols] + 0.5) / np.diff(starts)[symbols]
        dates, date_starts = timeline.dates[rows], timeline.date_starts
        return cls(as_rows(rows), as_rows(dates), standing, as_rows(starts), as_rows(date_starts))


def row_mover(timeline: Timeline, target: Codes, values: Floats) -> Callable[[Keys], Rows]:
    """From the keys of some runs to the row whose target each row takes in them."""
    panel = RaggedPanel.of(timeline, _lowest_first(target, values))
    return partial(_move, panel, panel.rows)


def target_mover(
    timeline: Timeline, target: Codes, values: Floats, is_ranked_by_date: bool
) -> Callable[[Keys], Codes]:
    """From the keys of some runs to each row's target in them."""
    lowest_first = _lowest_first(target, values)
    panel = RaggedPanel.of(timeline, lowest_first)
    if not is_ranked_by_date:
        return partial(_move, panel, target[panel.rows])
    # The ranks that a date can have depend on its number of symbols, so each keeps its own.
    ranks = np.argsort(lowest_first)[panel.rows]
    by_date = target[lowest_first[stable_order(timeline.dates[lowest_first])]]
    return lambda keys: _rank_again(
        _move(panel, ranks, keys), timeline.dates, panel.date_starts, by_date
    )


def _lowest_first(target: Codes, values: Floats) -> Integers:
    tie_breaks = np.random.default_rng(0).random(len(target))  # Row order would be a clock.
    return np.lexsort((tie_breaks, values, target))


@kernel
def _rank_again(moved: Integers, dates: Integers, date_starts: Rows, by_date: Codes) -> Codes:
    """Deal each date's own targets, lowest first, to its rows in the order of their moved ones."""
    targets = np.empty(moved.shape, np.uint8)
    for run in range(len(moved)):
        free = date_starts.copy()
        for row in stable_order(moved[run]):
            targets[run, row] = by_date[free[dates[row]]]
            free[dates[row]] += 1
    return targets


@kernel
def _move(panel: RaggedPanel, targets: NDArray[Any], keys: Keys) -> NDArray[Any]:
    """A row takes its symbol's target on the source date, or else a stand-in's.

    The stand-in is the next symbol present there, in an order drawn for the run. It lends only its
    standing, which picks one of the targets of the row's own symbol. So what symbols share on a
    date is kept, and so is what sets them apart.
    """
    symbol_starts, date_starts = panel.symbol_starts, panel.date_starts
    moved = np.empty((len(keys), len(panel.rows)), targets.dtype)
    dates = np.arange(len(date_starts) - 1).astype(np.uint32)
    source_dates = np.empty_like(dates)
    # Each date's rows in this run's order of the symbols, and their symbols' turns in it.
    by_date, turns = np.empty((2, len(panel.rows)), np.uint32)
    for run, key in enumerate(keys):
        reorder_ring(dates, source_dates, 1, key)
        symbols = np.arange(len(symbol_starts) - 1).astype(np.uint32)
        shuffle(symbols, mix(key, FIRST_FREE_OUTPUT))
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
                if match == end or turns[match] != turns[place]:
                    symbol = symbols[turns[place]]
                    start, stop = symbol_starts[symbol], symbol_starts[symbol + 1]
                    source = np.uint32(start + np.floor(panel.standing[source] * (stop - start)))
                moved[run, panel.rows[item]] = targets[source]
    return moved
