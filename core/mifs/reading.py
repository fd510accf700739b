"""Read a table once, for many runs."""

import pandas as pd

from mifs.base.runtime import Runtime, usable_cores
from mifs.table.notation import DecimalMark
from mifs.table.parameters import TableParameters
from mifs.table.read.reader import Source, read_table
from mifs.table.table import Table


def read(
    source: Source,
    *,
    decimal: DecimalMark | None = None,
    header: int | str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table into memory, to run many models, targets or horizons on it.

    Each run gives the result that it would give on the source. The table stays as it is if the
    file is later changed or deleted, or the DataFrame is edited.

    Parameters
    ----------
    source
        A pandas, polars or Arrow frame, or the path of a text file, a workbook, a Feather or
        Parquet file, or a folder of Parquet files. A file may be packed with gzip.
    decimal
        "point" or "comma": the decimal mark, for columns that do not show theirs. Default: found.
    header
        The line of the column names, counted from 1; several, such as "3-5"; or "none", which
        names the columns by position. Default: found.
    sheet
        The name of a workbook's sheet. Default: the only one that holds a table.
    encoding
        A text file's encoding, such as "gbk". Default: UTF-8, UTF-16 or Windows-1252, as fits.

    Raises
    ------
    InputError
        If the source is no table, or is past a limit.

    Examples
    --------
    >>> import mifs
    >>> table = mifs.read("examples/strategy.csv")
    >>> table.rows
    1000
    >>> results = {days: mifs.select(table, horizon=days) for days in (1, 5, 21)}
    """
    given = {"decimal": decimal, "header": header, "sheet": sheet, "encoding": encoding}
    options = TableParameters.parse(given).read_options
    if isinstance(source, pd.DataFrame):
        source = source.copy()
    return read_table(source, options, Runtime(usable_cores()))
