"""One Parquet file: its columns, its size and its faults."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from mifs.base.errors import InputError, RunError, quote
from mifs.table.read.arrow import refuse_nested


def read_columns(path: Path, metadata: FileMetaData, names: list[str] | None = None) -> pa.Table:
    """By default all."""
    schema = metadata.schema.to_arrow_schema()
    refuse_nested(schema)
    # As dictionaries, long text that many rows repeat stays as small as it is in the file.
    with ParquetFile(path, read_dictionary=schema.names) as parquet:
        return parquet.read(names)


def unpacked_bytes(metadata: FileMetaData, without: Collection[str] = ()) -> int:
    """As the file tells them, but for the named columns."""
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    if not without:
        return sum(group.total_byte_size for group in groups)
    places = [place for place, name in enumerate(metadata.schema.names) if name not in without]
    return sum(group.column(place).total_uncompressed_size for group in groups for place in places)


@contextmanager
def faults(subject: str) -> Iterator[None]:
    """Turns the library's errors into one that the user can act on."""
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise RunError(f"{subject} is damaged: {quote(error, 200)}. Save it again.") from None
