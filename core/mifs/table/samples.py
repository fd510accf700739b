"""From a table to what a model learns from: ordered rows with their features and target."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mifs.compiled import Flags, Floats, Integers
from mifs.errors import InputError
from mifs.runtime import Runtime
from mifs.table.columns import Table, Text, is_text, to_flags
from mifs.table.dates import kind_of_time
from mifs.table.names import is_unnamed
from mifs.table.numbers import NumberReader, to_floats
from mifs.table.preflight import too_few_rows
from mifs.table.reader import Source, open_table
from mifs.table.roles import Hints, Roles, assign_roles
from mifs.table.schema import (
    FEWEST_ROWS,
    DataReport,
    DropReason,
    FileReport,
    SkipReason,
    TableParameters,
)
from mifs.table.spelling import MISSING_NUMBER
from mifs.table.target import describe_target, look_forward, read_categories, read_target_column
from mifs.table.timeline import Timeline, order_rows


@dataclass(frozen=True)
class Samples:
    roles: Roles
    timeline: Timeline
    target: Floats
    columns: dict[str, pa.ChunkedArray]
    """The features, by name. They stay as they were read until each is needed."""
    categorical: set[str]
    rows_read: int
    rows_dropped: dict[DropReason, int]
    columns_skipped: dict[SkipReason, list[str]]
    target_in_words: str
    file: FileReport

    def feature(self, name: str) -> Floats:
        """A new array in the timeline's order. Categories are numbered, and gaps are NaN."""
        return to_floats(self.columns[name])[self.timeline.rows]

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
            text_columns=[name for name in self.columns if name in self.categorical],
            target=self.target_in_words,
            symbols=self.timeline.symbol_count,
            first_date=self.timeline.show_time(0),
            last_date=self.timeline.show_time(-1),
            date_format=", ".join(part.spelling for part in self.timeline.times) or None,
            file=self.file,
        )


def read_samples(source: Source, parameters: TableParameters, runtime: Runtime) -> Samples:
    with open_table(source, parameters, runtime.progress) as table:
        row_numbers = _row_numbers(table)
        hints = _hints(table, row_numbers)
        roles = assign_roles(list(table.columns), parameters, hints)
        skipped: dict[str, SkipReason] = {
            **{name: "row_numbers" for name in row_numbers if name in roles.features},
            **{name: "dates" for name in hints.dates if name in roles.features},
            **dict.fromkeys(roles.excluded, "excluded"),
        }
        numbers = NumberReader(table, parameters.decimal)
        values = read_target_column(table, roles, numbers)
        rows, dropped = _usable_rows(table, roles, values)
        timeline = order_rows(table, roles, rows, parameters.date_format)
        names = [name for name in roles.features if name not in skipped]
        columns, categorical = _read_features(table, names, numbers, runtime)
        samples = Samples(
            roles=roles,
            timeline=timeline,
            target=values[timeline.rows],
            columns=columns,
            categorical=categorical,
            rows_read=table.rows,
            rows_dropped=dropped,
            columns_skipped={},
            target_in_words=describe_target(roles, parameters),
            file=table.file,
        ).skip(skipped)
        samples = samples.drop(_repeated_rows(samples, table), "duplicate")

    horizon, lag = parameters.horizon, parameters.lag
    target = look_forward(samples.target, samples.timeline, roles.target_kind, horizon, lag)
    return replace(samples, target=target).drop(np.isnan(target), "no_future_value")


def _row_numbers(table: Table) -> list[str]:
    """The unnamed whole numbers that pandas and R write in front, once for each time saved."""
    found = []
    for name, column in table.columns.items():
        if name in table.index:
            continue
        if not is_unnamed(name.removesuffix(".1")) or kind_of_time(column, numbers_too=True):
            break
        if not all(
            cell.isdigit() for cell in Text.of(column.slice(0, 1000)).values.to_pylist() if cell
        ):
            break
        found.append(name)
    return found


def _hints(table: Table, row_numbers: list[str]) -> Hints:
    first = next((name for name in table.columns if name not in row_numbers), None)
    kinds = {name: kind_of_time(column, name == first) for name, column in table.columns.items()}
    dates = [name for name, kind in kinds.items() if kind == "date"]
    return Hints(dates, [name for name, kind in kinds.items() if kind == "clock"], table.index)


def _usable_rows(
    table: Table, roles: Roles, target: Floats
) -> tuple[Integers, dict[DropReason, int]]:
    """The rows that have a date, a symbol and a target value, and the count of the others."""
    lacking: dict[DropReason, Flags] = {"empty": _empty_rows(table, np.isnan(target))}
    if roles.time:
        lacking["no_date"] = np.any([_gaps(table.columns[name]) for name in roles.time], axis=0)
    if roles.symbol:
        no_symbol = _gaps(table.columns[roles.symbol], words=("",))  # NA is a ticker.
        lacking["no_symbol"] = no_symbol & ~no_symbol.all()
    lacking["no_target_value"] = np.isnan(target)

    usable = np.ones(table.rows, np.bool_)
    dropped = {}
    for reason, rows in lacking.items():
        if count := int((usable & rows).sum()):
            dropped[reason] = count
            usable &= ~rows
    if usable.sum() < FEWEST_ROWS:
        raise too_few_rows(int(usable.sum()), table.rows, dropped)
    return np.flatnonzero(usable), dropped


def _empty_rows(table: Table, suspects: Flags) -> Flags:
    rows = np.flatnonzero(suspects)
    for column in table.columns.values():
        if len(rows):
            rows = rows[_gaps(column.take(rows))]
    return np.isin(np.arange(table.rows), rows)


def _gaps(column: pa.ChunkedArray, words: tuple[str, ...] = MISSING_NUMBER) -> Flags:
    if not is_text(column):
        return to_flags(column.is_null(nan_is_null=True))
    text = Text.of(column)
    return text.is_in(words)[text.codes]


def _read_features(
    table: Table, names: list[str], numbers: NumberReader, runtime: Runtime
) -> tuple[dict[str, pa.ChunkedArray], set[str]]:
    columns = {name: table.columns[name] for name in names}
    texts = [name for name in names if is_text(columns[name])]
    categorical = set()
    for name, column in zip(texts, runtime.map("Reading text", numbers.read, texts), strict=True):
        if column is None:
            categorical.add(name)
            column = pa.chunked_array([read_categories(Text.of(columns[name]))])
        columns[name] = column
    return columns, categorical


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
