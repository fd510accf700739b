"""A pandas DataFrame as a Table."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mifs.base.limits import enforce, enforce_shape
from mifs.table.cells.columns import is_text
from mifs.table.cells.date_detection import kind_of_time
from mifs.table.column_set import ColumnSet, Stored
from mifs.table.data_report import FileReport
from mifs.table.read.names import name_columns
from mifs.table.table import Table

_FLOAT = np.dtype(np.float64)
_MOST_CELLS_COPIED = 1_000_000


def read_frame(frame: pd.DataFrame) -> Table:
    """The levels of the index come first, as columns. Floats are not copied if that is costly."""
    enforce_shape(*frame.shape)
    kinds = frame.dtypes.tolist()
    table = labelled(columns_of(frame, kinds), frame.columns, frame.index)
    named = zip(list(table.columns)[len(table.index) :], kinds, strict=True)
    typed = [n for n, kind in named if isinstance(kind, pd.CategoricalDtype) and not kind.ordered]
    return replace(table, categorical=tuple(typed))


def labelled(
    columns: Sequence[pa.ChunkedArray | Stored], labels: pd.Index, rows: pd.Index
) -> Table:
    """The table of a DataFrame that has these columns, and these labels for them and its rows."""
    index = _index_levels(rows)
    levels = [labels.get_level_values(level) for level in range(labels.nlevels)]
    names = name_columns([[str(name) for name in level.tolist()] for level in levels])
    # The columns keep their names, and a level that has the same name is numbered.
    index_names = [_text(level.name) for level in index]
    index_names = index_names and name_columns([names + index_names])[len(names) :]
    by_name = zip(index_names + names, [*map(to_arrow, index), *columns], strict=True)
    return Table(
        columns=ColumnSet(dict(by_name)),
        rows=len(rows),
        file=FileReport(format="dataframe"),
        index=tuple(index_names),
    )


def columns_of(frame: pd.DataFrame, kinds: Sequence[object]) -> list[pa.ChunkedArray]:
    """Given their dtypes. The closing floats come as one array, which is quicker than Series."""
    split = len(kinds) - len(list(takewhile(lambda kind: kind == _FLOAT, reversed(kinds))))
    try:
        may_copy = None if frame.size <= _MOST_CELLS_COPIED else False
        floats = list(np.asarray(frame.iloc[:, split:], copy=may_copy).T)
    except ValueError:  # They lie apart in memory.
        floats, split = [], len(kinds)
    others = [to_arrow(column) for _, column in islice(frame.items(), split)]
    return others + [pa.chunked_array([values], pa.float64()) for values in floats]


def _index_levels(index: pd.Index) -> list[pd.Index]:
    """All but a plain numbering of the rows."""
    if isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0:
        return []
    is_numbering = index.name is None and pd.api.types.is_numeric_dtype(index)
    if is_numbering and not kind_of_time(to_arrow(index[:1000]), is_first=True):
        return []
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _text(name: Hashable) -> str:
    return "" if name is None else str(name)


def to_arrow(column: pd.Series | pd.Index) -> pa.ChunkedArray:
    """Numbers, dates and text keep their type. Anything else is read as it prints."""
    if column.dtype == _FLOAT:
        return pa.chunked_array([column.values], pa.float64())
    if isinstance(column.dtype, pd.PeriodDtype):
        column = pd.PeriodIndex(column).to_timestamp()
    try:
        values = pa.chunked_array(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError, UnicodeError):
        values = None
    if values is None or not is_usable(values.type):
        cells = [str(cell).encode(errors="replace") for cell in column]
        values = pa.chunked_array(
            [pa.array(cells, pa.large_string(), mask=np.asarray(column.isna()))]
        )
    if pa.types.is_duration(values.type):
        return values.cast(pa.int64())
    return within_cell_length(values)


def within_cell_length(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The same column, unless a text in it is too long."""
    if is_text(values):
        distinct = (
            values.combine_chunks().dictionary if pa.types.is_dictionary(values.type) else values
        )
        enforce("max_cell_length", pc.max(pc.utf8_length(distinct)).as_py() or 0)
    return values


def is_usable(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return kind.value_type in (pa.string(), pa.large_string())
    checks = (
        pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_timestamp,
        pa.types.is_date, pa.types.is_duration, pa.types.is_string, pa.types.is_large_string,
    )  # fmt: skip
    return any(check(kind) for check in checks)
