"""The figures of a signal, overall and by period."""

from dataclasses import dataclass, replace
from math import nan
from typing import Self

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.fitting import by_date
from mifs.fitting.by_date import BOTTOM, TOP
from mifs.fitting.cross_section import standing_by_date
from mifs.models.stepwise.result import Period
from mifs.models.walk_forward.result import Figures, PeriodFigures
from mifs.table.prepare.timeline import Timeline

_POINTS_OF_A_CURVE = 200


@dataclass(frozen=True)
class Scoring:
    """The forecast rows that have a target."""

    target: Floats
    timeline: Timeline
    is_cross_section: bool
    follows_symbols: bool

    def figures(self, signal: Floats) -> Figures:
        """A signal that is constant has a correlation of 0, and no fifths."""
        compared = self._compared
        correlations = by_date.rank_correlations(signal, self.target, compared)
        fifths = by_date.fifths_of(signal, compared)
        means = by_date.means_by_fifth(fifths, self.target, compared)
        return Figures(
            rank_correlation=np.nan_to_num(correlations).mean(),
            spread=_mean(means[:, TOP] - means[:, BOTTOM]),
            turnover=self._turnover(fifths) if self.follows_symbols else nan,
        )

    def by_period(self, signal: Floats, count: int) -> list[PeriodFigures]:
        """In periods of equally many dates."""
        return [
            PeriodFigures(
                **dict(self._of(rows).figures(signal[rows])),
                **dict(Period.of(self.timeline, rows.start, rows.stop)),
            )
            for rows in self._parts(count)
        ]

    def curve(self, signal: Floats) -> list[float]:
        """How much of the rank correlation had been earned by each of `curve_dates`."""
        compared = self._compared
        x, y = (_unit_ranks(values, compared) for values in (signal, self.target))
        earned = np.cumsum(x * y) / compared.date_count
        return [round(float(earned[rows.stop - 1]), 6) for rows in self._parts(_POINTS_OF_A_CURVE)]

    @property
    def curve_dates(self) -> list[str | None]:
        """Evenly spread, up to the last."""
        return [self.timeline.show_time(rows.stop - 1) for rows in self._parts(_POINTS_OF_A_CURVE)]

    @property
    def _compared(self) -> Timeline:
        """A timeline in which the rows that are ranked together share a date."""
        if self.is_cross_section:
            return self.timeline
        return replace(self.timeline, dates=np.zeros_like(self.timeline.dates))

    def _parts(self, count: int) -> list[slice]:
        dates = self.timeline.date_count
        edges = self.timeline.date_starts[np.unique(np.arange(count + 1) * dates // count)].tolist()
        return list(map(slice, edges, edges[1:]))

    def _of(self, rows: slice) -> Self:
        timeline = self.timeline.take(np.arange(rows.start, rows.stop))
        return replace(self, target=self.target[rows], timeline=timeline)

    def _turnover(self, fifths: Integers) -> float:
        if self.is_cross_section:
            return _mean(by_date.turnover(fifths == TOP, self.timeline))
        # Here a date may hold nothing, so each row is set against its symbol's row before it.
        order = self.timeline.by_symbol
        is_top, follows = (fifths == TOP)[order], np.diff(self.timeline.symbols[order]) == 0
        return _mean(1.0 - is_top[:-1][is_top[1:] & follows])


def _unit_ranks(values: Floats, timeline: Timeline) -> Floats:
    """Within each date they add up to 0, and their squares to 1 unless they are constant."""
    ranks = standing_by_date(values, timeline.date_starts)
    lengths = np.sqrt(np.bincount(timeline.dates, ranks**2))
    return np.asarray(ranks / np.where(lengths, lengths, 1)[timeline.dates])


def _mean(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else nan
