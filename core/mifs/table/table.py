"""A table as it was read: named Arrow columns, which have no roles yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mifs.base.arrays import Integers
from mifs.base.errors import InputError, listing, quote
from mifs.table.column_set import ColumnSet
from mifs.table.data_report import FileReport
from mifs.table.faults import second_table
from mifs.table.notation import DecimalMark, ReadOptions


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table in memory, as `mifs.read` returns it. Any model can run on it, any number of times.

    No run changes it, and it does not need the file that it came from.

    Examples
    --------
    >>> import mifs
    >>> table = mifs.read("examples/strategy.csv")
    >>> list(table.columns)[:3], table.locate(0)
    (['DateTime', 'Symbol', 'StrategyNAV'], 'line 2')
    """

    columns: ColumnSet
    """By name, in the order of the file. Text is not yet interpreted."""
    rows: int
    file: FileReport
    """How the file was written."""
    index: Sequence[str] = ()
    """The columns that were a DataFrame's index."""
    categorical: Sequence[str] = ()
    """The columns whose type said that they are categories, in no order."""
    lines: range | Integers | None = None
    """For a text file, the line on which each row starts."""
    options: ReadOptions = field(default_factory=ReadOptions)
    parsed_decimal: DecimalMark | None = None
    """The mark with which a text file's plain numbers were parsed, if any were."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Where a header's rows were joined, the column that each name in its main row stands for."""

    def __repr__(self) -> str:
        return f"<Table of {self.rows:,} rows: {listing(list(self.columns))}>"

    def locate(self, row: int) -> str:
        """Where a user finds a row, such as "line 12"."""
        if self.lines is None or row >= len(self.lines):
            return f"row {row + 1}"
        return f"line {self.lines[row]}"

    def bad_cell(self, name: str, row: int, complaint: str) -> InputError:
        """An error that names the cell's place and value, and goes on with the complaint."""
        cell = self.columns[name][row].as_py()
        if isinstance(cell, str) and cell.strip() == name:
            return second_table(self.locate(row))
        if isinstance(cell, float):
            cell = str(cell).removesuffix(".0")
        place = f"{self.locate(row).capitalize()}, column {quote(name)}"
        return InputError(f"{place}: {quote(cell)} {complaint}")
