"""How a text file lays out its table: encoding, separator, header and decimal mark."""

import io
import re
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_low, mode

from charset_normalizer import from_bytes

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce
from mifs.base.scratch import BLOCK_BYTES
from mifs.base.spreadsheet_guard import GUARD
from mifs.table.cells.number_spellings import is_value, prevailing_mark
from mifs.table.notation import DecimalMark
from mifs.table.read.body import Head
from mifs.table.read.names import name_columns
from mifs.table.read.records import Record, read_records

_SEPARATORS = ("\t", ";", "|", ",")  # A tie goes to the one that is least likely inside a cell.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_GUARD = re.compile(GUARD)
_SAMPLE_RECORDS = 200
_SAMPLE_LENGTH = 50_000
_FEWEST_RECORDS = 24
_SAMPLE_CELLS = 300


@dataclass(frozen=True)
class Layout:
    """All that is needed to cut a text file into named cells."""

    encoding: str
    separator: str
    names: list[str]
    header_line: int
    lines_above_data: int
    sample: list[Record]
    """The first records below the header."""
    is_all_in_sample: bool
    decimal: DecimalMark | None


def find_encoding(sample: bytes) -> str:
    """UTF-16, UTF-8 or Windows-1252, by its name in Python."""
    if len(sample) >= BLOCK_BYTES:  # It may end inside a character.
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2] or sample
    # The first that decodes, and not its best: its measure of mess is made for prose.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise not_text()
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def not_text() -> InputError:
    return InputError(
        "The file is not text in UTF-8, UTF-16 or Windows-1252, nor Parquet. Save it as UTF-8 CSV."
    )


def find_layout(head: Head, encoding: str) -> Layout:
    """Judged by the first lines alone."""
    lines, is_all = _first_lines(head, encoding)
    if any("\0" in line for line in lines):
        raise not_text()
    if not any(map(str.strip, lines)):
        raise InputError("The table is empty. Send a CSV file with a header and rows.")

    separator = max(_SEPARATORS, key=lambda separator: _evidence(lines, separator))
    records = _filled_records(lines, separator)
    enforce("max_columns", max((len(record.cells) for record in records[:1]), default=0))
    if not is_all and len(records) > 2:
        records.pop()  # It may be cut short.
    if len(records) < 2:
        enforce("max_cell_length", max((len(c) for r in records for c in r.cells), default=0))
        raise InputError(
            "The table has no rows below its header. If curl sent it, use --data-binary: "
            "-d strips the line ends."
        )

    header, body = _split_header(records)
    names = _names(header, body)
    if len(names) < 2:
        raise InputError(
            f"The table has one column, {quote(names[0])}. Put commas, semicolons, tabs or pipes "
            "between the cells."
        )
    cells = (cell for record in body for cell in record.cells[1:] if "." in cell or "," in cell)
    decimal = prevailing_mark(islice(cells, _SAMPLE_CELLS))
    return Layout(
        encoding, separator, names, header[0].line, header[-1].last_line, body, is_all, decimal
    )


def _first_lines(head: Head, encoding: str) -> tuple[list[str], bool]:
    """Enough lines to show the layout, and whether they are all that there are."""
    text = io.TextIOWrapper(io.BytesIO(head.content), encoding, errors="replace", newline="")
    lines: list[str] = []
    length = filled = 0
    for line in text:
        lines.append(line if lines else line.removeprefix("\ufeff"))
        length, filled = length + len(line), filled + (not line.isspace())
        if filled >= _SAMPLE_RECORDS or (length > _SAMPLE_LENGTH and filled >= _FEWEST_RECORDS):
            return lines, False
    return lines, head.is_whole


def _filled_records(lines: list[str], separator: str) -> list[Record]:
    return [record for record in read_records(lines, separator) if record.filled]


def _evidence(lines: list[str], separator: str) -> tuple[int, int]:
    """How many values the separator sets free at the starts of lines, and how many it splits.

    Decimal commas split the lines too, but into pieces like "5;9", which are no values.
    """
    starts = (line[:300] for line in lines if separator in line)
    records = (record for start in starts for record in read_records([start], separator))
    split = [record.cells for record in records if len(record.cells) > 1]
    return sum(is_value(cell) for cells in split for cell in cells[:3] if cell), len(split)


def _split_header(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """The header is the fullest record above the data. What stands above it is a title."""
    width = mode(len(record.cells) for record in reversed(records))
    filled = [len(record.filled) for record in records]
    usual = median_low(filled)
    first_data = next(
        (i for i, record in enumerate(records) if filled[i] >= usual and record.has_values),
        len(records),
    )
    in_words = [
        i
        for i, record in enumerate(records[:first_data])
        if filled[i] > usual / 2 and not _mostly_values(record)
    ]
    # With none in words, the names are themselves numbers or dates.
    at = max(in_words, key=lambda i: _fitness(records[i], width), default=first_data)
    at = min(at, len(records) - 2)
    end = at + (3 if _is_stacked_header(records[at : at + 4]) else 1)
    return records[at:end], records[end:]


def _fitness(record: Record, width: int) -> tuple[bool, bool, int]:
    is_comment = record.cells[0].startswith("# ")
    return not is_comment, len(record.cells) == width, len(record.filled)


def _mostly_values(record: Record) -> bool:
    cells = record.filled[:20]
    return sum(map(is_value, cells)) > len(cells) / 2


def _is_stacked_header(records: list[Record]) -> bool:
    """pandas, and so yfinance, writes two rows of names, then the index's name on its own."""
    if len(records) < 4 or len({len(record.cells) for record in records[:3]}) > 1:
        return False
    _, second, index, _ = records
    only_first = index.filled == index.cells[:1]
    return only_first and not index.has_values and not is_value(second.cells[0])


def _names(header: list[Record], body: list[Record]) -> list[str]:
    rows = [[_GUARD.sub(r"\1", cell) for cell in record.cells] for record in header]
    if len(rows) == 3:
        return name_columns([[rows[2][0], *name_columns([row[1:] for row in rows[:2]])]])
    (names,) = rows
    # The header, the rows or both may end with a separator.
    width = mode(len(record.cells) for record in body)
    surplus = chain(names[width:], *(record.cells[len(names) :] for record in body))
    if not any(map(str.strip, surplus)):
        names = (names + [""] * width)[:width]
    elif [record.cells[0] for record in body[:3]] == ["1", "2", "3"] and width == len(names) + 1:
        names = ["", *names]  # R gives its row numbers no cell in the header.
    return name_columns([names])
