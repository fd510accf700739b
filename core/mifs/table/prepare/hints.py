"""What the content of a table shows of the roles of its columns."""

import re

import numpy as np
import pyarrow as pa

from mifs.base.errors import InputError, quote
from mifs.base.parameters import fold
from mifs.table.cells.columns import Text
from mifs.table.cells.date_detection import kind_of_time
from mifs.table.prepare.role_assignment import Hints
from mifs.table.read.names import is_unnamed
from mifs.table.roles import Roles
from mifs.table.table import Table

_ID_NAMES = ("id", "rowid", "row", "rownames", "index")
_SAMPLE_ROWS = 1000
_WHOLE_NUMBER = re.compile(r"(\d{1,20})(?:[.,]0+)?")


def row_number_columns(table: Table) -> list[str]:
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


def find_hints(table: Table, row_numbers: list[str]) -> Hints:
    def has_repeats(names: list[str]) -> bool:
        codes = np.column_stack([Text.of(table.columns[name]).codes for name in names])
        return len(np.unique(codes, axis=0)) < table.rows

    first = next((name for name in table.columns if name not in row_numbers), None)
    kinds = {name: kind_of_time(column, name == first) for name, column in table.columns.items()}
    return Hints(
        is_whole=True,
        dates=[name for name, kind in kinds.items() if kind == "date"],
        clocks=[name for name, kind in kinds.items() if kind == "clock"],
        index=table.index,
        has_repeats=has_repeats,
    )


def check_dates_agree(table: Table, roles: Roles) -> None:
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
                    "exclude the other."
                )
