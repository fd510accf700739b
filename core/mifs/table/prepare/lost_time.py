"""Guards against rows that keep the order of the file although the table has dates."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from mifs.base.errors import InputError, quote
from mifs.base.parameters import fold
from mifs.table.cells.date_detection import may_be_falling_dates, may_be_unknown_dates
from mifs.table.cells.numbers import NumberReader, to_floats
from mifs.table.prepare.given import Given
from mifs.table.prepare.role_assignment import Hints, find_time
from mifs.table.roles import Roles
from mifs.table.table import Table


def keep_listed_time(table: Table, given: Given, hints: Hints) -> Given:
    """The time keeps its role when `features` lists it, unless the rows can do without it."""
    if given.time is not None or not given.named:
        return given
    try:
        time = find_time(
            given.header, {given.target, *given.categorical, *(given.symbol or [])}, hints
        )
    except InputError:  # The names that were given may settle the doubt.
        return given
    needed = [name for name in time if name in given.named and _orders_rows(table, name, hints)]
    if not needed:
        return given
    if required := [name for name in time if name in given.required]:
        raise InputError(
            f"`include` names {quote(required[0])}, which puts the rows in order of time. Take it "
            "out of `include`, or set `time_column` (empty for none)."
        )
    return replace(given, time=time)


def _orders_rows(table: Table, name: str, hints: Hints) -> bool:
    numbers = None
    with suppress(InputError):
        numbers = NumberReader(table).read(name)
    if numbers is None:
        return name in hints.dates or name in hints.clocks
    values = to_floats(numbers)
    steps = np.sign(np.diff(values[np.isfinite(values)]))
    if (steps > 0).all():
        return name in hints.dates and any(word in fold(name) for word in ("date", "time"))
    return name in hints.dates or abs(steps.sum()) > 0.6 * np.count_nonzero(steps)


def refuse_unknown_dates(table: Table, roles: Roles) -> None:
    """For a table in which no time was found."""
    for name, column in table.columns.at_hand().items():
        has_role = name in (roles.target, roles.symbol, *roles.categorical)
        if not has_role and may_be_unknown_dates(column):
            raise table.bad_cell(
                name,
                next(row for row, cell in enumerate(column) if cell.as_py()),
                "looks like a date, but is not a date in a known spelling, so nothing orders the "
                "rows. Set `time_column` and `date_format`, or `time_column=''` to keep the "
                "order of the file.",
            )
        if not has_role and name not in roles.named and may_be_falling_dates(column):
            raise table.bad_cell(
                name,
                0,
                "looks like a date, and the column falls, so the rows may be newest first. Set "
                f"`time_column={quote(name)}`, or `time_column=''` to keep the order of the file.",
            )
