"""A table's usable rows and features, and an account of the rest."""

from dataclasses import dataclass, replace
from typing import Self

from mifs.base.arrays import Flags, Floats
from mifs.base.errors import InputError, listing, quote
from mifs.table.bounds import FEWEST_ROWS, MOST_GROUPS
from mifs.table.cells.missing_codes import MissingCodes
from mifs.table.cells.numbers import to_floats
from mifs.table.column_set import ColumnSet
from mifs.table.data_report import DataReport, DropReason, SharedTimes, SkipReason
from mifs.table.faults import too_few_rows
from mifs.table.prepare.timeline import Timeline
from mifs.table.roles import Roles
from mifs.table.table import Table


@dataclass(frozen=True)
class Observations:
    """A table's usable rows and features, and an account of what was left out."""

    roles: Roles
    timeline: Timeline
    columns: ColumnSet
    """The features, by name. They stay as they were read until each is needed."""
    categories: dict[str, list[str]]
    """For each column of text, the names that its numbers stand for."""
    table: Table
    rows_dropped: dict[DropReason, int]
    columns_skipped: dict[SkipReason, list[str]]
    missing: MissingCodes
    shared_times: SharedTimes | None
    """What was made of rows that share a time and have no symbol of their own."""

    def feature(self, name: str) -> Floats:
        """In the timeline's order. Categories are numbered, and gaps are NaN."""
        column, rows = self.columns[name], self.timeline.rows
        is_text = name in self.categories
        values = to_floats(column) if is_text else self.missing.without_codes(name, column)
        values = values[: len(rows)] if self.timeline.is_as_read else values[rows]
        values.flags.writeable = False  # It may be the caller's own memory.
        return values

    def drop(self, rows: Flags, reason: DropReason) -> Self:
        """Without the flagged rows. It is an error if too few are left."""
        if not rows.any():
            return self
        dropped = self.rows_dropped | {reason: self.rows_dropped.get(reason, 0) + int(rows.sum())}
        if (usable := int((~rows).sum())) < FEWEST_ROWS:
            raise too_few_rows(usable, self.table.rows, dropped)
        return replace(self, timeline=self.timeline.take(~rows), rows_dropped=dropped)

    def skip(self, reasons: dict[str, SkipReason]) -> Self:
        """Without these features. It is an error if none is left, or one that is required goes."""
        skipped = {reason: list(names) for reason, names in self.columns_skipped.items()}
        for name, reason in reasons.items():
            if name in self.roles.required:
                raise InputError(
                    f"`include` names {quote(name)}, which is skipped as {reason}. Take it out."
                )
            skipped.setdefault(reason, []).append(name)
        columns = self.columns.only(name for name in self.columns if name not in reasons)
        if not columns.keys() - {self.roles.target, *self.roles.neutralized}:
            whys = "; ".join(f"{why}: {listing(names)}" for why, names in skipped.items())
            raise InputError(
                f"No column can be a feature ({whys}). Add columns of numbers that vary."
            )
        return replace(self, columns=columns, columns_skipped=skipped)

    def has_too_many_levels(self, levels: int) -> bool:
        """Whether a column of text with so many is more like names than like categories."""
        return levels > min(MOST_GROUPS, max(len(self.timeline.rows) // 2, 3))

    def report(self) -> DataReport:
        return DataReport(
            rows_read=self.table.rows,
            rows_used=len(self.timeline.rows),
            rows_dropped=self.rows_dropped,
            columns_skipped=self.columns_skipped,
            text_columns=[name for name in self.columns if name in self.categories],
            target=None,
            symbols=1 if self.shared_times else self.timeline.symbol_count,
            shared_times=self.shared_times,
            missing_codes=self.missing.met(),
            first_date=self.timeline.show_time(0),
            last_date=self.timeline.show_time(-1),
            date_format=", ".join(part.spelling for part in self.timeline.times) or None,
            file=self.table.file,
        )
