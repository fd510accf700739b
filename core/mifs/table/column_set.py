"""Named columns, of which those of a large Parquet file stay in it until they are needed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import pyarrow as pa


class Stored(NamedTuple):
    """A column of numbers in a file."""

    head: pa.ChunkedArray
    """Its first rows."""
    fetch: Callable[[], pa.ChunkedArray]


class ColumnSet(Mapping[str, pa.ChunkedArray]):
    """It cannot be changed. A stored column is read each time that it is looked up."""

    def __init__(self, columns: Mapping[str, pa.ChunkedArray | Stored]) -> None:
        self._columns: dict[str, pa.ChunkedArray | Stored] = dict(
            columns._columns if isinstance(columns, ColumnSet) else columns
        )

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        column = self._columns[name]
        return column.fetch() if isinstance(column, Stored) else column

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __or__(self, others: Mapping[str, pa.ChunkedArray]) -> "ColumnSet":
        return ColumnSet(self._columns | ColumnSet(others)._columns)

    def only(self, names: Iterable[str]) -> "ColumnSet":
        """In the order of the names."""
        return ColumnSet({name: self._columns[name] for name in names})

    def at_hand(self) -> dict[str, pa.ChunkedArray]:
        """Without a read: a stored column is cut short. Text is always whole."""
        return {
            name: column.head if isinstance(column, Stored) else column
            for name, column in self._columns.items()
        }
