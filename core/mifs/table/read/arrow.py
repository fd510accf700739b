"""A polars frame, or any other that speaks Arrow, as a Table."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce, enforce_shape
from mifs.table.column_set import ColumnSet
from mifs.table.data_report import FileReport
from mifs.table.read.frames import is_usable, read_frame, to_arrow, within_cell_length
from mifs.table.read.names import name_columns
from mifs.table.read.typed_categories import category_fields, with_categories
from mifs.table.table import Table


@runtime_checkable
class ArrowFrame(Protocol):
    """Whatever has Arrow's stream interface: polars, pyarrow, DuckDB and others."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def read_arrow_frame(frame: ArrowFrame) -> Table:
    """Its memory is shared where the types allow."""
    try:
        stream = pa.RecordBatchReader.from_stream(frame)
    except pa.ArrowInvalid:  # A single column has the interface too.
        raise not_a_table(frame) from None
    with stream:
        return read_arrow(gather(stream, stream.schema))


def gather(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    """A stream does not tell its length, so the limits are checked as it comes."""
    refuse_nested(schema)
    rows, gathered = 0, []
    for batch in batches:
        rows += batch.num_rows
        enforce_shape(rows, len(schema))
        gathered.append(batch)
    return pa.Table.from_batches(gathered, schema)


def read_arrow(table: pa.Table) -> Table:
    """What pandas wrote gets its index and its levels of names back."""
    for column in table.columns:
        _enforce_size_of_views(column)
    if table.schema.pandas_metadata:
        return read_frame(table.to_pandas(split_blocks=True))
    names = name_columns([table.column_names])
    columns = dict(zip(names, map(_as_usable, table.columns), strict=True))
    read = Table(ColumnSet(columns), table.num_rows, FileReport(format="dataframe"))
    return with_categories(read, table.schema, category_fields(table.schema))


def refuse_nested(schema: pa.Schema) -> None:
    if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
        raise InputError(
            f"Column {quote(nested[0])} holds lists or records. Drop it from the frame or file "
            "itself, since `exclude` applies only once a table is read."
        )


def not_a_table(given: object) -> InputError:
    kind = type(given).__name__
    mend = " Call its collect() first." if hasattr(type(given), "collect") else ""
    return InputError(
        f"The table is a {kind}, but should be a pandas or polars DataFrame, an Arrow table or a "
        f"path.{mend}"
    )


def _enforce_size_of_views(column: pa.ChunkedArray) -> None:
    """Views may all share one long text, which is repeated when they are cast."""
    if column.type in (pa.string_view(), pa.binary_view()):
        views = (
            np.frombuffer(chunk.buffers()[1], np.uint32, 4 * len(chunk), 16 * chunk.offset)
            for chunk in column.chunks
            if len(chunk)
        )
        enforce(
            "max_bytes", sum(int(view[::4].sum()) for view in views)
        )  # Each starts with its length.


def _as_usable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind) and _is_string(kind.value_type):
        column = column.cast(pa.dictionary(pa.int32(), pa.large_string())).unify_dictionaries()
    elif pa.types.is_string_view(kind):
        column = column.cast(pa.large_string())
    elif pa.types.is_duration(kind):
        column = column.cast(pa.int64())
    if not is_usable(column.type) or not len(column):
        return to_arrow(column.to_pandas())
    return within_cell_length(column)


def _is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())
