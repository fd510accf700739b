"""Whether a signal follows its target beyond luck, out of sample.

A signal is known before its target, so their products have a mean of 0 if it foretells nothing,
whatever it was fitted on. Two things would spoil that, and are avoided:

- Ranks and means of the whole sample hold the future. So a signal is ranked and centred among its
  own past, and a target is centred on its symbol's later rows, which the signal cannot know.
- A fit learns which symbols happen to have high means, and they keep them. Centring removes that,
  and with it most of a slow factor. So many symbols are also compared as they are, less all that a
  fit could have made of their means.
"""

from dataclasses import dataclass
from functools import cached_property
from math import e, log, nan, sqrt

import numpy as np
import pandas as pd
from scipy.special import stdtr

from mifs.base.arrays import Floats
from mifs.fitting.by_date import Mean, mean_over_dates
from mifs.fitting.cross_section import standing_by_date
from mifs.fitting.ranks import ranks_of
from mifs.inference.flips.flip_test import FEWEST_SYMBOLS_TO_COMPARE
from mifs.inference.flips.running import Weighting
from mifs.table.prepare.timeline import Timeline

_ERAS = 8
_LONGEST_DRIFT = 1 / 32  # As a share of the dates. It leaves eight waves for the error.
_SLOW = 0.25  # A signal with this share of its variance between eras may meet any drift.
_BIAS_OF_A_LEVEL = 0.5  # In standard errors: that of a bet on a random walk's reversal.


@dataclass(frozen=True)
class LuckTest:
    """One-sided p-values for the signals of some rows. NaN where there are too few dates."""

    target: Floats
    timeline: Timeline
    reach: int
    is_cross_section: bool
    candidates: int
    """The number of columns from which the fits chose."""

    def p_value(self, signal: Floats, columns: int) -> float:
        """That it correlates with the target. `columns` is the most that a fit used."""
        return self.p_value_of_lead(signal, np.zeros(len(signal)), columns)

    def p_value_of_lead(self, ahead: Floats, behind: Floats, columns: int) -> float:
        """That one signal correlates more with the target than another."""
        differs = np.flatnonzero(ahead != behind)
        if not len(differs):
            return 1
        first = int(self.timeline.dates[differs[0]])  # Until then nothing was at stake.
        timing = self._timing(ahead) - self._timing(behind)
        p_values = [self._beyond(timing, self._surprises, first)]
        symbols = self.timeline.symbol_count
        if symbols >= max(FEWEST_SYMBOLS_TO_COMPARE, 2 * columns):
            scores = _unit(self._standing(ahead)) - _unit(self._standing(behind))
            p_values.append(self._across_symbols(scores, first, columns))
        return float(np.minimum(np.fmin.reduce(p_values) * len(p_values), 1))

    def _timing(self, signal: Floats) -> Floats:
        """Each row's rank among those so far, or within its date, against its symbol's past."""
        if self.is_cross_section:
            return _unit(self._centred(self._standing(signal), step=1))
        so_far = pd.Series(signal).expanding().rank().to_numpy()
        shares = (so_far - 0.5) / np.arange(1, len(signal) + 1) - 0.5
        return _unit(self._centred(shares, step=1))

    def _across_symbols(self, scores: Floats, first: int, columns: int) -> float:
        target, symbols = self._target_standing, self.timeline.symbols
        left = target - scores * (scores @ target) / (float(scores @ scores) or 1)
        # The products of a symbol's two halves show its lasting mean, without the noise.
        in_order, starts = self.timeline.by_symbol, self.timeline.symbol_starts
        rows, sums = np.diff(starts), np.append(0, np.cumsum(left[in_order]))
        middles = starts[:-1] + rows // 2
        early = (sums[middles] - sums[starts[:-1]]) / np.maximum(rows // 2, 1)
        late = (sums[starts[1:]] - sums[middles]) / (rows - rows // 2)
        variance = max(np.bincount(symbols, scores) ** 2 @ (early * late), 0)
        spread = sqrt(variance) / (self.timeline.date_count - first)
        # About the most, in such spreads, that the best of all sets of so many columns can reach.
        fitted = sqrt(2 * columns * log(e * self.candidates / max(columns, 1)))
        return self._beyond(scores, target, first, fitted * spread)

    def _beyond(self, scores: Floats, target: Floats, first: int, allowance: float = 0) -> float:
        """That the sum of their products on a date has a mean above the allowance."""
        by_date = np.add.reduceat(scores * target, self.timeline.date_starts[first:-1])
        slowness = self._slowness(scores, first)
        # The target's mean may drift too weakly to be seen, and line up with a slow signal.
        drift = int(len(by_date) * _LONGEST_DRIFT * min(slowness / _SLOW, 1))
        means = (mean_over_dates(by_date - allowance, max(self.reach, one)) for one in (1, drift))
        return float(np.max([_upper_tail(mean, _BIAS_OF_A_LEVEL * slowness) for mean in means]))

    def _slowness(self, scores: Floats, first: int) -> float:
        """The share of their squares that each symbol's means in a few eras hold."""
        timeline, rows = self.timeline, slice(self.timeline.date_starts[first], None)
        eras = (timeline.dates[rows] - first) * _ERAS // (timeline.date_count - first)
        cells, scores = timeline.symbols[rows] * _ERAS + eras, scores[rows]
        between = np.bincount(cells, scores) ** 2 / np.bincount(cells).clip(1)
        return float(between.sum()) / (float(scores @ scores) or 1)

    @cached_property
    def _surprises(self) -> Floats:
        ranks = self._target_standing if self.is_cross_section else ranks_of(self.target)
        return self._centred(ranks, step=-1)

    @cached_property
    def _target_standing(self) -> Floats:
        return self._standing(self.target)

    def _standing(self, values: Floats) -> Floats:
        return standing_by_date(values, self.timeline.date_starts)

    def _centred(self, values: Floats, step: int) -> Floats:
        """Less the mean of its symbol's earlier rows or, with a step of -1, of the later ones."""
        order, starts = self.timeline.by_symbol, self.timeline.symbol_starts
        weighting, centred = Weighting.recursive(np.ones(len(order)), starts, step), values.copy()
        centred[order] = weighting.of((values - values[0])[order][None], starts)[0]
        return centred


def _unit(scores: Floats) -> Floats:
    return scores / (sqrt(scores @ scores / len(scores)) or 1)


def _upper_tail(mean: Mean, bias: float) -> float:
    if not mean.freedom:
        return nan
    return float(stdtr(mean.freedom, bias - mean.value / mean.error)) if mean.error else 1.0
