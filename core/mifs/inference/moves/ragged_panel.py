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

_MANY_SYMBOLS = 50
_NEGLIGIBLE_SHARE = 0.01


class RaggedPanel(NamedTuple):
    """The rows as items: by symbol, and within each symbol from the lowest target up."""

    rows: Rows
    dates: Rows
    symbol_starts: Rows
    date_count: int

    @classmethod
    def of(cls, timeline: Timeline, lowest_first: Integers) -> "RaggedPanel":
        rows = lowest_first[stable_order(timeline.symbols[lowest_first])]
        dates, starts = timeline.dates[rows], timeline.symbol_starts
        return cls(as_rows(rows), as_rows(dates), as_rows(starts), timeline.date_count)


def row_mover(timeline: Timeline, target: Codes, by_value: Integers) -> Callable[[Keys], Rows]:
    """From the keys of some runs to the row whose target each row takes in them."""
    panel = RaggedPanel.of(timeline, _lowest_first(target, by_value))
    return partial(_move, panel, panel.rows)


def target_mover(
    timeline: Timeline, target: Codes, by_value: Integers, is_ranked_by_date: bool
) -> Callable[[Keys], Codes]:
    """From the keys of some runs to each row's target in them."""
    lowest_first = _lowest_first(target, by_value)
    panel = RaggedPanel.of(timeline, lowest_first)
    if not is_ranked_by_date or _share_in_small_dates(timeline) < _NEGLIGIBLE_SHARE:
        return partial(_move, panel, target[panel.rows])
    # The ranks that a date of few symbols can have depend on their number, so each keeps its own.
    ranks = as_rows(np.argsort(lowest_first)[panel.rows])
    by_date = target[lowest_first[stable_order(timeline.dates[lowest_first])]]
    return lambda keys: _rank_again(
        _move(panel, ranks, keys), timeline.dates, timeline.date_starts, by_date
    )


def _share_in_small_dates(timeline: Timeline) -> float:
    sizes = np.diff(timeline.date_starts)
    return float(sizes[sizes < _MANY_SYMBOLS].sum() / sizes.sum())


def _lowest_first(target: Codes, by_value: Integers) -> Integers:
    return by_value[stable_order(target[by_value].astype(np.int64))]


@kernel
def _rank_again(moved: Rows, dates: Integers, date_starts: Integers, by_date: Codes) -> Codes:
    """Deal each date's own targets, lowest first, to its rows in the order of their moved ones."""
    targets = np.empty(moved.shape, np.uint8)
    for run in range(len(moved)):
        free = date_starts.copy()
        for row in stable_order(moved[run].astype(np.int64)):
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
    starts, moved = panel.symbol_starts, np.empty((len(keys), len(panel.rows)), targets.dtype)
    all_dates, standing = np.arange(panel.date_count).astype(np.uint32), np.empty(panel.date_count)
    source_dates = np.empty_like(all_dates)
    for run, key in enumerate(keys):
        reorder_ring(all_dates, source_dates, 1, key)
        symbols = np.arange(len(starts) - 1).astype(np.uint32)
        shuffle(symbols, mix(key, FIRST_FREE_OUTPUT))
        _stand_for_first(panel, symbols, standing)  # The first symbols follow the last.
        # Backward, so that each date holds the standing of the next symbol that has it.
        for symbol in symbols[::-1]:
            items = slice(starts[symbol], starts[symbol + 1])
            dates, rows, own = panel.dates[items], panel.rows[items], targets[items]
            for item in range(len(dates)):
                standing[dates[item]] = (item + 0.5) / len(dates)
            for item in range(len(dates)):
                source = standing[source_dates[dates[item]]] * len(dates)
                moved[run, rows[item]] = own[np.uint32(source)]
    return moved


@kernel
def _stand_for_first(panel: RaggedPanel, symbols: Rows, standing: Floats) -> None:
    """By date: the standing of the first of the symbols that has it."""
    standing[:], dates_left = 0, len(standing)
    for symbol in symbols:
        dates = panel.dates[panel.symbol_starts[symbol] : panel.symbol_starts[symbol + 1]]
        for item in range(len(dates)):
            if not standing[dates[item]]:
                standing[dates[item]], dates_left = (item + 0.5) / len(dates), dates_left - 1
        if not dates_left:
            break
