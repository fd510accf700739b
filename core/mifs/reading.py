"""Read a table once, for many runs."""

import pandas as pd

from mifs.base.runtime import Runtime, usable_cores
from mifs.table.notation import DecimalMark, ReadOptions
from mifs.table.parameters import TableParameters
from mifs.table.read.reader import Source, read_table
from mifs.table.table import Table


def read(source: Source, *, decimal: DecimalMark | None = None) -> Table:
    """Read a table into memory, to run many models, targets or horizons on it.

    Each run gives the result that it would give on the source. The table stays as it is if the
    file is later changed or deleted, or the DataFrame is edited.

    Parameters
    ----------
    source
        A DataFrame, or the path of a CSV or Parquet file, which may be packed with gzip.
    decimal
        "point" or "comma": the decimal mark, for columns that do not show theirs. Default: found.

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
    options = ReadOptions(TableParameters.parse({"decimal": decimal}).decimal)
    if isinstance(source, pd.DataFrame):
        source = source.copy()
    return read_table(source, options, Runtime(usable_cores()))
