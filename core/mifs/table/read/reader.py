"""The one way in for a table, whether it came over HTTP, from Python or from the command line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from mifs.base.runtime import Runtime
from mifs.table.parameters import TableParameters
from mifs.table.read.body import unwrap
from mifs.table.read.delimited import read_csv
from mifs.table.read.frames import not_a_table, read_frame, read_parquet
from mifs.table.table import Table

Source = pd.DataFrame | str | os.PathLike[str]


@contextmanager
def open_table(source: Source, parameters: TableParameters, runtime: Runtime) -> Iterator[Table]:
    """The file stays at hand while the table is open, so that errors can name its lines."""
    if isinstance(source, pd.DataFrame):
        yield read_frame(source)
    elif isinstance(source, str | os.PathLike):
        with unwrap(Path(source).expanduser()) as file:
            is_parquet = file.head.is_parquet
            yield read_parquet(file) if is_parquet else read_csv(file, parameters, runtime)
    else:
        raise not_a_table(source)
