"""A panel whose target is rid, in every form, of the columns that `neutralize` names."""

from dataclasses import dataclass, replace

import numpy as np

from mifs.base.arrays import Integers
from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import Standings, require_panel, standing_by_date, within_dates
from mifs.fitting.regression import Columns
from mifs.inference.exposures import Exposures
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class Neutralized(Standings):
    """The target of `whole` is what least squares on the exposures leaves, in its own units."""

    exposures: Exposures

    def neutral(self, columns: Columns, rows: Integers) -> Columns:
        """The columns less what the exposures explain. `rows` are their places in the timeline."""
        count = len(self.whole.target)
        places = self._of_rows_left(np.arange(count, dtype=np.float64)).astype(np.int64)[rows]
        left = np.empty_like(columns)
        for number, column in enumerate(columns):
            filled = np.full(count, column.mean(dtype=np.float64))
            filled[places] = column
            left[number] = self.exposures.curved.residual(filled)[places]
        return left


def neutralized(
    samples: Samples, span: int, runtime: Runtime, is_grouped: bool = True
) -> Neutralized:
    """As `within_dates`, but the exposures are taken out of the target and are no features.

    `is_grouped` says whether a test will count the target's groups.
    """
    require_panel(samples, "neutralize")
    is_summed = samples.roles.target_kind in ("nav", "pnl")
    exposures, samples = Exposures.of(samples, span if is_summed else 1)
    in_own_units = replace(
        samples.skip(dict.fromkeys(samples.roles.neutralized, "neutralized")),
        target=exposures.linear.residual(samples.target),
        target_in_words=f"{samples.target_in_words}, net of {exposures.in_words}",
    )
    in_own_units.require_varying_target()
    ranked = within_dates(in_own_units, runtime)
    target = exposures.curved.residual(samples.target)
    step = target if span == 1 else exposures.curved.residual(np.nan_to_num(samples.first_step))
    target = exposures.evened(target) if is_grouped else target
    standing = standing_by_date(target, samples.timeline.date_starts)
    return Neutralized(
        **vars(replace(ranked, target=standing, first_step=step)), exposures=exposures
    )
