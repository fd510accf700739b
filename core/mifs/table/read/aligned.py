"""Text whose cells have only spaces between them. It is read with tabs in their place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import mode

from mifs.table.cells.number_spellings import is_value, marks_that_fit

# A time of day stays with its date, and so does its name.
_WORD = re.compile(r'"[^"]*"|date time\b|\S+(?: \d\d?:\d\d\S*(?: [ap]m\b)?)?', re.IGNORECASE)
_PHRASE = re.compile(r"\S+(?: \S+)*")
_LINES_JUDGED = 20


@dataclass(frozen=True)
class Alignment:
    """How to cut each line. A row with a blank cell comes out short, and is refused later."""

    width: int
    has_phrases: bool
    """Whether it takes two spaces to part cells, so that a cell may hold one."""
    first_cell_end: int
    first_row: int
    """The number of lines above the first row."""
    titles: frozenset[int]

    def with_tabs(self, lines: Iterable[str]) -> Iterator[str]:
        for at, line in enumerate(lines):
            if at >= self.first_row:
                yield "\t".join(self._cells(line)) + "\n"
            else:
                yield "\t".join([line.strip()] if at in self.titles else self._names(line)) + "\n"

    def _cells(self, line: str) -> list[str]:
        if not self.has_phrases:
            return _words(line)
        cells = _PHRASE.findall(line)
        if len(cells) >= self.width:
            return cells
        # A long number may leave only one space before it.
        return [part for c in cells for part in (c.split() if _are_numbers(c.split()) else [c])]

    def _names(self, line: str) -> list[str]:
        """Names may be spaced more tightly than the rows, and the index may have none."""
        front = [""] if line[: self.first_cell_end].isspace() and line.strip() else []
        cuts = [self._cells(line), _words(line), line.split(), _PHRASE.findall(line)]
        return front + next((cut for cut in cuts if len(front + cut) == self.width), cuts[0])


def find_alignment(lines: list[str]) -> Alignment | None:
    """None unless most of the later lines are cells with spaces, and nothing else, between them."""
    filled = [line for line in lines if line.strip()]
    judged = filled[len(filled) // 2 :][:_LINES_JUDGED]
    rows = [line for line in judged if _is_spaced_row(line)]
    if 2 * len(rows) <= len(judged):
        return None
    phrases = [_PHRASE.findall(line) for line in rows]
    width = mode(map(len, phrases))
    has_phrases = (
        width > 1
        and all(len(cells) == width for cells in phrases)
        and not any(_are_numbers(cell.split()) for cells in phrases for cell in cells)
    )
    cut = _PHRASE.findall if has_phrases else _words
    width = mode(len(cut(line)) for line in rows)
    model = next(line for line in rows if len(cut(line)) == width)
    first_row = next(at for at, line in enumerate(lines) if _is_like(cut(line), cut(model)))
    is_padded = "  " in model.strip()
    above = [at for at in range(first_row) if lines[at].strip()][:-1]
    titles = frozenset(
        at
        for at in above
        if "  " not in lines[at].strip() and (is_padded or len(cut(lines[at])) != width)
    )
    first_cell = cut(lines[first_row])[0]
    first_cell_end = lines[first_row].index(first_cell) + len(first_cell)
    return Alignment(width, has_phrases, first_cell_end, first_row, titles)


def _words(line: str) -> list[str]:
    is_plain = ":" not in line and '"' not in line and "ime" not in line and "IME" not in line
    return line.split() if is_plain else _WORD.findall(line)


def _is_spaced_row(line: str) -> bool:
    if " " not in line or any(separator in line for separator in "\t;|"):
        return False
    words = _words(line[:1000])
    with_commas = [word for word in words if "," in word]
    if any(word.strip(",") != word or not marks_that_fit(word) for word in with_commas):
        return False
    may_be_csv = len(with_commas) == 1 and "  " not in line  # Such as "Jan 2020,100".
    return len(words) > 1 and not may_be_csv and any(map(is_value, words))


def _are_numbers(words: list[str]) -> bool:
    return len(words) > 1 and all(map(marks_that_fit, words))


def _is_like(cells: list[str], model: list[str]) -> bool:
    def values(row: list[str]) -> list[bool]:
        return [is_value(cell.strip('"')) for cell in row[:20]]

    return len(cells) == len(model) and values(cells) == values(model)
