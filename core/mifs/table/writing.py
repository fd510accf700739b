"""Tables that a model makes, and their CSV."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mifs.base.arrays import Floats
from mifs.base.errors import InputError
from mifs.base.files import File
from mifs.base.runtime import batches
from mifs.base.spreadsheet_guard import guarding, never_a_formula
from mifs.table.cells.columns import as_text, is_text
from mifs.table.cells.numbers import NumberReader, to_floats
from mifs.table.prepare.observations import Observations
from mifs.table.read.names import is_unnamed

_CELLS_PER_BLOCK = 200_000


@dataclass(frozen=True)
class ArrowFile(File):
    """A result's file that is held as Arrow, and written as CSV when it is asked for."""

    table: pa.Table

    def to_frame(self) -> pd.DataFrame:
        frame: pd.DataFrame = self.table.to_pandas()
        return frame

    def blocks(self) -> Iterator[bytes]:
        names = [never_a_formula(name) for name in self.table.column_names]
        table = pa.table(list(map(_never_formulas, self.table.columns)), names)
        for rows in batches(table.num_rows, _CELLS_PER_BLOCK // len(names)):
            block = pa.BufferOutputStream()
            writing = pyarrow.csv.WriteOptions(include_header=not rows.start)
            pyarrow.csv.write_csv(table[rows], block, writing)
            yield block.getvalue().to_pybytes()


def rewritten(observed: Observations, replaced: Mapping[str, Floats]) -> ArrowFile:
    """The rows that were used, with all their columns, so that another model can read them.

    Numbers that were text become numbers, since 1.002 may have meant a thousand and two.
    """
    table, roles, rows = observed.table, observed.roles, observed.timeline.rows
    numbers = NumberReader(table)
    keys = {*roles.time, roles.symbol, *roles.categorical}

    def column(name: str) -> pa.Array | pa.ChunkedArray:
        if name in replaced:
            return pa.array(replaced[name], from_pandas=True)
        if name in keys and table.file.was_text:  # They were text in the file.
            return as_text(table.columns[name].take(rows))
        found = None
        if name in observed.columns and name not in observed.categories:
            found = observed.columns[name]
            if pa.types.is_floating(found.type) or name in observed.missing:
                return pa.array(observed.feature(name), from_pandas=True)
        elif name not in keys:
            with suppress(InputError):
                found = numbers.read(name)
        if found is None or not pa.types.is_floating(found.type):
            return table.columns[name].take(rows)
        return pa.array(to_floats(found)[rows], from_pandas=True)

    names = ["Symbol" if n == roles.symbol and is_unnamed(n) else n for n in table.columns]
    return ArrowFile(pa.table(list(map(column, table.columns)), names))


def _never_formulas(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(column):
        return column
    return pc.replace_substring_regex(column.cast(pa.large_string()), *guarding(is_data=True))
