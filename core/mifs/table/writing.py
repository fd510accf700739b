"""A table in memory as a CSV file."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mifs.files import File
from mifs.results import never_a_formula
from mifs.runtime import batches
from mifs.table.columns import is_text

_CELLS_PER_BLOCK = 200_000
# A signed number stays as it is: no spreadsheet runs it, and the reader must still read it.
_FORMULA = r"^(\s*[=@]|\s*[-+].*[^-+0-9.,eE% ])"


@dataclass(frozen=True)
class ArrowFile(File):
    table: pa.Table

    def to_frame(self) -> pd.DataFrame:
        frame: pd.DataFrame = self.table.to_pandas()
        return frame

    def blocks(self) -> Iterator[bytes]:
        names = [never_a_formula(name) for name in self.table.column_names]
        table = pa.table(list(map(_never_formulas, self.table.columns)), names)
        for rows in batches(table.num_rows, _CELLS_PER_BLOCK // len(names)):
            block, writing = (
                pa.BufferOutputStream(),
                pyarrow.csv.WriteOptions(include_header=not rows.start),
            )
            pyarrow.csv.write_csv(table[rows], block, writing)
            yield block.getvalue().to_pybytes()


def _never_formulas(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(column):
        return column
    return pc.replace_substring_regex(column.cast(pa.large_string()), f"(?s){_FORMULA}", r"'\1")
