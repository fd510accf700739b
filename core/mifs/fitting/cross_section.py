"""A panel in which each value counts by its standing among the symbols of its date."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.fitting.ranks import ranks_of
from mifs.table.data_report import SkipReason
from mifs.table.prepare.samples import Samples


def within_dates(samples: Samples, runtime: Runtime) -> Samples:
    """Replace numbers by their standing in their date, from -50 (lowest) to 50 (highest)."""
    if not samples.roles.time or samples.timeline.symbol_count == 1:
        raise InputError(
            "`cross_section` needs a panel: dates, and several symbols. Set `time_column` and "
            "`symbol_column`, or leave `cross_section` out."
        )
    dates = samples.timeline.dates
    samples = samples.drop(np.bincount(dates)[dates] == 1, "alone_on_date")
    dates = samples.timeline.dates

    def rank(name: str) -> pa.ChunkedArray | None:
        values = samples.feature(name)
        standing = standing_by_date(values, dates)
        if not np.nan_to_num(standing).any():
            return None
        if name in samples.categories:
            return samples.columns[name]
        by_table_row = np.full(samples.table.rows, np.nan)
        by_table_row[samples.timeline.rows] = standing
        return pa.chunked_array([by_table_row])

    names = list(samples.columns)
    ranked = dict(zip(names, runtime.map("Ranking within dates", rank, names), strict=True))
    same: dict[str, SkipReason] = {n: "constant_within_date" for n in names if ranked[n] is None}
    samples = replace(samples, columns=ranked).skip(same)
    if samples.has_classes:
        return samples
    words = f"the standing within its date, from -50 to 50, of {samples.target_in_words}"
    return replace(samples, target=standing_by_date(samples.target, dates), target_in_words=words)


def standing_by_date(values: Floats, dates: Integers) -> Floats:
    """From -50 for the lowest value of a date to 50 for the highest."""
    ranks = ranks_of(values, within=dates)
    with np.errstate(invalid="ignore"):
        standing: Floats = 100 * (ranks - 0.5) / np.bincount(dates, ~np.isnan(values))[dates] - 50
    return standing.round(9)
