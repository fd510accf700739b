"""A Parquet file whose numbers are read one column at a time, when a model asks for them."""

import threading
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from mifs.base.limits import enforce, enforce_shape, limit_for_parquet
from mifs.table.cells.date_spellings import SAMPLE_CELLS
from mifs.table.column_set import Stored
from mifs.table.read.frames import columns_of, labelled
from mifs.table.read.parquet_file import faults, read_columns, unpacked_bytes
from mifs.table.table import Table


def read_large_parquet(path: Path, metadata: FileMetaData) -> Table:
    """It reads as the DataFrame that pandas makes of it. The table keeps the file open.

    Columns are fetched by name, so no two may have the same.
    """
    schema, rows = metadata.schema.to_arrow_schema(), metadata.num_rows
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    fields = [field for field in schema if field.name not in index]
    stored = {one.name for one in fields if _is_number(one.type)}
    held = [name for name in schema.names if name not in stored]
    enforce_shape(rows, len(schema) - len(stored))
    enforce("max_columns", len(schema))
    enforce(limit_for_parquet("max_cells"), rows * len(schema))
    enforce("max_bytes", unpacked_bytes(metadata, without=stored))
    enforce(limit_for_parquet("max_bytes"), unpacked_bytes(metadata))

    frame = read_columns(path, metadata, held).to_pandas(split_blocks=True, self_destruct=True)
    file, others = _File(path, metadata), iter(columns_of(frame, frame.dtypes.tolist()))
    columns = [file.column(one.name) if one.name in stored else next(others) for one in fields]
    return labelled(columns, schema.empty_table().to_pandas().columns, frame.index)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


class _File:
    """Each thread has a reader of its own, on one handle."""

    def __init__(self, path: Path, metadata: FileMetaData) -> None:
        self._open = partial(ParquetFile, pa.OSFile(str(path)), metadata=metadata, pre_buffer=False)
        self._of_thread = threading.local()

    def column(self, name: str) -> Stored:
        batches = self._reader().iter_batches(SAMPLE_CELLS, columns=[name], use_threads=False)
        return Stored(pa.chunked_array([next(batches).column(0)]), partial(self._fetch, name))

    def _fetch(self, name: str) -> pa.ChunkedArray:
        with faults("The Parquet file"):
            return self._reader().read([name], use_threads=False).column(0)

    def _reader(self) -> ParquetFile:
        if not hasattr(self._of_thread, "reader"):
            self._of_thread.reader = self._open()
        return self._of_thread.reader
