"""What the content of a table shows of the roles of its columns."""

import numpy as np

from mifs.errors import InputError, quote
from mifs.parameters import fold
from mifs.table.columns import Table, Text
from mifs.table.date_detection import kind_of_time
from mifs.table.names import is_unnamed
from mifs.table.roles import Hints
from mifs.table.schema import Roles

_ID_NAMES = ("id", "rowid", "row", "rownames", "index")
_SAMPLE_ROWS = 1000


def row_number_columns(table: Table) -> list[str]:
    """The unnamed whole numbers that pandas and R write in front, or an Id that counts rows."""
    found = []
    for name in (name for name in table.columns if name not in table.index):
        column = table.columns[name]
        is_id = fold(name) in _ID_NAMES
        if not (is_id or is_unnamed(name.removesuffix(".1"))) or kind_of_time(column, True):
            break
        cells = Text.of(column.slice(0, _SAMPLE_ROWS)).values.to_pylist()
        if not all(cell.isdecimal() for cell in cells if cell):
            break
        if is_id and not _counts_rows(cells, table.rows):
            break
        found.append(name)
    return found


def _counts_rows(distinct: list[str], rows: int) -> bool:
    """Whether the first cells are so many consecutive numbers. The last rows may be empty."""
    numbers = [int(cell) for cell in distinct if cell]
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
