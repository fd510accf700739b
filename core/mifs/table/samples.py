"""From a table to what a model learns from: ordered rows with their features and target."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mifs.compiled import Flags, Floats
from mifs.errors import InputError
from mifs.runtime import Runtime
from mifs.table.columns import Table, is_text
from mifs.table.hints import check_dates_agree, find_hints, row_number_columns
from mifs.table.numbers import NumberReader, to_floats
from mifs.table.preflight import too_few_rows
from mifs.table.reader import Source, open_table
from mifs.table.roles import assign_roles
from mifs.table.schema import (
    FEWEST_ROWS,
    DataReport,
    DropReason,
    FileReport,
    Roles,
    SkipReason,
    TableParameters,
)
from mifs.table.target import describe_target, look_forward, read_categories, read_target_column
from mifs.table.timeline import Timeline, order_rows
from mifs.table.usable import usable_rows


@dataclass(frozen=True)
class Samples:
    roles: Roles
    timeline: Timeline
    target: Floats
    columns: dict[str, pa.ChunkedArray]
    """The features, by name. They stay as they were read until each is needed."""
    categories: dict[str, list[str]]
    """For each column of text, the names that its numbers stand for."""
    rows_read: int
    rows_dropped: dict[DropReason, int]
    columns_skipped: dict[SkipReason, list[str]]
    target_in_words: str
    file: FileReport

    def feature(self, name: str) -> Floats:
        """In the timeline's order. Categories are numbered, and gaps are NaN."""
        values, rows = to_floats(self.columns[name]), self.timeline.rows
        values = values[: len(rows)] if self.timeline.is_as_read else values[rows]
        values.flags.writeable = False  # It may be the caller's own memory.
        return values

    def drop(self, rows: Flags, reason: DropReason) -> "Samples":
        if not rows.any():
            return self
        dropped = self.rows_dropped | {reason: int(rows.sum())}
        if (usable := int((~rows).sum())) < FEWEST_ROWS:
            raise too_few_rows(usable, self.rows_read, dropped)
        timeline = self.timeline.take(~rows)
        return replace(self, timeline=timeline, target=self.target[~rows], rows_dropped=dropped)

    def skip(self, reasons: dict[str, SkipReason]) -> "Samples":
        skipped = {reason: list(names) for reason, names in self.columns_skipped.items()}
        for name, reason in reasons.items():
            skipped.setdefault(reason, []).append(name)
        columns = {name: column for name, column in self.columns.items() if name not in reasons}
        return replace(self, columns=columns, columns_skipped=skipped)

    def report(self) -> DataReport:
        return DataReport(
            rows_read=self.rows_read,
            rows_used=len(self.target),
            rows_dropped=self.rows_dropped,
            columns_skipped=self.columns_skipped,
            text_columns=[name for name in self.columns if name in self.categories],
            target=self.target_in_words,
            symbols=self.timeline.symbol_count,
            first_date=self.timeline.show_time(0),
            last_date=self.timeline.show_time(-1),
            date_format=", ".join(part.spelling for part in self.timeline.times) or None,
            file=self.file,
        )


def read_samples(source: Source, parameters: TableParameters, runtime: Runtime) -> Samples:
    with open_table(source, parameters, runtime) as table:
        row_numbers = row_number_columns(table)
        hints = find_hints(table, row_numbers)
        roles = assign_roles(list(table.columns), parameters, hints)
        check_dates_agree(table, roles)
        skipped: dict[str, SkipReason] = {
            **{name: "row_numbers" for name in row_numbers if name in roles.features},
            **{name: "dates" for name in hints.dates if name in roles.features},
            **dict.fromkeys(roles.excluded, "excluded"),
        }
        numbers = NumberReader(table, parameters.decimal)
        values, classes = read_target_column(table, roles, numbers)
        rows, dropped = usable_rows(table, roles, values)
        timeline = order_rows(table, roles, rows, parameters.date_format)
        names = [name for name in roles.features if name not in skipped]
        columns, categories = _read_features(table, names, numbers, runtime)
        samples = Samples(
            roles=roles,
            timeline=timeline,
            target=values[timeline.rows],
            columns=columns,
            categories=categories | ({roles.target: classes} if classes else {}),
            rows_read=table.rows,
            rows_dropped=dropped,
            columns_skipped={},
            target_in_words=describe_target(roles, parameters),
            file=table.file,
        ).skip(skipped)
        samples = samples.drop(_repeated_rows(samples, table), "duplicate")

    horizon, lag = parameters.span, parameters.lag
    target = look_forward(samples.target, samples.timeline, roles.target_kind, horizon, lag)
    return replace(samples, target=target).drop(np.isnan(target), "no_future_value")


def _read_features(
    table: Table, names: list[str], numbers: NumberReader, runtime: Runtime
) -> tuple[dict[str, pa.ChunkedArray], dict[str, list[str]]]:
    columns = {name: table.columns[name] for name in names}
    texts = [name for name in names if is_text(columns[name])]
    categories = {}
    for name, column in zip(texts, runtime.map("Reading text", numbers.read, texts), strict=True):
        if column is None:
            values, categories[name] = read_categories(columns[name])
            column = pa.chunked_array([values])
        columns[name] = column
    return columns, categories


def _repeated_rows(samples: Samples, table: Table) -> Flags:
    """The rows that repeat the one before. Two that differ for one time and symbol are an error."""
    timeline = samples.timeline
    repeats = np.append(False, (np.diff(timeline.dates) == 0) & (np.diff(timeline.symbols) == 0))
    if not repeats.any():
        return repeats
    for name in (samples.roles.target, *samples.columns):
        values = samples.feature(name) if name in samples.columns else samples.target
        before = np.roll(values, 1)
        differs = repeats & (values != before) & ~(np.isnan(values) & np.isnan(before))
        if differs.any():
            place = int(np.argmax(differs))
            first, second = (table.locate(int(row)) for row in timeline.rows[place - 1 : place + 1])
            mend = "Keep one of them."
            if not samples.roles.symbol:
                mend += " If they are different symbols, set symbolColumn."
            raise InputError(
                f"{first.capitalize()} and {second} differ, but have the same time"
                f"{' and symbol' if samples.roles.symbol else ''} ({timeline.show_time(place)}). "
                f"{mend} If the time is in other columns, or in none, set timeColumn."
            )
    return repeats
