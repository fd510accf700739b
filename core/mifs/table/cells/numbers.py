"""Columns of text as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mifs.base.arrays import Flags, Floats
from mifs.table.cells import number_spellings as spelling
from mifs.table.cells.categories import are_tenors
from mifs.table.cells.columns import Text, is_text, to_flags
from mifs.table.notation import DecimalMark
from mifs.table.table import Table

_NOT_DIGITS: dict[DecimalMark, str] = {"point": "[^0-9.]", "comma": "[^0-9,]"}


@dataclass(frozen=True)
class NumberReader:
    """Reads a table's text as numbers, with the decimal mark that the whole table shows."""

    table: Table
    gaps: Sequence[str] = ()
    """Further words that stand for a missing number, in lower case."""

    def read(self, name: str, may_be_tenors: bool = True) -> pa.ChunkedArray | None:
        """The column as numbers, or None if most of its cells are something else, or tenors."""
        column = self.table.columns[name]
        if not is_text(column):
            return None if pa.types.is_temporal(column.type) else column
        if (plain := self._read_plain(column)) is not None:
            return plain
        cells = _Cells(Text.of(column), self.gaps)
        numbers, others = cells.count(cells.is_number), cells.count(cells.is_other)
        if (others or cells.has_only_declared_gaps) and others >= numbers:
            return None
        distinct = cells.text.values
        if may_be_tenors and are_tenors(
            distinct.filter(cells.is_number), distinct.filter(cells.is_other)
        ):
            return None
        if others:
            raise self.table.bad_cell(
                name,
                cells.text.first_row(cells.is_other),
                "is not a number, though most of the column is. Mend or empty the cell, "
                "declare it in `missing`, or name the column in `exclude` or `categorical`.",
            )
        return pa.chunked_array([cells.values(self._mark_of(name, cells))[cells.text.codes]])

    def _read_plain(self, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """The short way, for a clean column that was read as text along with the others."""
        if self.table.file.decimal != "point" or pa.types.is_dictionary(column.type):
            return None
        try:
            return pc.if_else(pc.equal(column, ""), None, column).cast(pa.float64())
        except pa.ArrowInvalid:
            return None

    def _mark_of(self, name: str, cells: "_Cells") -> DecimalMark:
        shown = cells.marks_shown()
        if len(shown) > 1:
            (usual, _), (other, _) = shown.most_common()
            raise self.table.bad_cell(
                name,
                cells.text.first_row(cells.fits_only(other)),
                f"has a decimal {other}, but most of the column has a decimal {usual}. Use one.",
            )
        if shown:
            return next(iter(shown))
        has_comma, has_point = cells.has(","), cells.has(".")
        if not cells.count(has_comma | has_point):
            return "point"
        if self._file_mark:
            return self._file_mark
        if not cells.count(has_comma) and self.table.file.separator in (",", None):
            return "point"
        raise self.table.bad_cell(
            name,
            cells.text.first_row(has_comma | has_point),
            "could hold a decimal mark or a thousands mark, and nothing else in the table shows "
            "which. Set `decimal=point` or `decimal=comma`.",
        )

    @cached_property
    def _file_mark(self) -> DecimalMark | None:
        if known := self.table.options.decimal or self.table.file.decimal:
            return known
        shown: Counter[DecimalMark] = Counter()
        for column in self.table.columns.at_hand().values():
            if is_text(column):
                shown += _Cells(Text.of(column)).marks_shown()
        return next(iter(shown)) if len(shown) == 1 else None


class _Cells:
    """What each distinct value of a column is. All flags are by value, not by row."""

    def __init__(self, text: Text, gaps: Sequence[str] = ()) -> None:
        self.text = text
        self._rows_with_value = np.bincount(text.codes, minlength=len(text.values))
        self._parts = pc.extract_regex(text.values, spelling.NUMBER)
        self._fits = {mark: self._matches("digits", d) for mark, d in spelling.DIGITS.items()}
        is_word = text.is_in(list(spelling.NUMBER_WORDS))
        self._is_declared_gap = text.is_in(gaps)
        is_number = self._fits["point"] | self._fits["comma"] | is_word
        self.is_number = is_number & ~self._is_declared_gap
        self.is_other = ~is_number & ~self._is_declared_gap & ~text.are_gaps()

    @property
    def has_only_declared_gaps(self) -> bool:
        """Ratings of B and C are categories, even where those letters stand for missing returns."""
        return bool(self.count(self._is_declared_gap)) and not self.count(self.is_number)

    def count(self, values: Flags) -> int:
        return int(self._rows_with_value[values].sum())

    def has(self, mark: str) -> Flags:
        return self._matches("digits", f"[{mark}]")

    def fits_only(self, mark: DecimalMark) -> Flags:
        return self._fits[mark] & ~self._fits["comma" if mark == "point" else "point"]

    def marks_shown(self) -> Counter[DecimalMark]:
        return +Counter({mark: self.count(self.fits_only(mark)) for mark in self._fits})

    def values(self, mark: DecimalMark) -> Floats:
        # The scale goes into the exponent, so that 0.95K is exactly the number that 950 is.
        digits = pc.replace_substring_regex(self._part("digits"), _NOT_DIGITS[mark], "")
        digits = pc.if_else(self._fits[mark], pc.replace_substring(digits, ",", "."), None)
        written = self._part("exponent")
        exponent = pc.if_else(pc.equal(written, ""), "0", written).cast(pa.int64())
        exponent = pc.add(exponent, _look_up(self._part("scale"), spelling.POWERS_OF_TEN))
        exponent = pc.subtract(exponent, pa.array(2 * self._matches("trail", "%")))
        strings = [array.cast(pa.string()) for array in (digits, exponent)]
        sizes = pc.binary_join_element_wise(*strings, "e").cast(pa.float64())
        words = _look_up(self.text.values, spelling.NUMBER_WORDS)
        values: Floats = pc.coalesce(sizes, words).to_numpy(zero_copy_only=False)
        is_negative = self._matches("lead", spelling.NEGATIVE) | self._matches("trail", "-")
        return np.where(self._is_declared_gap, np.nan, np.where(is_negative, -values, values))

    def _part(self, name: str) -> pa.Array:
        return pc.struct_field(self._parts, name)

    def _matches(self, part: str, pattern: str) -> Flags:
        return to_flags(pc.match_substring_regex(self._part(part), pattern))


def _look_up(keys: pa.Array, values: dict[str, int] | dict[str, float]) -> pa.Array:
    found = pc.index_in(keys, pa.array(list(values), keys.type))
    return pa.array(list(values.values())).take(found)


def to_floats(column: pa.ChunkedArray) -> Floats:
    """A numeric column, with NaN for its gaps."""
    if column.type != pa.float64():
        column = column.cast(pa.float64(), safe=False)
    floats: Floats = column.to_numpy()
    return floats
