"""A CSV file as a Table. Arrow parses it; the slow Python reader only explains faults."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mifs.errors import InputError
from mifs.limits import enforce, enforce_shape, past
from mifs.runtime import Progress
from mifs.table.body import BLOCK_BYTES, Unwrapped
from mifs.table.columns import Table, is_text
from mifs.table.layout import Layout, find_encoding, find_layout, not_text
from mifs.table.records import Record, check_widths, read_records
from mifs.table.roles import assign_roles
from mifs.table.schema import DecimalMark, FileReport, TableParameters
from mifs.table.spelling import MISSING_NUMBER, marks_that_fit

_BLOCK_BYTES_PER_COLUMN = 4096  # A block holds a few hundred rows, however wide they are.
_LONGEST_LINE = 64 << 20
_PLAIN_DIGITS = {"point": re.compile(r"[-+0-9eE. ]*"), "comma": re.compile(r"[-+0-9eE,]*")}
_MISSING = {*MISSING_NUMBER, *map(str.upper, MISSING_NUMBER), "NaN", "None", "Null", " ", "#DIV/0!"}


def read_csv(file: Unwrapped, parameters: TableParameters, progress: Progress) -> Table:
    survey = _survey(file.path)
    layout = find_layout(file.head, find_encoding(survey.unusual_text))
    enforce_shape(survey.lines - layout.lines_above_data, len(layout.names))
    text = _TextFile(file.path, layout, survey)
    check_widths(iter(layout.sample), len(layout.names), layout.separator)

    roles = assign_roles(layout.names, parameters)
    # Any other separator may come with decimal commas, and so with points for thousands.
    decimal = parameters.decimal or layout.decimal or ("point" if layout.separator == "," else None)
    keys = {layout.names[0], *roles.time, roles.symbol}
    numeric = [name for name in _plain_numbers(layout, decimal) if name not in keys]
    try:
        parsed = text.parse(numeric, decimal, progress)
    except pa.ArrowInvalid:
        # A cell further down is spelled another way.
        parsed = text.parse_as_text(progress)

    columns = dict(zip(layout.names, parsed.table.columns, strict=True))
    texts = [column for column in columns.values() if is_text(column)]
    if survey.has_quotes and any(_has_line_ends(column) for column in texts):
        text.check(strict=True)
    for column in texts:
        enforce("max_cell_length", pc.max(pc.utf8_length(column)).as_py() or 0)
    report = FileReport(
        format="csv",
        wrappers=file.wrappers,
        encoding=layout.encoding,
        separator=layout.separator,
        decimal=parameters.decimal or layout.decimal,
        header_line=layout.header_line,
        footer_lines=parsed.footer_lines,
    )
    return Table(columns, parsed.table.num_rows, report, text.locate)


class _Survey(NamedTuple):
    lines: int
    has_quotes: bool
    unusual_text: bytes
    """The first block that is not plain ASCII, which shows the encoding."""


def _survey(path: Path) -> _Survey:
    """One quick pass, so that a file with too many rows is refused before any is in memory."""
    lines, has_quotes, unusual_text = 0, False, b""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            line_end = ord("\n") if b"\n" in block else ord("\r")
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end))
            has_quotes = has_quotes or b'"' in block
            if not unusual_text and not block.isascii():
                unusual_text = block
    return _Survey(lines, has_quotes, unusual_text)


def _plain_numbers(layout: Layout, decimal: DecimalMark | None) -> Iterator[str]:
    """The columns whose first cells Arrow can read as numbers, which is the fast way."""
    if decimal is None:
        return
    rows = [record.cells for record in layout.sample if len(record.cells) == len(layout.names)]
    for name, *cells in zip(layout.names, *rows, strict=True):
        filled = [cell for cell in cells if cell not in _MISSING]
        if _PLAIN_DIGITS[decimal].fullmatch("".join(filled)) and all(
            map(marks_that_fit, filled[:1])
        ):
            yield name


def _has_line_ends(column: pa.ChunkedArray) -> bool:
    return any(pc.any(pc.match_substring(column, end)).as_py() for end in "\n\r")


class _Parsed(NamedTuple):
    table: pa.Table
    footer_lines: int


@dataclass(frozen=True)
class _TextFile:
    path: Path
    layout: Layout
    survey: _Survey

    def parse(self, numeric: list[str], decimal: DecimalMark | None, progress: Progress) -> _Parsed:
        layout = self.layout
        odd_rows = _OddRows(layout.separator)
        types = dict.fromkeys(layout.names, pa.string()) | dict.fromkeys(numeric, pa.float64())
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=max(BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(layout.names)),
            skip_rows=layout.lines_above_data,
            column_names=layout.names,
            encoding=layout.encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=self.survey.has_quotes,
            invalid_row_handler=odd_rows.judge,
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=_MISSING,
            decimal_point="," if decimal == "comma" else ".",
        )
        batches, rows = [], 0
        with (
            _decoding_faults(),
            pa.OSFile(str(self.path)) as file,
            pyarrow.csv.open_csv(file, reading, parsing, converting) as reader,
        ):
            for batch in reader:
                batches.append(batch)
                rows += batch.num_rows
                progress("Reading the table", min(rows / max(self.survey.lines, 1), 1))
            table = pa.Table.from_batches(batches, reader.schema)
        if odd_rows.notes and odd_rows.rows_above_notes - layout.lines_above_data < rows:
            self.check()
        return _Parsed(table, odd_rows.notes)

    def parse_as_text(self, progress: Progress) -> _Parsed:
        try:
            return self.parse([], None, progress)
        except pa.ArrowInvalid as error:
            self.check()
            if "straddl" in str(error):  # Arrow's word for a row that is longer than a block.
                raise past("max_cell_length") from None
            raise InputError(f"The file cannot be read as CSV: {str(error)[:200]!r}.") from None

    def check(self, strict: bool = False) -> None:
        check_widths(self._body(strict), len(self.layout.names), self.layout.separator)

    def locate(self, row: int) -> str:
        rows = (record for record in self._body() if len(record.cells) == len(self.layout.names))
        return next((f"line {record.line}" for record in islice(rows, row, None)), f"row {row + 1}")

    def _body(self, strict: bool = False) -> Iterator[Record]:
        layout = self.layout
        with _decoding_faults(), self.path.open(encoding=layout.encoding, newline="") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), "")
            # Blank lines stand in for the title and the header, and keep the numbering.
            below = (
                "\n" if at < layout.lines_above_data else line for at, line in enumerate(lines)
            )
            yield from read_records(below, layout.separator, strict)


@dataclass
class _OddRows:
    """Judges rows of the wrong width: blank ones and notes are passed over."""

    separator: str
    blanks: int = 0
    notes: int = 0
    rows_above_notes: int = 0

    def judge(self, row: pyarrow.csv.InvalidRow) -> str:
        record = Record(row.number, row.number, row.text.replace('"', "").split(self.separator))
        if not record.filled:
            self.blanks += 1
        elif record.is_note:
            self.rows_above_notes = self.rows_above_notes or row.number - 1 - self.blanks
            self.notes += 1
        else:
            return "error"
        return "skip"


@contextmanager
def _decoding_faults() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise not_text() from None
