"""Which columns of a text file can be parsed as floats, the fast way, with nothing lost.

Any column may turn out to be the time, the symbol or a category. There 007 is not 7, 1E5 is not
100000, 1.2020 is not 1.202, and every digit of a long id counts.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mifs.table.cells.number_spellings import PLAIN_GAPS, marks_that_fit
from mifs.table.notation import DecimalMark
from mifs.table.read.layout import Layout

_PLAIN_DIGITS = {"point": re.compile(r"[-+0-9eE. ]*"), "comma": re.compile(r"[-+0-9eE,]*")}
_FRACTION = re.compile(r"[.,]|[eE][-+]")
_DOTTED_DATE = re.compile(
    r" *(\d\d?\.(19|20)\d\d|(1[6-9]|2[01])\d\d\.(0?\d|1[0-2])|(19|20)\d\d[01]\d[0-3]\d\.\d+) *"
)
_SCAN_BYTES = 1 << 17  # Its flags fit in a core's cache.
_CELLS_TRIED = 500
_EXACT_DIGITS = 15
_EIGHT_TRUES = 0x0101010101010101


class PlainColumns(NamedTuple):
    floats: list[str]
    maybe_codes: list[str]
    """Whole numbers that are parsed as text, for `as_integers` to judge by all of their cells."""


def find_plain_columns(path: Path, layout: Layout, decimal: DecimalMark | None) -> PlainColumns:
    """Judged by the first rows. Whole numbers are floats only if no cell at all is like a code."""
    floats, whole, are_padded = [], [], False
    for name, filled in _numeric_columns(layout, decimal):
        joined = "".join(filled)
        if not filled:
            floats.append(name)  # An indicator that is still warming up.
        elif not _FRACTION.search(joined):
            whole.append(name)
            are_padded = are_padded or " " in joined or "+" in joined
        elif not all(map(_DOTTED_DATE.fullmatch, filled)):
            floats.append(name)
    # A few columns are sooner judged as text than a large file is scanned.
    are_few = len(whole) <= min(len(layout.names) // 4, path.stat().st_size // _SCAN_BYTES)
    if whole and (are_padded or are_few or _has_codes(path, layout.separator)):
        return PlainColumns(floats, whole)
    return PlainColumns(floats + whole, [])


def as_integers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The text as integers if they print as it does, or else as it is."""
    cells = column
    if (integers := _cast_to_integers(cells)) is None:
        cells = pc.ascii_trim_whitespace(column)
        cells = pc.if_else(pc.is_in(cells, pa.array(PLAIN_GAPS)), None, cells)
        integers = _cast_to_integers(cells)
    return column if integers is None or any(map(_has_odd_start, cells.chunks)) else integers


def _cast_to_integers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        cells[:_CELLS_TRIED].cast(pa.int64())  # A cast is slow to fail, and gaps mostly come first.
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return None


def _has_odd_start(cells: pa.StringArray) -> bool:
    """Whether an integer is written like 007, -07, 0x7 or +7. Quicker than printing each again."""
    _, offset_bytes, text_bytes = cells.buffers()
    offsets = np.frombuffer(offset_bytes, np.int32, len(cells) + 1, 4 * cells.offset)
    starts = offsets[:-1][np.diff(offsets) > 1]
    text = np.frombuffer(text_bytes or b"", np.uint8)
    first = text[starts]
    after_minus = text[starts[first == ord("-")] + 1]
    return bool(
        ((first == ord("0")) | (first == ord("+"))).any() or (after_minus == ord("0")).any()
    )


def _numeric_columns(
    layout: Layout, decimal: DecimalMark | None
) -> Iterator[tuple[str, list[str]]]:
    """With their first filled cells. The first column, where most files have keys, stays text."""
    if decimal is None:
        return
    rows = [record.cells[1:] for record in layout.sample if len(record.cells) == len(layout.names)]
    for name, *cells in zip(layout.names[1:], *rows, strict=True):
        filled = [cell for cell in cells if cell not in PLAIN_GAPS]
        is_plain = _PLAIN_DIGITS[decimal].fullmatch("".join(filled))
        if is_plain and all(map(marks_that_fit, filled[:1])):
            yield name, filled


def _has_codes(path: Path, separator: str) -> bool:
    """Whether a cell below the first line is like 007 or 1E5, or has more digits than a float."""
    with path.open("rb") as file:
        block = b""
        while more := file.read(_SCAN_BYTES):
            more = more if block else more[more.find(b"\n") + 1 :]
            block = block[-2 * _EXACT_DIGITS :] + more
            if _block_has_codes(block + b"\n" * _EXACT_DIGITS, separator):
                return True
    return False


def _block_has_codes(block: bytes, separator: str) -> bool:
    text = np.frombuffer(block, np.uint8)
    is_digit = text - ord("0") < 10
    if b"e" in block or b"E" in block:
        is_exponent = (text[1:-1] | 0x20) == ord("e")
        if (is_digit[:-2] & is_exponent & is_digit[2:]).any():
            return True
    opens_cell = text == ord(separator)
    if b'"' in block:
        opens_cell[1:] |= opens_cell[:-1] & (text[1:] == ord('"'))
    if (opens_cell[:-2] & (text[1:-1] == ord("0")) & is_digit[2:]).any():
        return True
    if not (is_digit[: len(text) // 8 * 8].view(np.uint64) == _EIGHT_TRUES).any():
        return False  # Any long run of digits covers eight aligned bytes.
    for shift in (1, 2, 4, 8):  # Each doubles the run of digits, up to one more than is exact.
        is_digit = is_digit[:-shift] & is_digit[shift:]
    return bool((opens_cell[: len(is_digit) - 1] & is_digit[1:]).any())
