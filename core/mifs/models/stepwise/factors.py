"""A pick as a factor: its rank correlation by date, its fifths, its decay and its turnover."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Self

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.indexing import flags_at
from mifs.fitting.by_date import (
    BOTTOM,
    TOP,
    Mean,
    fifths_of_ranks,
    mean_over_dates,
    means_by_fifth,
    turnover,
)
from mifs.fitting.cross_section import Standings
from mifs.fitting.ranks import Ranked
from mifs.models.stepwise.factor_result import Factor, Fifth, LaterCorrelation
from mifs.models.stepwise.holdout import Holdout
from mifs.table.prepare.samples import Samples

_HORIZONS_LATER = (1, 2, 5, 10)
_UNKNOWN = Mean(nan, nan, 0)


@dataclass(frozen=True)
class FactorStudy:
    """Describes features against one target. Nothing in its samples is ranked."""

    samples: Samples
    span: int
    in_holdout: "FactorStudy | None" = None

    @classmethod
    def of(cls, ranked: Standings, holdout: Holdout | None, span: int) -> Self:
        """Rows that `target_grouping=sign` leaves out of the test still count."""
        whole = ranked.whole
        if not holdout:
            return cls(whole, span)
        timeline, split = whole.timeline, holdout.all_samples.timeline

        def among(flags: Flags) -> Flags:
            return flags_at(split.rows[flags], whole.table.rows)[timeline.rows]

        is_later = timeline.dates >= timeline.dates[among(holdout.is_later)][0]
        is_earlier = timeline.dates <= timeline.dates[among(holdout.is_earlier)][-1]
        is_earlier &= ~among(~holdout.is_earlier)
        later = cls(whole.drop(~is_later, "holdout"), span)
        return cls(whole.drop(~is_earlier, "holdout"), span, later)

    def figures(self, name: str) -> Factor:
        """Of a feature that holds numbers."""
        ranked, later = self._ranked(self.samples.feature(name)), self.in_holdout
        fifths = fifths_of_ranks(ranked.ranks, self.samples.timeline)
        now, held_out = self._correlation(ranked, self._target), _UNKNOWN
        if later:
            held_out = later._correlation(later._ranked(later.samples.feature(name)), later._target)
        means, spread = self._means(fifths)
        decay = {dates: self._correlation(ranked, one) for dates, one in self._later_targets}
        return Factor(
            mean_correlation=now.value,
            correlation_error=now.error,
            top_minus_bottom=spread.value,
            top_minus_bottom_error=spread.error,
            top_turnover=self._turnover(fifths == TOP),
            bottom_turnover=self._turnover(fifths == BOTTOM),
            holdout_correlation=held_out.value,
            holdout_correlation_error=held_out.error,
            fifths=[Fifth(mean=one.value, error=one.error) for one in means],
            decay=[
                LaterCorrelation(dates_later=dates, mean=one.value, error=one.error)
                for dates, one in decay.items()
            ],
        )

    def _ranked(self, values: Floats) -> Ranked:
        return Ranked(values, self.samples.timeline.date_starts)

    def _correlation(self, feature: Ranked, target: Ranked | None) -> Mean:
        return mean_over_dates(feature.correlations(target), self.span) if target else _UNKNOWN

    def _means(self, fifths: Integers) -> tuple[list[Mean], Mean]:
        """Of each fifth, and of the top one less the bottom one."""
        if self.samples.has_classes:
            return [], _UNKNOWN
        means = means_by_fifth(fifths, self.samples.target, self.samples.timeline).T
        # Ties may leave a fifth empty on most dates, and the other dates would not stand for them.
        is_filled = ~np.isnan(means)
        means[2 * is_filled.sum(axis=1) < is_filled.any(axis=0).sum()] = nan
        with np.errstate(all="ignore"):  # Huge targets may overflow.
            spreads = means[TOP] - means[BOTTOM]
        *of_fifths, spread = (mean_over_dates(one, self.span) for one in (*means, spreads))
        return of_fifths, spread

    def _turnover(self, is_held: Flags) -> float:
        if self.samples.shared_times:
            return nan
        return mean_over_dates(turnover(is_held, self.samples.timeline, self.span)).value

    @cached_property
    def _target(self) -> Ranked | None:
        return self._ranked(self.samples.target) if self.samples.has_order else None

    @cached_property
    def _later_targets(self) -> list[tuple[int, Ranked]]:
        """Each row's symbol's target so many dates later. None overlaps the row's own."""
        timeline, found = self.samples.timeline, []
        if self.samples.shared_times or not self._target:
            return []
        keys = timeline.dates * timeline.symbol_count + timeline.symbols
        for dates in (self.span * horizons for horizons in _HORIZONS_LATER):
            wanted = keys + dates * timeline.symbol_count
            rows = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            later = np.where(keys[rows] == wanted, self.samples.target[rows], nan)
            found.append((dates, self._ranked(later)))
        return found
