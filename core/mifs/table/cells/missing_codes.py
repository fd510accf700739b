"""Numbers and words that stand for a missing value, such as -99.99."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from mifs.base.arrays import Floats
from mifs.table.cells.columns import Text, is_text
from mifs.table.cells.numbers import to_floats
from mifs.table.data_report import ColumnCodes

_NINES = [10**digits - 1 + part for digits in range(3, 10) for part in (0, 0.9, 0.99)]
_NEGATIVE_ONLY = [66, 77, 88, 99, 99.9, 99.999, 666, 777, 888, 999.25, 7777, 8888, 9998]
_WRITTEN = [*_NINES, 99.99, -99.99, *(-code for code in _NINES + _NEGATIVE_ONLY)]
_WELL_KNOWN = frozenset(_WRITTEN) | {
    float(np.float32(code)) for code in _WRITTEN if abs(code) < 10**5
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")


@dataclass(frozen=True)
class MissingCodes:
    """The codes of one run, and those that it has met."""

    words: list[str]
    numbers: list[float]
    finds_well_known: bool
    _met: dict[str, set[str]] = field(default_factory=dict)
    _well_known: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def of(cls, missing: Sequence[str]) -> Self:
        """From the entries of the parameter."""
        codes = {code.strip().lower() for entry in missing for code in entry.split(",")}
        numbers = {code for code in codes if _NUMBER.fullmatch(code)}
        words = sorted(codes - numbers - {"none", ""})
        return cls(words, sorted(map(float, numbers)), "none" not in codes)

    def __contains__(self, name: str) -> bool:
        """Whether a code has been met in this column."""
        return name in self._met

    def met(self) -> list[ColumnCodes]:
        """By column, among those that have been read so far."""
        return [
            ColumnCodes(column=name, codes=sorted(self._met[name])) for name in sorted(self._met)
        ]

    def note_words(self, name: str, column: pa.ChunkedArray) -> None:
        """Record the declared words of a column in which they were read as gaps."""
        if self.words and is_text(column):
            text = Text.of(column)
            places = np.flatnonzero(text.is_in(self.words))
            rows = [int(np.argmax(text.codes == one)) for one in places if one in text.codes]
            self._note(name, [column[row].as_py().strip() for row in rows])

    def without_codes(self, name: str, column: pa.ChunkedArray) -> Floats:
        """A numeric column, with NaN for them. It is judged when it is first fetched."""
        values = to_floats(column)
        if self.numbers:
            precision = np.float32 if column.type == pa.float32() else np.float64
            values = self._without(name, values, np.array(self.numbers, precision).tolist())
        if not self.finds_well_known or not len(values):
            return values
        if name not in self._well_known:
            self._well_known[name] = _far_codes(values)
        codes = self._well_known[name]
        return self._without(name, values, codes) if codes else values

    def _without(self, name: str, values: Floats, codes: list[float]) -> Floats:
        is_code = np.isin(values, codes)
        self._note(name, [_show(code) for code in np.unique(values[is_code])])
        return np.where(is_code, np.nan, values)

    def _note(self, name: str, codes: list[str]) -> None:
        if codes:
            self._met.setdefault(name, set()).update(codes)


def _show(code: float) -> str:
    is_single = float(np.float32(code)) == code and code % 1
    return str(np.float32(code) if is_single else code).removesuffix(".0")


def _far_codes(values: Floats) -> list[float]:
    """The well-known codes that are repeated, and far outside the other values."""
    ends = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if _WELL_KNOWN.isdisjoint(ends) and np.inf not in map(abs, ends):
        return []
    values = values[np.isfinite(values)]
    is_known = np.isin(values, list(_WELL_KNOWN))
    others = values[~is_known]
    if not len(others):
        return []
    low, usual_low, usual_high, high = np.quantile(others, [0, 0.05, 0.95, 1])

    def is_far(code: float) -> bool:
        distance = max(low - code, code - high)
        if low == high:  # Two outcomes of one size are wins and losses.
            return bool(abs(low) < abs(code) / 10)
        is_only_negative = code <= -999 and low >= 0
        return bool(is_only_negative or distance > max(usual_high - usual_low, abs(code) / 4))

    codes, counts = np.unique(values[is_known], return_counts=True)
    return [code for code in codes[counts > 1].tolist() if is_far(code)]
