"""The rows in the order of time and symbol, whatever their order in the file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mifs.compiled import Flags, Integers
from mifs.table.columns import Table, Text
from mifs.table.dates import DateFault, Times, read_times
from mifs.table.roles import Roles


@dataclass(frozen=True)
class Timeline:
    rows: Integers
    """The table's rows, by date and then by symbol."""
    dates: Integers
    """Each row's date, numbered from 0. Without dates, its place among its symbol's rows."""
    symbols: Integers
    times: list[Times]
    """The time columns, by row. Empty without dates."""

    @property
    def date_count(self) -> int:
        return int(self.dates[-1]) + 1

    @cached_property
    def symbol_count(self) -> int:
        return int(self.symbols.max()) + 1

    @cached_property
    def by_symbol(self) -> Integers:
        """Places in the timeline, one symbol's after another's."""
        return np.argsort(self.symbols, kind="stable")

    def take(self, kept: Flags | Integers) -> "Timeline":
        times = [Times(part.keys[kept], part.spelling) for part in self.times]
        dates, symbols = renumber(self.dates[kept]), renumber(self.symbols[kept])
        return Timeline(self.rows[kept], dates, symbols, times)

    def show_time(self, place: int) -> str | None:
        return " ".join(part.show(place) for part in self.times) or None


def order_rows(table: Table, roles: Roles, rows: Integers, date_format: str | None) -> Timeline:
    """Order the given rows, which all have a date and a symbol where the table has such."""
    symbols = np.zeros(len(rows), np.int64)
    if roles.symbol:
        symbols = renumber(Text.of(table.columns[roles.symbol]).ranks()[rows])
    # dateFormat is that of the first column: a second one holds the time of day.
    times = [
        _read_part(table, name, rows, None if position else date_format)
        for position, name in enumerate(roles.time)
    ]
    if times:
        dates = _ranks(times[0].keys)
        for part in times[1:]:
            dates = _ranks(dates * len(rows) + _ranks(part.keys))
    else:
        if symbols.max() == len(rows) - 1:
            symbols[:] = 0  # Each occurs once: these are names of rows.
        dates = _places_within(symbols)
    return Timeline(rows, dates, symbols, times).take(np.lexsort((symbols, dates)))


def renumber(numbers: Integers) -> Integers:
    """Close the gaps between small numbers, and keep their order."""
    closed: Integers = (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]
    return closed


def _read_part(table: Table, name: str, rows: Integers, date_format: str | None) -> Times:
    try:
        return read_times(table.columns[name].take(rows), date_format)
    except DateFault as fault:
        raise table.bad_cell(name, int(rows[fault.row]), str(fault)) from None


def _ranks(keys: NDArray[np.generic]) -> Integers:
    return np.unique(keys, return_inverse=True)[1]


def _places_within(symbols: Integers) -> Integers:
    order = np.argsort(symbols, kind="stable")
    places = np.empty_like(symbols)
    places[order] = np.arange(len(order)) - np.searchsorted(symbols[order], symbols[order])
    return places
