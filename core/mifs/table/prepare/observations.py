"""From a table to its usable rows, in order, with their features as numbers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from mifs.base.arrays import Flags, Floats
from mifs.base.errors import InputError, listing, quote
from mifs.base.runtime import Runtime
from mifs.table.bounds import FEWEST_ROWS, MOST_GROUPS
from mifs.table.cells.categories import read_categories
from mifs.table.cells.columns import is_text
from mifs.table.cells.numbers import NumberReader, to_floats
from mifs.table.data_report import DataReport, DropReason, SkipReason
from mifs.table.faults import too_few_rows
from mifs.table.parameters import TableParameters
from mifs.table.prepare.content import settle_roles
from mifs.table.prepare.target import read_target_column
from mifs.table.prepare.timeline import Timeline, order_rows
from mifs.table.prepare.usable import usable_rows
from mifs.table.roles import Roles
from mifs.table.table import Table


@dataclass(frozen=True)
class Observations:
    """A table's usable rows and features, and an account of what was left out."""

    roles: Roles
    timeline: Timeline
    columns: dict[str, pa.ChunkedArray]
    """The features, by name. They stay as they were read until each is needed."""
    categories: dict[str, list[str]]
    """For each column of text, the names that its numbers stand for."""
    table: Table
    rows_dropped: dict[DropReason, int]
    columns_skipped: dict[SkipReason, list[str]]

    def feature(self, name: str) -> Floats:
        """In the timeline's order. Categories are numbered, and gaps are NaN."""
        values, rows = to_floats(self.columns[name]), self.timeline.rows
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
        columns = {name: column for name, column in self.columns.items() if name not in reasons}
        if not columns.keys() - {self.roles.target}:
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
            symbols=self.timeline.symbol_count,
            first_date=self.timeline.show_time(0),
            last_date=self.timeline.show_time(-1),
            date_format=", ".join(part.spelling for part in self.timeline.times) or None,
            file=self.table.file,
        )


def prepare_observations(
    table: Table, parameters: TableParameters, runtime: Runtime
) -> Observations:
    """Where there is a target, its column is among the features, as it was written."""
    roles, skipped = settle_roles(table, parameters)
    numbers = NumberReader(table)
    target, columns, categories = None, {}, {}
    if roles.target:
        target, classes = read_target_column(table, roles.target, roles, numbers)
        columns[roles.target] = pa.chunked_array([target])
        categories = {roles.target: classes} if classes else {}
    rows, dropped = usable_rows(table, roles, target)
    timeline = order_rows(table, roles, rows, parameters.date_format)
    names = [name for name in roles.features if name not in skipped]
    features, levels = _read_features(names, set(roles.categorical), numbers, runtime)
    observed = Observations(
        roles, timeline, columns | features, categories | levels, table, dropped, {}
    ).skip(skipped)
    return observed.drop(_repeated_rows(observed), "duplicate")


def _read_features(
    names: list[str], categorical: set[str], numbers: NumberReader, runtime: Runtime
) -> tuple[dict[str, pa.ChunkedArray], dict[str, list[str]]]:
    def read(name: str) -> pa.ChunkedArray | None:
        return None if name in categorical else numbers.read(name)

    columns = {name: numbers.table.columns[name] for name in names}
    texts = [name for name in names if name in categorical or is_text(columns[name])]
    categories = {}
    for name, column in zip(texts, runtime.map("Reading text", read, texts), strict=True):
        if column is None:
            values, categories[name] = read_categories(columns[name])
            column = pa.chunked_array([values])
        columns[name] = column
    return columns, categories


def _repeated_rows(observed: Observations) -> Flags:
    """The rows that repeat the one before. Two that differ for one time and symbol are an error."""
    timeline, table = observed.timeline, observed.table
    repeats = np.append(False, (np.diff(timeline.dates) == 0) & (np.diff(timeline.symbols) == 0))
    if not repeats.any():
        return repeats
    for name in observed.columns:
        values = observed.feature(name)
        before = np.roll(values, 1)
        differs = repeats & (values != before) & ~(np.isnan(values) & np.isnan(before))
        if differs.any():
            place = int(np.argmax(differs))
            first, second = (table.locate(int(row)) for row in timeline.rows[place - 1 : place + 1])
            mend = "Keep one of them."
            if not observed.roles.symbol:
                mend += " If they are different symbols, set `symbol_column`."
            raise InputError(
                f"{first.capitalize()} and {second} differ, but have the same time"
                f"{' and symbol' if observed.roles.symbol else ''} ({timeline.show_time(place)}). "
                f"{mend} If the time is in other columns, or in none, set `time_column`."
            )
    return repeats
