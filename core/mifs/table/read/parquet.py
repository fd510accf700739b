"""Parquet as a Table, and a Table as Parquet."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce, enforce_shape
from mifs.base.parameters import fold
from mifs.table.data_report import FileReport
from mifs.table.notation import DecimalMark
from mifs.table.read.arrow import read_arrow
from mifs.table.read.body import Unwrapped, read_head
from mifs.table.read.file_symbols import symbols_of_files
from mifs.table.read.frames import read_frame
from mifs.table.read.large_parquet import read_large_parquet
from mifs.table.read.names import DOUBTFUL_SYMBOL_NAMES, SYMBOL_NAMES
from mifs.table.read.parquet_file import faults, read_columns, unpacked_bytes
from mifs.table.read.typed_categories import category_fields, with_categories
from mifs.table.table import Table

_MOST_CELLS_READ_AT_ONCE = 20_000_000
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
_DECIMAL_KEY = b"mifs.decimal"  # Text that came from a CSV file still needs that file's mark.
_MARKS: dict[bytes, DecimalMark] = {b"point": "point", b"comma": "comma"}


def read_parquet(file: Unwrapped, may_keep_open: bool) -> Table:
    """It reads as the DataFrame that pandas makes of it."""
    with faults("The Parquet file"):
        metadata = pyarrow.parquet.read_metadata(file.path)
        is_large = metadata.num_rows * metadata.num_columns > _MOST_CELLS_READ_AT_ONCE
        has_own_names = len(set(metadata.schema.names)) == metadata.num_columns
        if is_large and has_own_names and may_keep_open and not file.wrappers:
            table = read_large_parquet(file.path, metadata)
        else:
            _enforce_limits([metadata])
            whole = read_columns(file.path, metadata)
            table = read_frame(whole.to_pandas(split_blocks=True, self_destruct=True))
        schema = metadata.schema.to_arrow_schema()
        table = with_categories(table, schema, category_fields(schema))
    decimal = _MARKS.get((metadata.metadata or {}).get(_DECIMAL_KEY, b""))
    report = FileReport(format="parquet", wrappers=file.wrappers, decimal=decimal)
    return replace(table, file=report)


def read_parquet_folder(folder: Path) -> Table:
    """All its files as one table. A subfolder such as symbol=AAPL adds that column, and so
    do files that are named for their symbols.
    """
    described = {}
    for path in _files_in(folder):
        name = quote(path.relative_to(folder))
        if read_head(path, 8).format != "parquet":
            raise InputError(f"The folder holds {name}, which is not Parquet. Name a single file.")
        with faults(f"The Parquet file {name}"):
            described[path] = pyarrow.parquet.read_metadata(path)
    keys = {path: _partition_keys(path.relative_to(folder)) for path in described}
    _enforce_limits(list(described.values()), set().union(*keys.values()))
    with faults("A Parquet file in the folder"):
        parts = [_with_keys(read_columns(path, described[path]), keys[path]) for path in described]
    try:
        whole = pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(
            f"The folder's files are not parts of one table: {quote(error, 200)}. Give each column "
            "one type, or name a single file."
        ) from None
    with faults("A Parquet file in the folder"):
        schemas = (metadata.schema.to_arrow_schema() for metadata in described.values())
        typed = set().union(*map(category_fields, schemas))
        table = with_categories(read_arrow(whole), whole.schema, typed)
    symbols = symbols_of_files([path.relative_to(folder) for path in described])
    if symbols and not _has_symbols(table):
        table = _with_symbols(table, symbols, [len(part) for part in parts])
    return replace(table, file=FileReport(format="parquet"))


def _has_symbols(table: Table) -> bool:
    usual = {*SYMBOL_NAMES, *DOUBTFUL_SYMBOL_NAMES}
    return len(table.index) > 1 or any(fold(name) in usual for name in table.columns)


def _with_symbols(table: Table, symbols: list[str], rows: list[int]) -> Table:
    """In the index, so that they are no feature where `symbol_column` names another column."""
    column = pa.chunked_array([pa.repeat(*part) for part in zip(symbols, rows, strict=True)])
    columns = table.columns | {"Symbol": column}
    return replace(table, columns=columns, index=(*table.index, "Symbol"))


def _files_in(folder: Path) -> list[Path]:
    """With part-2 before part-10. Writers keep their own records under names like _SUCCESS."""
    if (folder / "_delta_log").exists():
        raise InputError(
            "The folder is a Delta table, whose files also hold deleted rows. Load it with a Delta "
            "reader, and pass that frame."
        )
    files = [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"The folder {quote(folder, 200)} holds no Parquet files. Name a file.")
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _partition_keys(path: Path) -> dict[str, str | None]:
    pairs = (unquote(part).partition("=") for part in path.parent.parts if "=" in part)
    return {key: None if value == _NO_KEY else value for key, _, value in pairs}


def _with_keys(part: pa.Table, keys: dict[str, str | None]) -> pa.Table:
    """They stay text, so that 007 keeps its spelling."""
    for key, value in keys.items():
        if key not in part.column_names:
            part = part.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(part)))
    return part


def _enforce_limits(files: list[pyarrow.parquet.FileMetaData], keys: Iterable[str] = ()) -> None:
    names = set(keys).union(*(file.schema.names for file in files))
    columns = max(len(names), *(file.num_columns for file in files))
    enforce_shape(sum(file.num_rows for file in files), columns)
    enforce("max_bytes", sum(map(unpacked_bytes, files)))


def to_parquet(table: Table) -> bytes:
    """A file that reads as the table does. pandas alone refuses repeated names and mixed cells."""
    plain = pa.table(dict(table.columns)).to_pandas(integer_object_nulls=True)
    for name in table.categorical:
        plain[name] = plain[name].astype("category")
    for name in plain.select_dtypes("category").columns.difference(table.categorical):
        plain[name] = plain[name].cat.as_ordered()  # Stays packed, but is read as its cells are.
    arrow = pa.Table.from_pandas(plain.set_index(list(table.index)) if table.index else plain)
    if decimal := table.options.decimal or table.file.decimal:
        arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {_DECIMAL_KEY: decimal})
    file = pa.BufferOutputStream()
    pyarrow.parquet.write_table(arrow, file)
    return bytes(file.getvalue())
