"""A CSV file as a Table. Arrow parses it; the slow Python reader only explains faults."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mifs.base.arrays import Integers
from mifs.base.errors import InputError
from mifs.base.limits import enforce, enforce_shape, past
from mifs.base.runtime import Runtime
from mifs.base.scratch import BLOCK_BYTES, scratch_file
from mifs.table.cells.columns import is_text
from mifs.table.cells.number_spellings import PLAIN_GAPS
from mifs.table.column_set import ColumnSet
from mifs.table.data_report import FileReport
from mifs.table.notation import DecimalMark, ReadOptions
from mifs.table.read.body import Unwrapped
from mifs.table.read.encoding import decoding_faults, find_encoding
from mifs.table.read.footer import Footer, find_footer
from mifs.table.read.layout import Layout, find_layout
from mifs.table.read.plain_numbers import as_integers, find_plain_columns
from mifs.table.read.records import Record, check_widths, read_records
from mifs.table.read.survey import Survey, survey_file
from mifs.table.table import Table

_BLOCK_BYTES_PER_COLUMN = 4096  # A block holds a few hundred rows, however wide they are.
_LONGEST_LINE = 64 << 20
_CUT_AS_BYTES = ("utf-8", "cp1252")  # In others, half a character may look like a separator.


def read_csv(
    file: Unwrapped, options: ReadOptions, runtime: Runtime, separator: str | None = None
) -> Table:
    """Plain numbers are parsed at once. All other cells stay text, as they were written."""
    survey = survey_file(file.path)
    encoding = file.head.encoding or options.encoding or find_encoding(survey.unusual_text)
    layout = find_layout(file.head, encoding, options, separator)
    enforce_shape(survey.lines - layout.lines_above_data, len(layout.names))
    enforce("max_cell_length", survey.long_line // (4 * len(layout.names)))  # 4 bytes a character
    check_widths(iter(layout.sample), len(layout.names), layout.written_separator)
    report = layout.report().model_copy(update={"wrappers": file.wrappers})
    if encoding in _CUT_AS_BYTES and not layout.alignment:
        return _read_cells(_TextFile(file.path, layout, survey, runtime), options, report)
    with scratch_file(_as_plain_text(file.path, layout)) as path:
        text = _TextFile(path, replace(layout, encoding="utf-8"), survey_file(path), runtime)
        return _read_cells(text, options, report)


def _as_plain_text(path: Path, layout: Layout) -> Iterator[bytes]:
    """UTF-8 with a separator, line for line."""
    with decoding_faults(layout.encoding), path.open(encoding=layout.encoding, newline="") as file:
        if layout.alignment:
            pieces = layout.alignment.with_tabs(iter(partial(file.readline, _LONGEST_LINE), ""))
        else:
            pieces = iter(partial(file.read, BLOCK_BYTES), "")
        yield from map(str.encode, pieces)


def _read_cells(text: "_TextFile", options: ReadOptions, report: FileReport) -> Table:
    layout, footer = text.layout, Footer()
    if layout.starts_with_dates:
        footer = find_footer(text.path, layout.encoding, layout.separator)
    if footer.size:
        text = replace(text, survey=text.survey.without_end(footer.size, footer.line_ends))

    # Any other separator may come with decimal commas, and so with points for thousands.
    decimal = options.decimal or layout.decimal or ("point" if layout.separator == "," else None)
    plain = find_plain_columns(text.path, layout, decimal)
    try:
        parsed = text.parse(plain.floats, decimal)
    except pa.ArrowInvalid:
        parsed = text.parse_as_text()  # A cell further down is spelled another way.

    columns = dict(zip(layout.names, parsed.table.columns, strict=True))
    columns |= {name: as_integers(columns[name]) for name in plain.maybe_codes}
    texts = [column for column in columns.values() if is_text(column)]
    has_long_rows = text.survey.has_quotes and any(_has_line_ends(column) for column in texts)
    if has_long_rows:
        text.check(strict=True)
    for column in texts:
        enforce("max_cell_length", pc.max(pc.utf8_length(column)).as_py() or 0)
    shown = {
        "decimal": options.decimal or layout.decimal,
        "footer_lines": parsed.footer_lines + footer.filled_lines,
    }
    return Table(
        ColumnSet(columns),
        parsed.table.num_rows,
        report.model_copy(update=shown),
        lines=text.lines_of_records() if has_long_rows else text.lines_of_rows(parsed),
        options=options,
        parsed_decimal=decimal if pa.float64() in parsed.table.schema.types else None,
        aliases=layout.aliases,
    )


def _has_line_ends(column: pa.ChunkedArray) -> bool:
    return any(pc.any(pc.match_substring(column, end)).as_py() for end in "\n\r")


class _Parsed(NamedTuple):
    table: pa.Table
    footer_lines: int
    passed_over: set[str]
    """The text of the lines that are neither rows nor empty."""


@dataclass(frozen=True)
class _TextFile:
    path: Path
    layout: Layout
    survey: Survey
    runtime: Runtime

    def parse(self, numeric: list[str], decimal: DecimalMark | None) -> _Parsed:
        names = self.layout.names
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()) | dict.fromkeys(numeric, pa.float64()),
            null_values=PLAIN_GAPS,
            decimal_point="," if decimal == "comma" else ".",
        )
        parts = self.runtime.map(
            "Reading the table",
            partial(self._parse_part, converting),
            self.survey.parts(self._block_bytes),
        )
        if any(part.footer_lines for part in parts[:-1]):
            self.check()
        footer_lines = sum(part.footer_lines for part in parts)
        passed_over = {line for part in parts for line in part.passed_over}
        return _Parsed(pa.concat_tables(part.table for part in parts), footer_lines, passed_over)

    @property
    def _block_bytes(self) -> int:
        return max(2 * BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(self.layout.names))

    def _parse_part(self, converting: pyarrow.csv.ConvertOptions, part: range) -> _Parsed:
        layout, odd_rows = self.layout, _OddRows(self.layout.separator)
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=2 * self._block_bytes,
            skip_rows=0 if part.start else layout.lines_above_data,
            column_names=layout.names,
            encoding=layout.encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=self.survey.has_quotes,
            invalid_row_handler=odd_rows.judge,
        )
        with decoding_faults(layout.encoding), pa.OSFile(str(self.path)) as file:
            stream = file.get_stream(part.start, len(part))
            table = pyarrow.csv.read_csv(stream, reading, parsing, converting)
        if odd_rows.notes and odd_rows.rows_above_notes - reading.skip_rows < table.num_rows:
            self.check()
        return _Parsed(table, odd_rows.notes, odd_rows.passed_over)

    def parse_as_text(self) -> _Parsed:
        try:
            return self.parse([], None)
        except pa.ArrowInvalid as error:
            self.check()
            if "straddl" in str(error):  # Arrow's word for a row that is longer than a block.
                raise past("max_cell_length") from None
            raise InputError(f"The file cannot be read as CSV: {str(error)[:200]!r}.") from None

    def check(self, strict: bool = False) -> None:
        check_widths(self._body(strict), len(self.layout.names), self.layout.written_separator)

    def lines_of_rows(self, parsed: _Parsed) -> range | Integers:
        """Each row's line, where no cell holds a line end. Most files need no second look."""
        above, rows = self.layout.lines_above_data, parsed.table.num_rows
        if above + rows + parsed.footer_lines == self.survey.last_filled_line:
            return range(above + 1, above + rows + 1)
        no_rows = {"", *parsed.passed_over}
        lines = enumerate(self._lines(), start=1)
        return _read_only(at for at, line in lines if line.rstrip("\r\n") not in no_rows)

    def lines_of_records(self) -> Integers:
        """Each row's first line, the slow way."""
        width = len(self.layout.names)
        return _read_only(record.line for record in self._body() if len(record.cells) == width)

    def _body(self, strict: bool = False) -> Iterator[Record]:
        return read_records(self._lines(), self.layout.separator, strict)

    def _lines(self) -> Iterator[str]:
        """Blank lines stand in for the title and the header, and keep the numbering."""
        layout = self.layout
        with decoding_faults(layout.encoding), pa.OSFile(str(self.path)) as whole:
            stream = whole.get_stream(0, self.survey.size)
            file = io.TextIOWrapper(stream, layout.encoding, newline="")
            for at, line in enumerate(iter(partial(file.readline, _LONGEST_LINE), "")):
                yield "\n" if at < layout.lines_above_data else line


def _read_only(lines: Iterator[int]) -> Integers:
    array = np.fromiter(lines, np.int64)
    array.flags.writeable = False
    return array


@dataclass
class _OddRows:
    """Judges rows of the wrong width: blank ones and notes are passed over."""

    separator: str
    blanks: int = 0
    notes: int = 0
    rows_above_notes: int = 0
    passed_over: set[str] = field(default_factory=set)

    def judge(self, row: pyarrow.csv.InvalidRow) -> str:
        record = Record(row.number, row.number, row.text.replace('"', "").split(self.separator))
        if not record.filled:
            self.blanks += 1
        elif record.is_note:
            self.rows_above_notes = self.rows_above_notes or row.number - 1 - self.blanks
            self.notes += 1
        else:
            return "error"
        self.passed_over.add(row.text)
        return "skip"
