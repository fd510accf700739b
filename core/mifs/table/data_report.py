"""The account, in every result, of how the table was read and what was left out."""

from typing import Literal

from pydantic import Field

from mifs.base.documents import Document
from mifs.base.errors import listing, quote
from mifs.base.wording import Interface, spell
from mifs.table.notation import DecimalMark, Format

DropReason = Literal[
    "empty",
    "no_date",
    "no_symbol",
    "no_target_value",
    "duplicate",
    "out_of_market",
    "no_future_value",
    "spans_gap",
    "zero_target",
    "alone_on_date",
    "no_exposure",
    "no_peers",
    "holdout",
    "holdout_gap",
]
SkipReason = Literal[
    "excluded",
    "neutralized",
    "row_numbers",
    "dates",
    "empty",
    "constant",
    "constant_within_date",
    "too_many_levels",
    "unordered_categories",
    "nav",
]
SharedTimes = Literal["file_order", "cross_sections"]
_SHARED_TIME_NOTES = {
    "file_order": "Rows that share a time were taken one after another, as ticks or trades.",
    "cross_sections": "No symbol is followed through time: each date's rows are a cross-section.",
}
_DROP_NOTES: dict[DropReason, str] = {
    "out_of_market": "Rows left out as out of the market: {:,}. `idle_rows=keep` keeps them.",
    "spans_gap": "Rows left out because their target spans a long gap in the dates: {:,}.",
    "no_exposure": "Rows left out for a gap in a column of `neutralize`: {:,}.",
    "no_peers": "Rows left out since `neutralize` fits them exactly, as in a sector of one: {:,}.",
}


class FileReport(Document):
    """How the file was written. What does not apply to its format is null."""

    format: Format
    wrappers: list[Literal["gzip", "json"]] = Field([])
    """What was taken off the table, outermost first."""
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_line: int | None = None
    """The header's first line. Null if there is none, and the columns are named by position."""
    first_row_line: int | None = None
    """Where the rows begin. The lines above are the header, titles, units or codes."""
    footer_lines: int | None = None
    """Lines of notes or totals below the table, which were passed over."""

    @property
    def was_text(self) -> bool:
        """Whether the cells were parsed from text, and had no types of their own."""
        return self.format in ("csv", "workbook")

    def notes(self) -> list[str]:
        """What may explain names that are not as expected, and how to change it."""
        notes = [f"Read the sheet {quote(self.sheet)}."] if self.sheet else []
        if self.encoding not in (None, "utf-8"):
            notes.append(f"The text was read as {self.encoding}; `encoding` names another.")
        if self.first_row_line and not self.header_line:
            notes.append(
                f"Line {self.first_row_line} was taken for a row, and the columns are named by "
                f"position; `header={self.first_row_line}` makes it the header."
            )
        elif self.first_row_line and self.header_line and self.first_row_line > 2:
            notes.append(
                f"The header starts on line {self.header_line} and the rows on line "
                f"{self.first_row_line}; `header` names other lines."
            )
        return notes


class ColumnCodes(Document):
    """The codes that were read as missing values in one column."""

    column: str
    codes: list[str]


class DataReport(Document):
    """Which rows and columns a run used, and why it left the others out."""

    rows_read: int
    rows_used: int
    rows_dropped: dict[DropReason, int]
    """The number of rows left out, by reason."""
    columns_skipped: dict[SkipReason, list[str]]
    """The columns that were not candidates, by reason."""
    text_columns: list[str]
    """The candidates that were read as categories."""
    target: str | None
    """The target, in words. Null for a model that needs none."""
    missing_codes: list[ColumnCodes]
    """The columns in which codes such as -99.99 were read as missing values."""
    symbols: int
    """1 for a table without symbols, or with symbols that only name its rows."""
    shared_times: SharedTimes | None
    """What was made of rows that share a time and have no symbol. Null if there are none."""
    first_date: str | None
    last_date: str | None
    date_format: str | None
    """How the dates were read."""
    file: FileReport

    def notes(self, interface: Interface = "python") -> list[str]:
        """The same in a few sentences."""
        order = f"from {self.first_date} to {self.last_date}"
        if not self.first_date:
            order = "in the order of the file, since no dates were found"
        symbols = f" of {self.symbols:,} symbols" if self.symbols > 1 else ""
        skipped = {why: names for why, names in self.columns_skipped.items() if why != "excluded"}
        return [
            *([f"Target: {self.target}."] if self.target else []),
            f"Used {self.rows_used:,} of {self.rows_read:,} rows{symbols}, {order}.",
            *(note for how, note in _SHARED_TIME_NOTES.items() if how == self.shared_times),
            *self._notes_on_codes(interface),
            *(spell(note, interface) for note in self.file.notes()),
            *(
                spell(note.format(self.rows_dropped[why]), interface)
                for why, note in _DROP_NOTES.items()
                if why in self.rows_dropped
            ),
            *(
                f"Skipped ({why.replace('_', ' ')}): {listing(names, 5)}."
                for why, names in skipped.items()
            ),
            *(
                [f"Read as categories: {listing(self.text_columns, 5)}."]
                if self.text_columns
                else []
            ),
        ]

    def _notes_on_codes(self, interface: Interface) -> list[str]:
        codes = sorted({code for found in self.missing_codes for code in found.codes})
        where = (
            f"{listing(codes, 5)} in {listing([found.column for found in self.missing_codes], 5)}"
        )
        note = f"Read as missing: {where}. With `missing=none`, no code is."
        return [spell(note, interface)] if codes else []
