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
from mifs.table.read.frames import read_frame
from mifs.table.read.parquet import read_parquet
from mifs.table.table import Table

Source = Table | pd.DataFrame | ArrowFrame | str | os.PathLike[str]


def read_table(source: Source, options: ReadOptions, runtime: Runtime) -> Table:
    """The table in a file or a DataFrame, whose memory it may share. A Table is not read again."""
    if isinstance(source, Table):
        return _with_options(source, options)
    if isinstance(source, pd.DataFrame):
        return _with_options(read_frame(source), options)
    if isinstance(source, ArrowFrame):
        return _with_options(read_arrow_frame(source), options)
    if not isinstance(source, str | os.PathLike):
        raise not_a_table(source)
    with unwrap(Path(source).expanduser()) as file:
        if file.head.is_parquet:
            return _with_options(read_parquet(file), options)
        return read_csv(file, options, runtime)


def _with_options(table: Table, options: ReadOptions) -> Table:
    if options.decimal in (None, table.options.decimal):
        return table
    if table.parsed_decimal not in (None, options.decimal):
        raise InputError(
            f"The table's numbers were already read with a decimal {table.parsed_decimal}. Read "
            f"its file again with `decimal={options.decimal}`."
        )
    shown = {"decimal": options.decimal} if table.file.format == "csv" else {}
    return replace(table, options=options, file=table.file.model_copy(update=shown))
