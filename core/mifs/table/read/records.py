"""The records of a text file with their line numbers. Slow: for a file's head, and for errors."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from mifs.base.errors import InputError
from mifs.base.limits import past
from mifs.table.cells.number_spellings import is_value
from mifs.table.faults import second_table


@dataclass(frozen=True)
class Record:
    line: int
    last_line: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.filled))

    @property
    def is_mostly_values(self) -> bool:
        cells = self.filled[:20]
        return sum(map(is_value, cells)) > len(cells) / 2

    @property
    def is_note(self) -> bool:
        """Whether a filled record is prose, such as a title or a credit, and no row cut short."""
        first, *others = self.filled
        is_phrase = " " in first.strip() or ":" in first
        return not is_value(first) and (
            not others or (is_phrase and sum(map(is_value, others)) < 2)
        )


def read_records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Record]:
    """Every record but empty lines. With `strict`, a stray quote is an error."""
    reader = csv.reader(lines, delimiter=separator, strict=strict)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield Record(line, reader.line_num, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise past("max_cell_length") from None
        raise InputError(
            f"Line {line} has a quote that is not closed at the end of its cell. Close it, and "
            'write a quote inside a cell as "".'
        ) from None


def check_widths(body: Iterator[Record], width: int, separator: str) -> None:
    """Refuse the first record of another width, unless it is blank or in a footer of notes."""
    for at, record in enumerate(body):
        if len(record.cells) == width or not record.filled:
            continue
        if not record.is_note:
            raise _wrong_width(record, width, separator, is_first=at == 0)
        after = next(
            (later for later in body if later.filled and not _is_footer(later, width)), None
        )
        if after is None:
            return
        if not after.has_values and any(later.has_values for later in islice(body, 1)):
            raise second_table(f"line {record.line} (its header is line {after.line})")
        raise _wrong_width(record, width, separator)


def _is_footer(record: Record, width: int) -> bool:
    return record.is_note and len(record.cells) != width


def _wrong_width(record: Record, width: int, separator: str, is_first: bool = False) -> InputError:
    cells = "1 cell" if len(record.cells) == 1 else f"{len(record.cells)} cells"
    cause = f"Line {record.line} has {cells}, but the header has {width}."
    if is_first:
        cause += " If the wrong line was taken for the header, set `header`."
    if len(record.cells) > width and separator == ",":
        return InputError(
            f"{cause} If the comma is both the separator and the decimal or thousands mark, save "
            "the file with semicolons between the cells, or put such cells in quotes."
        )
    if separator == " ":
        return InputError(
            f"{cause} With spaces between the cells, write NaN in the empty ones, and quotes "
            "around those that hold a space."
        )
    return InputError(f"{cause} Give each row one cell for each column, empty if need be.")
