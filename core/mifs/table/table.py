"""A table as it was read: named Arrow columns, whose text is not yet interpreted."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from mifs.base.errors import InputError, quote
from mifs.table.data_report import FileReport
from mifs.table.faults import second_table


@dataclass(frozen=True)
class Table:
    columns: dict[str, pa.ChunkedArray]
    rows: int
    file: FileReport
    locate: Callable[[int], str]
    """Where a user finds a row, such as "line 12"."""
    index: list[str] = field(default_factory=list)
    """The columns that were a DataFrame's index."""

    def bad_cell(self, name: str, row: int, complaint: str) -> InputError:
        cell = self.columns[name][row].as_py()
        if isinstance(cell, str) and cell.strip() == name:
            return second_table(self.locate(row))
        place = f"{self.locate(row).capitalize()}, column {quote(name)}"
        return InputError(f"{place}: {quote(cell)} {complaint}")
