"""A panel in which each value counts by its standing among the symbols of its date."""

from dataclasses import dataclass, replace

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel
from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.fitting.ranks import ranks_of
from mifs.table.data_report import SkipReason
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class Standings(Samples):
    """A feature is ranked when it is fetched, so that no second table is held."""

    whole: Samples
    """Nothing in it is ranked. Rows that are dropped later still count in their date's ranks."""

    def feature(self, name: str) -> Floats:
        if name in self.categories:
            return super().feature(name)
        starts = self.whole.timeline.date_starts
        standing = self._of_rows_left(standing_by_date(self.whole.feature(name), starts))
        standing.flags.writeable = False
        return standing

    @property
    def unranked_target(self) -> Floats:
        return self._of_rows_left(self.whole.target)

    def _of_rows_left(self, values: Floats) -> Floats:
        if self.timeline is self.whole.timeline:
            return values
        by_table_row = np.empty(self.table.rows)
        by_table_row[self.whole.timeline.rows] = values
        return by_table_row[self.timeline.rows]


def within_dates(samples: Samples, runtime: Runtime) -> Standings:
    """Replace numbers by their standing in their date, from -50 (lowest) to 50 (highest)."""
    require_panel(samples, "cross_section")
    dates = samples.timeline.dates
    samples = samples.drop(np.bincount(dates)[dates] == 1, "alone_on_date")
    starts, names = samples.timeline.date_starts, list(samples.columns)
    differs = runtime.map(
        "Comparing symbols", lambda name: _differs_in_a_date(samples.feature(name), starts), names
    )
    same: dict[str, SkipReason] = {
        name: "constant_within_date" for name, does in zip(names, differs, strict=True) if not does
    }
    ranked = Standings(**vars(samples.skip(same)), whole=samples)
    if samples.has_classes:
        return ranked
    words = f"the standing within its date, from -50 to 50, of {samples.target_in_words}"
    return replace(ranked, target=standing_by_date(samples.target, starts), target_in_words=words)


def require_panel(samples: Samples, parameter: str) -> None:
    if not samples.roles.time or samples.timeline.symbol_count == 1:
        raise InputError(
            f"`{parameter}` needs a panel: dates, and several symbols. Set `time_column` and "
            f"`symbol_column`, or leave `{parameter}` out."
        )


def standing_by_date(values: Floats, date_starts: Integers) -> Floats:
    """From -50 for the lowest value of a date to 50 for the highest."""
    return _as_standing(ranks_of(values, date_starts), date_starts)


@kernel
def _as_standing(ranks: Floats, date_starts: Integers) -> Floats:
    """In place, and rounded so that equal shares of different dates are equal."""
    for date in range(len(date_starts) - 1):
        of_date, present = ranks[date_starts[date] : date_starts[date + 1]], 0
        for row in range(len(of_date)):
            present += not np.isnan(of_date[row])
        for row in range(len(of_date)):
            of_date[row] = np.rint((100 * (of_date[row] - 0.5) / present - 50) * 1e9) / 1e9
    return ranks


@kernel
def _differs_in_a_date(values: Floats, date_starts: Integers) -> bool:
    for date in range(len(date_starts) - 1):
        latest = np.nan
        for value in values[date_starts[date] : date_starts[date + 1]]:
            if value < latest or value > latest:
                return True
            latest = latest if np.isnan(value) else value
    return False
