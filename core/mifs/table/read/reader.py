"""The one way in for a table, whether it came over HTTP, from Python or from the command line."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.table.notation import ReadOptions
from mifs.table.read.arrow import ArrowFrame, not_a_table, read_arrow_frame
from mifs.table.read.body import unwrap
from mifs.table.read.delimited import read_csv
from mifs.table.read.feather import read_feather
from mifs.table.read.frames import read_frame
from mifs.table.read.parquet import read_parquet, read_parquet_folder
from mifs.table.read.workbook import read_workbook
from mifs.table.table import Table

Source = Table | pd.DataFrame | ArrowFrame | str | os.PathLike[str]


def read_table(
    source: Source, options: ReadOptions, runtime: Runtime, *, for_one_run: bool = False
) -> Table:
    """The table in a file or a DataFrame, whose memory it may share. A Table is not read again.

    For one run, the numbers of a large Parquet file stay in it until they are needed.
    """
    if isinstance(source, Table):
        _refuse_other_reading(source, options)
        return _with_decimal(source, options)
    if isinstance(source, str | os.PathLike):
        return _read_path(Path(source).expanduser(), options, runtime, for_one_run)
    if not isinstance(source, ArrowFrame):
        raise not_a_table(source)
    options.require_use("dataframe")
    table = read_frame(source) if isinstance(source, pd.DataFrame) else read_arrow_frame(source)
    return _with_decimal(table, options)


def _read_path(path: Path, options: ReadOptions, runtime: Runtime, for_one_run: bool) -> Table:
    if path.is_dir():
        options.require_use("parquet")
        return _with_decimal(read_parquet_folder(path), options)
    with unwrap(path) as file:
        options.require_use(file.head.format)
        if file.head.format == "csv":
            return read_csv(file, options, runtime)
        if file.head.format == "workbook":
            return read_workbook(file, options, runtime)
        if file.head.format == "parquet":
            return _with_decimal(read_parquet(file, may_keep_open=for_one_run), options)
        return _with_decimal(read_feather(file), options)


def _refuse_other_reading(table: Table, options: ReadOptions) -> None:
    options.require_use(table.file.format)
    for name, given in options.of_the_file().items():
        if given not in (getattr(table.options, name), getattr(table.file, name, None)):
            raise InputError(
                f"The table was already read, so `{name}` comes too late. Give it to mifs.read."
            )


def _with_decimal(table: Table, options: ReadOptions) -> Table:
    if options.decimal in (None, table.options.decimal):
        return table
    if table.parsed_decimal not in (None, options.decimal):
        raise InputError(
            f"The table's numbers were already read with a decimal {table.parsed_decimal}. Read "
            f"its file again with `decimal={options.decimal}`."
        )
    shown = {"decimal": options.decimal} if table.file.was_text else {}
    return replace(
        table,
        options=replace(table.options, decimal=options.decimal),
        file=table.file.model_copy(update=shown),
    )
