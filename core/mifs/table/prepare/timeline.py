"""The rows in the order of time and symbol, whatever their order in the file."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.indexing import number_values, places_within, renumber, stable_order, starts_of
from mifs.table.cells.columns import Text, gaps_in
from mifs.table.cells.dates import DateFault, Times, read_times
from mifs.table.prepare.clock_changes import past_midnight, with_repeated_hours
from mifs.table.prepare.midnight import days_passed
from mifs.table.roles import Roles
from mifs.table.table import Table


@dataclass(frozen=True)
class Timeline:
    """The rows that are used, in order, with the date and the symbol of each."""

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

    @property
    def is_ragged(self) -> bool:
        """Whether some symbol lacks some date."""
        return self.date_count * self.symbol_count != len(self.rows)

    @cached_property
    def by_symbol(self) -> Integers:
        """Places in the timeline, one symbol's after another's."""
        return stable_order(self.symbols)

    @cached_property
    def days_by_symbol(self) -> Floats | None:
        """The days since the first row, in the order of `by_symbol`. None without true dates."""
        if not self.times or self.times[0].keys.dtype.kind != "M":
            return None
        instants = self.times[0].keys.astype("M8[ms]").astype(np.int64)
        days: Floats = (instants[self.by_symbol] - instants[0]) / 86_400_000
        return days

    @cached_property
    def is_as_read(self) -> bool:
        """Whether these are simply the table's first rows."""
        return bool((self.rows == np.arange(len(self.rows))).all())

    @cached_property
    def date_starts(self) -> Integers:
        return starts_of(self.dates)

    @cached_property
    def symbol_starts(self) -> Integers:
        return starts_of(self.symbols)

    def take(self, kept: Flags | Integers) -> "Timeline":
        times = [Times(part.keys[kept], part.spelling) for part in self.times]
        dates, symbols = renumber(self.dates[kept]), renumber(self.symbols[kept])
        return Timeline(self.rows[kept], dates, symbols, times)

    def with_stand_ins(self) -> "Timeline":
        """Each row's place in its date stands in for its symbol."""
        return replace(self, symbols=places_within(self.dates))

    def in_a_row(self) -> "Timeline":
        """One series, in which each row is a date of its own."""
        return replace(self, dates=np.arange(len(self.rows)), symbols=np.zeros_like(self.symbols))

    def show_time(self, place: int) -> str | None:
        return " ".join(part.show(place) for part in self.times) or None


def are_names_of_rows(symbols: Integers) -> bool:
    """Whether most rows have a symbol that no other row has."""
    return bool(np.count_nonzero(np.bincount(symbols) == 1) > len(symbols) / 2)


def order_rows(table: Table, roles: Roles, rows: Integers, date_format: str | None) -> Timeline:
    """Order the given rows, which all have a date and a symbol where the table has such."""
    symbols = np.zeros(len(rows), np.int64)
    if roles.symbol:
        symbols = renumber(Text.of(table.columns[roles.symbol]).ranks()[rows])
    times = [_read_dates(table, name, rows, date_format) for name in roles.time[:1]]
    times += [part for name in roles.time[1:] if (part := _read_later_part(table, name, rows))]
    if times:
        times[0] = with_repeated_hours(times[0], symbols)
        dates = number_values(times[0].keys)
        if len(times) == 2 and (is_past := past_midnight(times[1], dates, symbols)) is not None:
            dates = number_values(2 * dates + is_past)
        if len(times) == 1 and (days := days_passed(times[0], symbols)) is not None:
            dates = number_values(days * len(rows) + dates)
        for part in times[1:]:
            dates = number_values(dates * len(rows) + number_values(part.keys))
    else:
        is_level = roles.target_kind in ("nav", "pnl")
        if symbols.max() == len(rows) - 1 or (not is_level and are_names_of_rows(symbols)):
            symbols[:] = 0
        dates = places_within(symbols)
    return Timeline(rows, dates, symbols, times).take(np.lexsort((symbols, dates)))


def _read_dates(
    table: Table, name: str, rows: Integers, date_format: str | None, are_dates: bool = True
) -> Times:
    try:
        return read_times(table.columns[name].take(rows), date_format, are_dates)
    except DateFault as fault:
        raise table.bad_cell(name, int(rows[fault.row]), str(fault)) from None


def _read_later_part(table: Table, name: str, rows: Integers) -> Times | None:
    """A time of day, or a month. Where it is left out, it counts as the earliest."""
    is_given = ~gaps_in(table.columns[name])[rows]
    if not is_given.any():
        return None
    given = _read_dates(table, name, rows[is_given], None, are_dates=False)
    keys = np.full(len(rows), given.keys.min())
    keys[is_given] = given.keys
    return Times(keys, given.spelling)
