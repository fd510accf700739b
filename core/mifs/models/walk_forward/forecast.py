"""A plain ridge that is fitted on one window, and forecasts the dates that follow it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError
from mifs.base.limits import enforce
from mifs.base.ordering import best_first
from mifs.base.runtime import Runtime
from mifs.fitting.folds import Fold, purged_folds
from mifs.fitting.moments import Moments, fold_moments, standardised
from mifs.fitting.regression import tamed
from mifs.fitting.scores import Outputs
from mifs.models.classic.penalties import ridge
from mifs.models.walk_forward.history import Window

_FOLDS = 3
_LARGEST = 1e100  # In the window's largest values. Its square stays finite.


@dataclass(frozen=True)
class Forecaster:
    """A window's features as standardised columns, of which a category has one for each level."""

    owners: list[str]
    """The feature of each column."""
    known: Floats
    """By column and row of the window."""
    later: Floats
    """By column and row to forecast."""
    target: Outputs
    folds: list[Fold]

    @classmethod
    def of(cls, window: Window, dates: range, reach: int) -> Self:
        """For the rows on `dates`. Only the window's rows decide on scales, gaps and levels."""
        samples, later = window.samples, window.later(dates)
        samples.require_varying_target()
        folds = _folds(window, reach)
        rows, ahead = len(samples.target), len(later.timeline.rows)
        owners, columns = list[str](), list[Floats]()
        for name in samples.columns:
            values = np.concatenate(window.feature(name, later))
            own = _as_numbers(values, rows)
            if name in later.categories:
                levels = np.unique(values[:rows][~np.isnan(values[:rows])])
                levels = levels[: 0 if samples.has_too_many_levels(len(levels)) else None]
                own = [1.0 * (values == level) for level in levels]
            owners, columns = owners + [name] * len(own), columns + own
            enforce("max_compared_features", len(columns))
        if not columns:
            raise InputError("No feature varies.")
        split, target = Fold(np.arange(rows), rows + np.arange(ahead)), tamed(samples.target)
        outputs = Outputs.of((target - target.mean()) / target.std(), has_classes=False)
        return cls(owners, *standardised(np.array(columns), split), outputs, folds)

    def most_correlated(self, count: int) -> list[str]:
        """The features with the largest correlations with the target, of either sign."""
        sizes = np.abs(self.known @ self.target.values[:, 0]) / self.known.shape[1]
        return list(dict.fromkeys(self.owners[column] for column in best_first(sizes)))[:count]

    def signal(self, features: Collection[str], runtime: Runtime) -> Floats:
        """How far each later target should lie from the window's mean, in standard deviations."""
        signal = np.zeros(self.later.shape[1])
        if not len(used := self.columns_of(features)):
            return signal
        known = self.known if len(used) == len(self.owners) else self.known[used]
        moments = fold_moments(known, self.target, self.folds, runtime)
        fit = ridge(Moments(known, self.target.values, runtime), moments, runtime)
        # A matrix product would round a row differently as more rows follow it.
        for column, weight in zip(used, fit.weights[:, 0], strict=True):
            signal += weight * self.later[column]
        return signal

    def columns_of(self, features: Collection[str]) -> Integers:
        """Their numbers."""
        wanted = set(features)
        return np.flatnonzero([owner in wanted for owner in self.owners])


def _folds(window: Window, reach: int) -> list[Fold]:
    """Those on which the penalty is chosen."""
    timeline = window.samples.timeline
    folds = purged_folds(timeline, _FOLDS, reach, 0) if timeline.date_count >= _FOLDS else []
    if not (usable := [fold for fold in folds if len(fold.train) > 1]):
        raise InputError("Too few dates are left to fit on.")
    return usable


def _as_numbers(values: Floats, known_rows: int) -> list[Floats]:
    """One column of a moderate size, or none if it does not vary in the known rows."""
    values = np.where(np.isinf(values), np.nan, values)
    low, high = np.fmin.reduce(values[:known_rows]), np.fmax.reduce(values[:known_rows])
    if not low < high:
        return []
    with np.errstate(over="ignore"):
        return [(values / max(-low, high)).clip(-_LARGEST, _LARGEST)]
