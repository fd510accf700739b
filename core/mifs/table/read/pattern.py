"""What the rows of a text table look like. It tells them from the lines above and below."""

import re
from dataclasses import dataclass
from statistics import mode
from typing import Literal, Self

from mifs.table.cells.number_spellings import (
    MISSING_NUMBER,
    NUMBER_WORDS,
    is_value,
    marks_that_fit,
)
from mifs.table.read.records import Record

Kind = Literal["gap", "word", "number", "date"]

_ROWS, _COLUMNS, _KEY_COLUMNS = 7, 30, 3
_PACKED_DATE = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?|1\d{9}(\d{3}){0,3}")


def kind_of(cell: str, place: int) -> Kind:
    """Digits alone pass for a date only in the first column."""
    word = cell.strip().lower()
    if word in MISSING_NUMBER:
        return "gap"
    if word in NUMBER_WORDS or marks_that_fit(word):
        return "date" if place == 0 and _PACKED_DATE.fullmatch(word) else "number"
    if not is_value(word):
        return "word"
    return "gap" if word.startswith("#") else "date"


def is_label(cell: str) -> bool:
    """Whether it is a word that cannot be a date, however badly spelled."""
    return kind_of(cell, 0) == "word" and not any(map(str.isdigit, cell))


@dataclass(frozen=True)
class RowPattern:
    """The usual width of the rows, and what each of the first columns mostly holds."""

    width: int
    rows: list[Record]
    """Some rows, from well below the top."""
    values: dict[int, Kind]
    """The columns of numbers or dates."""
    words: list[int]
    """The columns of words."""

    @classmethod
    def of(cls, records: list[Record]) -> Self:
        width = mode(len(record.cells) for record in reversed(records))
        lower = [record for record in records[len(records) // 2 :] if len(record.cells) == width]
        rows = lower[:: max(1, len(lower) // _ROWS)][:_ROWS]
        kinds: dict[int, Kind] = {}
        for place in range(min(width, _COLUMNS)):
            found = [kind_of(row.cells[place], place) for row in rows]
            if 2 * found.count("gap") < len(found):
                kinds[place] = mode(kind for kind in found if kind != "gap")
        values: dict[int, Kind] = {place: kind for place, kind in kinds.items() if kind != "word"}
        return cls(width, rows, values, [place for place in kinds if place not in values])

    @property
    def dates(self) -> int | None:
        """The place of the dates, if they are in one of the first columns."""
        return next((at for at in range(_KEY_COLUMNS) if self.values.get(at) == "date"), None)

    def fits(self, record: Record) -> bool:
        """Whether the record could be one more row."""
        if len(record.cells) != self.width or not self.values:
            return False
        kinds = self._kinds(record)
        if any(kind not in ("gap", self.values[place]) for place, kind in kinds.items()):
            return False
        if self.dates is not None:
            return kinds[self.dates] == "date"
        return 2 * list(kinds.values()).count("gap") <= len(kinds)

    def recurs(self, record: Record, place: int) -> bool:
        """Whether a row further down has the same cell in this column."""
        return any(row.cells[place] == record.cells[place] for row in self.rows)

    def words_over_values(self, record: Record) -> float:
        """The share of the columns of numbers and dates in which the record has a word."""
        return list(self._kinds(record).values()).count("word") / max(1, len(self.values))

    def could_name(self, record: Record) -> bool:
        """Whether the record has words where the rows have values. The index may lack a name."""
        kinds = [kind for place, kind in self._kinds(record).items() if place or kind != "gap"]
        words = kinds.count("word")
        is_wide_enough = len(record.cells) >= self.width - 1
        return is_wide_enough and 2 * words > len(kinds) and "date" not in kinds

    def _kinds(self, record: Record) -> dict[int, Kind]:
        cells = record.cells
        return {at: kind_of(cells[at], at) if at < len(cells) else "gap" for at in self.values}
