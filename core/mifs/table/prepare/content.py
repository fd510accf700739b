"""The roles of the columns, with what their cells show: dates, clocks and row numbers."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mifs.base.errors import InputError, quote
from mifs.base.parameters import fold
from mifs.table.bounds import MOST_GROUPS
from mifs.table.cells.columns import Text, is_text
from mifs.table.cells.date_detection import are_months_or_prices, kind_of_time
from mifs.table.cells.numbers import NumberReader
from mifs.table.data_report import SkipReason
from mifs.table.header import Header
from mifs.table.parameters import TableParameters
from mifs.table.prepare.given import find_given
from mifs.table.prepare.lost_time import keep_listed_time, refuse_unknown_dates
from mifs.table.prepare.role_assignment import Hints, assign_roles
from mifs.table.read.names import is_unnamed
from mifs.table.roles import NAV_NAMES, Roles
from mifs.table.table import Table

_ID_NAMES = ("id", "rowid", "row", "rownames", "index")
_SAMPLE_ROWS = 1000
_ERA = re.compile(r"(era[ _-]?)?\d+")
_WHOLE_NUMBER = re.compile(r"(\d{1,20})(?:[.,]0+)?")


def settle_roles(table: Table, parameters: TableParameters) -> tuple[Roles, dict[str, SkipReason]]:
    """The roles for a run, and the columns that turn out to be no candidates, with the reason."""
    given = find_given(Header(list(table.columns), table.aliases, table.file.notes()), parameters)
    row_numbers = _row_number_columns(table)
    hints = _find_hints(table, row_numbers)
    given = keep_listed_time(table, given, hints)
    roles = assign_roles(given, parameters, hints)
    _check_dates_agree(table, roles)
    _refuse_dates_as_exposures(table, roles, hints)

    # Numbers that the user named are a feature, however like dates they are. True dates cannot be.
    dates = [
        name
        for name in hints.dates
        if name in roles.features
        and name not in roles.categorical
        and not (name in roles.named and _holds_numbers(table, name))
    ]
    if dates and not roles.time and parameters.time_column is None:
        raise InputError(
            f"The dates in {quote(dates[0])} are named as a feature, so nothing orders the rows. "
            "Take the column out of `features` and `include`, or set `time_column`."
        )
    if not roles.time and parameters.time_column is None:
        refuse_unknown_dates(table, roles)
    if parameters.date_format and not roles.time:
        raise InputError(
            "`date_format` is set, but no column of dates was found. Set `time_column`."
        )
    listed_time = [name for name in roles.time if name in given.features]
    unnamed = [name for name in roles.features if name not in roles.named]
    may_be_navs = [] if roles.target else unnamed
    skipped: dict[str, SkipReason] = {
        **{name: "row_numbers" for name in row_numbers if name in unnamed},
        **dict.fromkeys(dates + listed_time, "dates"),
        **{name: "nav" for name in may_be_navs if fold(name) in NAV_NAMES},
        **dict.fromkeys(roles.excluded, "excluded"),
    }
    codes = [name for name in table.categorical if _are_codes(table.columns[name])]
    read = {*roles.features, *roles.neutralized}
    typed = [name for name in codes if name in read and name not in roles.categorical]
    return replace(roles, categorical=[*roles.categorical, *typed]), skipped


def _refuse_dates_as_exposures(table: Table, roles: Roles, hints: Hints) -> None:
    for name in roles.neutralized:
        if (
            name in hints.dates
            and name not in roles.categorical
            and not _holds_numbers(table, name)
        ):
            raise InputError(
                f"`neutralize` names {quote(name)}, which holds dates. Take it out, or name it in "
                "`categorical` too."
            )


def _are_codes(column: pa.ChunkedArray) -> bool:
    """A few whole numbers. Measurements may be stored as categories only to save memory."""
    cells = Text.of(column).values
    if len(cells) - 1 > min(MOST_GROUPS, len(column) / 2):  # One of them is the empty cell.
        return False
    return all(_WHOLE_NUMBER.fullmatch(cell.lstrip("-")) for cell in cells.to_pylist() if cell)


def _holds_numbers(table: Table, name: str) -> bool:
    with suppress(InputError):
        return NumberReader(table).read(name) is not None
    return False


def _row_number_columns(table: Table) -> list[str]:
    """The unnamed whole numbers that pandas and R write in front, or an Id that counts rows."""
    found: list[str] = []
    for place, name in enumerate(name for name in table.columns if name not in table.index):
        is_in_front = place == len(found) and is_unnamed(name.removesuffix(".1"))
        if is_in_front or fold(name) in _ID_NAMES:
            numbers = _whole_numbers(table.columns[name])
            if numbers is not None and (is_in_front or _counts_rows(numbers, table.rows)):
                found.append(name)
    return found


def _whole_numbers(column: pa.ChunkedArray) -> list[int] | None:
    """The distinct ones among its first cells. None if it holds anything else, or dates."""
    cells = Text.of(column.slice(0, _SAMPLE_ROWS)).values.to_pylist()
    matches = [_WHOLE_NUMBER.fullmatch(cell) for cell in cells if cell]
    if not all(matches) or kind_of_time(column, is_first=True):
        return None
    return [int(match[1]) for match in matches if match]


def _counts_rows(numbers: list[int], rows: int) -> bool:
    """Whether the first cells are so many consecutive numbers. The last rows may be empty."""
    is_each_row = len(numbers) > min(rows, _SAMPLE_ROWS) / 2
    return is_each_row and max(numbers) - min(numbers) == len(numbers) - 1


def _find_hints(table: Table, row_numbers: list[str]) -> Hints:
    def has_repeats(names: list[str]) -> bool:
        codes = np.column_stack([Text.of(table.columns[name]).codes for name in names])
        return len(np.unique(codes, axis=0)) < table.rows

    def are_eras(name: str) -> bool:
        cells = Text.of(table.columns[name]).values.to_pylist()
        return len(cells) <= table.rows / 2 and all(map(_ERA.fullmatch, filter(None, cells)))

    first = next((name for name in table.columns if name not in row_numbers), None)
    heads = table.columns.at_hand()
    kinds = {name: kind_of_time(column, name == first) for name, column in heads.items()}
    if table.file.decimal == "point":
        texts = [n for n, kind in kinds.items() if kind and n != first and is_text(heads[n])]
        kinds |= {name: None for name in texts if are_months_or_prices(table.columns[name])}
    return Hints(
        dates=[name for name, kind in kinds.items() if kind == "date"],
        clocks=[name for name, kind in kinds.items() if kind == "clock"],
        index=table.index,
        has_repeats=has_repeats,
        are_eras=are_eras,
    )


def _check_dates_agree(table: Table, roles: Roles) -> None:
    """Some exports give each series its own column of dates, and those need not line up."""
    for time in roles.time[:1]:
        for name in (name for name in roles.features if name.rpartition(".")[0] == time):
            if name in table.index or not kind_of_time(table.columns[name], is_first=False):
                continue
            ours, theirs = Text.of(table.columns[time]), Text.of(table.columns[name])
            if not ours.values.take(ours.codes).equals(theirs.values.take(theirs.codes)):
                raise InputError(
                    f"The columns {quote(time)} and {quote(name)} hold different dates, so a row's "
                    "cells may not belong together. Join the series on one column of dates, or "
                    "name the other in `exclude`."
                )
