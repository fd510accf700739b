"""How a text file lays out its table: separator, header and decimal mark."""

import codecs
import io
from dataclasses import dataclass
from itertools import islice

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce
from mifs.table.cells.number_spellings import is_value, prevailing_mark
from mifs.table.data_report import FileReport
from mifs.table.notation import DecimalMark, ReadOptions
from mifs.table.read.aligned import Alignment, find_alignment
from mifs.table.read.body import Head
from mifs.table.read.encoding import decoding_faults, not_text
from mifs.table.read.footer import footer_start
from mifs.table.read.header_names import name_by_header
from mifs.table.read.header_rows import find_header, header_on
from mifs.table.read.pattern import RowPattern
from mifs.table.read.records import Record, read_records

_SEPARATORS = ("\t", ";", "|", ",")  # A tie goes to the one that is least likely inside a cell.
_SAMPLE_RECORDS = 200
_SAMPLE_LENGTH = 50_000
_FEWEST_RECORDS = 24
_SAMPLE_CELLS = 300


@dataclass(frozen=True)
class Layout:
    """All that is needed to cut a text file into named cells."""

    encoding: str
    separator: str
    alignment: Alignment | None
    """For text with spaces between its cells, which must first be given tabs."""
    names: list[str]
    aliases: dict[str, str]
    header_line: int | None
    lines_above_data: int
    starts_with_dates: bool
    sample: list[Record]
    """The first records below the header."""
    is_all_in_sample: bool
    decimal: DecimalMark | None

    @property
    def written_separator(self) -> str:
        return " " if self.alignment else self.separator

    def report(self) -> FileReport:
        """As far as the first lines show it."""
        return FileReport(
            format="csv",
            encoding=self.encoding,
            separator=self.written_separator,
            decimal=self.decimal,
            header_line=self.header_line,
            first_row_line=self.sample[0].line,
        )


def find_layout(
    head: Head, encoding: str, options: ReadOptions, separator: str | None = None
) -> Layout:
    """Judged by the first lines alone."""
    given = options.header_lines
    with decoding_faults(encoding):
        if options.encoding:  # One that was found is known to fit.
            codecs.getincrementaldecoder(encoding)().decode(head.content)
        lines, is_all = _first_lines(head, encoding, skipped=given.start - 1 if given else 0)
    if any("\0" in line for line in lines):
        raise not_text(encoding)
    if not given and not any(map(str.strip, lines)):
        raise InputError("The table is empty. Send a CSV file with a header and rows.")

    alignment = None if separator else find_alignment(lines)
    if alignment:
        lines, separator = list(alignment.with_tabs(lines)), "\t"
    separator = separator or _find_separator(lines)
    records = [record for record in read_records(lines, separator) if record.filled]
    enforce("max_columns", max((len(record.cells) for record in records[:1]), default=0))
    if not is_all and len(records) > 2:
        records.pop()  # It may be cut short.
    _require_rows(records, given)

    pattern = RowPattern.of(records)
    header = find_header(records, pattern) if given is None else header_on(given, records, pattern)
    if pattern.dates == 0:
        end = footer_start(lines, separator)
        header = header._replace(body=[r for r in header.body if r.line <= end] or header.body)
    names, aliases = name_by_header(header, pattern)
    if len(names) < 2:
        raise InputError(
            f"The table has one column, {quote(names[0])}. Put commas, semicolons, tabs, pipes or "
            "spaces between the cells."
        )
    above = [record for record in records if record.line < header.body[0].line]
    cells = (cell for row in header.body for cell in row.cells[1:] if "." in cell or "," in cell)
    return Layout(
        encoding=encoding,
        separator=separator,
        alignment=alignment,
        names=names,
        aliases=aliases,
        header_line=header.levels[0].line if header.levels else None,
        lines_above_data=above[-1].last_line if header.levels else header.body[0].line - 1,
        starts_with_dates=pattern.dates == 0,
        sample=header.body,
        is_all_in_sample=is_all,
        decimal=prevailing_mark(islice(cells, _SAMPLE_CELLS)),
    )


def _first_lines(head: Head, encoding: str, skipped: int) -> tuple[list[str], bool]:
    """Enough lines to show the layout, and whether they are all. Skipped ones come out empty."""
    text = io.TextIOWrapper(io.BytesIO(head.content), encoding, errors="replace", newline="")
    lines = ["\n" for _ in islice(text, skipped)]
    length = filled = 0
    for line in text:
        lines.append(line if lines else line.removeprefix("\ufeff"))
        length, filled = length + len(line), filled + (not line.isspace())
        if filled >= _SAMPLE_RECORDS or (length > _SAMPLE_LENGTH and filled >= _FEWEST_RECORDS):
            return lines, False
    return lines, head.is_whole


def _require_rows(records: list[Record], header: range | None) -> None:
    if len(records) > 1:
        return
    enforce("max_cell_length", max((len(c) for r in records for c in r.cells), default=0))
    if header:
        raise InputError(
            f"`header` names line {header[-1]}, but no rows lie below it. Lines count from 1."
        )
    raise InputError(
        "The table has no rows below its header. If curl sent it, use --data-binary: "
        "-d strips the line ends."
    )


def _find_separator(lines: list[str]) -> str:
    found = [separator for separator in _SEPARATORS if any(separator in line for line in lines)]
    if len(found) == 1:
        return found[0]
    return max(_SEPARATORS, key=lambda separator: _evidence(lines, separator))


def _evidence(lines: list[str], separator: str) -> tuple[int, int]:
    """How many values the separator sets free at the starts of lines, and how many it splits.

    Decimal commas split the lines too, but into pieces like "5;9", which are no values.
    """
    starts = (line[:300] for line in lines if separator in line)
    records = (record for start in starts for record in read_records([start], separator))
    split = [record.cells for record in records if len(record.cells) > 1]
    return sum(is_value(cell) for cells in split for cell in cells[:3] if cell), len(split)
