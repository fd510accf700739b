"""Columns as categories."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mifs.base.arrays import Floats
from mifs.table.cells.columns import Text, as_text
from mifs.table.cells.number_spellings import MISSING_TEXT

_MONTHS = re.compile(r"(\d{1,3}) ?m")
_OTHER_TENOR = re.compile(r"\d{1,3}(\.\d+)? ?(d|w|wk|mo|y|yr)|[ots]/?n|spot")
_LONGEST_MONTHS = 360


def read_categories(column: pa.ChunkedArray, gaps: Sequence[str] = ()) -> tuple[Floats, list[str]]:
    """Each row's category as a number, or NaN, and the names of those numbers as first written."""
    text = Text.of(column)
    _, first_rows, numbers = np.unique(text.ranks(), return_index=True, return_inverse=True)
    firsts = column.take(first_rows)
    firsts = as_text(firsts) if pa.types.is_floating(firsts.type) else firsts
    names = [str(name).strip() for name in firsts.to_pylist()]
    return np.where(text.is_in([*MISSING_TEXT, *gaps])[text.codes], np.nan, numbers), names


def are_tenors(numbers: pa.Array, words: pa.Array) -> bool:
    """Whether the M of 1M, 3M and 6M is months, given a column's distinct numbers and words.

    It is if all the numbers are whole Ms, and either usual terms or beside a tenor such as 1Y.
    """
    if not 0 < len(numbers) <= _LONGEST_MONTHS:
        return False
    months = [int(match[1]) for match in map(_MONTHS.fullmatch, numbers.to_pylist()) if match]
    if len(months) < len(numbers):
        return False
    are_usual = all(n <= 12 or (n % 3 == 0 and n <= _LONGEST_MONTHS) for n in months)
    return are_usual or any(map(_OTHER_TENOR.fullmatch, words.to_pylist()))
