"""A table as it could have been known on an earlier date.

Preparing a table decides much from all of its rows: which are idle, which gaps are long, which
numbers are codes for a missing value. So a window is cut from the table, and prepared anew.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from mifs.base.arrays import Floats, Integers
from mifs.base.indexing import places_within
from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import standing_by_date, within_dates
from mifs.fitting.matrix import with_usable_target
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.cells.numbers import NumberReader
from mifs.table.column_set import ColumnSet
from mifs.table.faults import too_few_rows
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.observations import Observations
from mifs.table.prepare.observing import prepare_observations
from mifs.table.prepare.samples import Samples, prepare_samples
from mifs.table.prepare.target import read_target_column
from mifs.table.prepare.timeline import Timeline, are_names_of_rows
from mifs.table.table import Table


@dataclass(frozen=True)
class History:
    """Every row that has a date and a symbol. Whether it has a target would tell its future."""

    observed: Observations
    table: Table
    """With its features parsed, so that no window parses them again."""
    names: list[str]
    """Of the features."""

    @classmethod
    def of(cls, samples: Samples, parameters: TargetParameters, runtime: Runtime) -> Self:
        """`samples` are those of the whole table."""
        roles, missing, target = samples.roles, samples.missing, str(samples.roles.target)
        numbers = samples.columns.only(n for n in samples.columns if n not in samples.categories)
        table = replace(samples.table, columns=samples.table.columns | numbers)
        reader = NumberReader(samples.table, missing.words)
        values, _ = read_target_column(samples.table, target, roles, reader, missing)
        filled = {target: pa.chunked_array([np.where(np.isnan(values), 1.0, values)])}
        observed = prepare_observations(
            replace(table, columns=table.columns | filled), parameters, runtime
        )
        return cls(observed, table, list(samples.columns))

    @property
    def timeline(self) -> Timeline:
        """Of all rows."""
        return self.observed.timeline

    def places(self, dates: range) -> Integers:
        """In the timeline, of the rows on these dates."""
        starts = self.timeline.date_starts
        return np.arange(starts[dates.start], starts[dates.stop])

    def window(self, dates: range, parameters: TargetParameters, runtime: Runtime) -> "Window":
        """What could be learnt once the last of these dates had passed."""
        roles, places = self.observed.roles, self.places(dates)
        # Preparing drops the rows whose future it lacks. A ready-made target hides its future.
        if roles.target_kind in ("value", "label"):
            places = self._without_the_last(places, parameters.span)
        if len(places) < FEWEST_ROWS:
            raise too_few_rows(len(places), len(places), {})
        # The cut holds only the columns that take part, and its dates have been read.
        categorical = [name for name in roles.categorical if name in self.observed.columns]
        parameters = parameters.resolved(
            roles, features=self.names, categorical=categorical, exclude=[], date_format=None
        )
        samples = prepare_samples(self._cut(places), parameters, runtime)
        return Window(self, with_usable_target(samples), places)

    def _without_the_last(self, places: Integers, rows: int) -> Integers:
        """So many of each symbol's rows, or so many dates where no symbol can be followed."""
        dates, symbols = self.timeline.dates[places], self.timeline.symbols[places]
        if self.observed.shared_times or are_names_of_rows(symbols):
            return places.compress(dates <= dates[-1] - rows)
        return places[places_within(symbols[::-1].copy())[::-1] >= rows]

    def _cut(self, places: Integers) -> Table:
        roles, rows = self.observed.roles, self.timeline.rows[places]
        names = filter(None, [*roles.time, roles.symbol, roles.target, *self.names])
        is_stretch = bool((np.diff(rows) == 1).all())
        columns = {
            name: column.slice(rows[0], len(rows)) if is_stretch else column.take(rows)
            for name, column in self.table.columns.only(names).items()
        }
        # A few dates may not show whether their day or their month comes first.
        if roles.time and (keys := self.timeline.times[0].keys[places]).dtype.kind == "M":
            instants = keys.astype(np.promote_types(keys.dtype, "M8[s]"))
            columns[roles.time[0]] = pa.chunked_array([instants])
        return replace(
            self.table, columns=ColumnSet(columns), rows=len(rows), lines=None, categorical=()
        )


@dataclass(frozen=True)
class Window:
    """The rows that one refit learns from."""

    history: History
    samples: Samples
    places: Integers
    """In the history's timeline, of the rows that the samples were prepared from."""
    is_ranked: bool = False

    def within_dates(self, runtime: Runtime) -> Self:
        """With each number as its standing among the symbols of its date."""
        return replace(self, samples=within_dates(self.samples, runtime), is_ranked=True)

    def later(self, dates: range) -> Observations:
        """The rows of later dates, with the codes for missing values that the window shows."""
        timeline = self.history.timeline.take(self.history.places(dates))
        return replace(self.history.observed, timeline=timeline, missing=self.samples.missing)

    def feature(self, name: str, later: Observations) -> tuple[Floats, Floats]:
        """In the window's rows, and on the same scale in the later ones."""
        observed = self.history.observed
        if name in observed.categories:  # The window numbers them in a way of its own.
            places = self.places[self.samples.timeline.rows]
            return observed.feature(name)[places], later.feature(name)
        own = self.samples.feature(name)  # First, since that judges the codes.
        values = later.feature(name)
        if self.is_ranked:
            values = standing_by_date(values, later.timeline.date_starts)
        return own, values
