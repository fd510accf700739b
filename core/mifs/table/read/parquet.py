"""Parquet as a Table, and a Table as Parquet."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce, enforce_shape
from mifs.table.data_report import FileReport
from mifs.table.notation import DecimalMark
from mifs.table.read.arrow import refuse_nested
from mifs.table.read.body import Unwrapped
from mifs.table.read.frames import read_frame
from mifs.table.table import Table

_DECIMAL_KEY = b"mifs.decimal"  # Text that came from a CSV file still needs that file's mark.
_MARKS: dict[bytes, DecimalMark] = {b"point": "point", b"comma": "comma"}


def read_parquet(file: Unwrapped) -> Table:
    """It reads as the DataFrame that pandas makes of it."""
    try:
        metadata = pyarrow.parquet.read_metadata(file.path)
        enforce_shape(metadata.num_rows, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        enforce("max_bytes", sum(group.total_byte_size for group in groups))
        schema = metadata.schema.to_arrow_schema()
        refuse_nested(schema)
        # As dictionaries, long text that many rows repeat stays as small as it is in the file.
        with pyarrow.parquet.ParquetFile(file.path, read_dictionary=schema.names) as parquet:
            frame = parquet.read().to_pandas(split_blocks=True, self_destruct=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The Parquet file is damaged: {quote(error, 200)}. Save it again."
        ) from None
    decimal = _MARKS.get((metadata.metadata or {}).get(_DECIMAL_KEY, b""))
    report = FileReport(format="parquet", wrappers=file.wrappers, decimal=decimal)
    return replace(read_frame(frame), file=report)


def to_parquet(table: Table) -> bytes:
    """A file that reads as the table does. pandas alone refuses repeated names and mixed cells."""
    plain = pa.table(dict(table.columns)).to_pandas(integer_object_nulls=True)
    arrow = pa.Table.from_pandas(plain.set_index(list(table.index)) if table.index else plain)
    if decimal := table.options.decimal or table.file.decimal:
        arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {_DECIMAL_KEY: decimal})
    file = pa.BufferOutputStream()
    pyarrow.parquet.write_table(arrow, file)
    return bytes(file.getvalue())
