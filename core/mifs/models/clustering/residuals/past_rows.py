"""Residuals of rows in time order, each from a fit on earlier dates alone.

A fit on all rows binds the residual of a trending feature to return to 0, so it seems to predict.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.runtime import Runtime
from mifs.models.clustering.residuals.regressors import (
    NEGLIGIBLE,
    ROWS_PER_REGRESSOR,
    Remainder,
    aligning_signs,
    least_variance_weights,
)

_FEWEST_VALUES = 20
_GROWTH = 1.2
_RIDGE = 1e-11  # It only lets regressors repeat each other.
_ROUNDING = 1e-7  # In standard deviations.


class _Columns(NamedTuple):
    """By column and row. In the past each has a mean of 0 and a length of 1, or is all 0."""

    past: Floats
    coming: Floats


def fit_on_past_rows(
    values: Floats, dates: Integers, clusters: list[Integers], is_misfit: Flags, runtime: Runtime
) -> Iterator[Remainder]:
    """Rows with too little past are gaps. A misfit that would have only gaps is left out."""
    *earlier, last = clusters
    features = np.concatenate([*earlier, last[is_misfit[last]]])
    bounds = np.cumsum([0, *map(len, earlier)])
    misfits = bounds[1] + np.flatnonzero(is_misfit[features[bounds[1] :]])
    clusters_before = np.searchsorted(bounds, misfits, "right") - 1
    left = np.full((len(misfits), len(dates)), np.nan)
    has_room = np.zeros(len(misfits), np.bool_)
    for start, stop in pairwise(_refit_rows(dates)):
        runtime.progress("Taking residuals", start / len(dates))
        window = _Window(values[features, :start], values[features, start:stop])
        counts = window.counts[misfits]
        can_fit = counts >= np.maximum(ROWS_PER_REGRESSOR * clusters_before, _FEWEST_VALUES)
        has_room = can_fit & (counts >= ROWS_PER_REGRESSOR * bounds[clusters_before])
        if has_room.any():
            widths = bounds[clusters_before[has_room]]
            left[has_room, start:stop] = window.residuals(misfits[has_room], window.columns, widths)
        if (is_cramped := can_fit & ~has_room).any():
            widths = clusters_before[is_cramped]
            combined = window.combinations(bounds[: widths.max() + 1])
            left[is_cramped, start:stop] = window.residuals(misfits[is_cramped], combined, widths)
        del window  # Or two would be in memory at once.
    for feature, is_on_features, residual in zip(features[misfits], has_room, left, strict=True):
        if not np.isnan(residual).all():
            yield Remainder(feature, "features" if is_on_features else "combinations", residual)


def _refit_rows(dates: Integers) -> Iterator[int]:
    """The first row of each date at which the past has grown enough, and then the end."""
    row = _FEWEST_VALUES
    while row < len(dates):
        row = int(np.searchsorted(dates, dates[row - 1], "right"))
        if row < len(dates):
            yield row
        row = int(_GROWTH * row)
    yield len(dates)


class _Window:
    """The past, and the rows up to the next fit, both standardised by the past alone."""

    def __init__(self, past: Floats, coming: Floats) -> None:
        """Both are changed in place."""
        self.gaps = np.isnan(past)
        self.counts: Integers = past.shape[1] - np.count_nonzero(self.gaps, axis=1)
        varies = np.fmin.reduce(past, axis=1) < np.fmax.reduce(past, axis=1)
        self.is_usable: Flags = varies & (self.counts >= _FEWEST_VALUES)
        past[self.gaps] = 0
        means = (past.sum(axis=1) / np.maximum(self.counts, 1))[:, None]
        past -= means
        past[self.gaps] = 0
        coming -= means
        self.lengths: Floats = np.sqrt(np.vecdot(past, past))
        factors = (self.is_usable / np.maximum(self.lengths, np.finfo(float).tiny))[:, None]
        past *= factors
        self.deviations = coming
        self.columns = _Columns(past, np.where(np.isnan(coming), 0, coming) * factors)

    def combinations(self, bounds: Integers) -> _Columns:
        """One for each cluster, whose features lie between two bounds."""
        past, coming = (np.zeros((len(bounds) - 1, part.shape[1])) for part in self.columns)
        for number, (first, end) in enumerate(pairwise(bounds)):
            if len(members := first + np.flatnonzero(self.is_usable[first:end])):
                deviations = self.columns.past[members]
                # Weights that are fitted on few rows would swing wildly on the next ones.
                has_room = deviations.shape[1] >= ROWS_PER_REGRESSOR * len(members)
                weights = (least_variance_weights if has_room else aligning_signs)(deviations)
                combination = weights @ deviations
                length = max(float(np.linalg.norm(combination)), NEGLIGIBLE)
                past[number] = combination / length
                coming[number] = weights @ self.columns.coming[members] / length
        return _Columns(past, coming)

    def residuals(self, targets: Integers, regressors: _Columns, widths: Integers) -> Floats:
        """Of the coming rows. Each target is fitted on as many regressors as its width."""
        past, coming = (part[: widths.max()] for part in regressors)
        products = past @ past.T
        if regressors is self.columns:  # Most targets are then regressors of later ones.
            own, others = targets[targets < len(past)], targets[targets >= len(past)]
            moments = np.hstack([products[:, own], past @ self.columns.past[others].T])
        else:
            moments = past @ self.columns.past[targets].T
        weights, offsets = np.zeros_like(moments), np.zeros(len(targets))
        for alike in self._with_the_same_gaps(targets):
            width, count = widths[alike].max(), self.counts[targets[alike[0]]]
            absent = past[:width, self.gaps[targets[alike[0]]]]
            means = -absent.sum(axis=1) / count
            scatter = products[:width, :width] - absent @ absent.T - count * np.outer(means, means)
            weights[:width, alike] = _nested_weights(scatter, moments[:width, alike], widths[alike])
            offsets[alike] = means @ weights[:width, alike]
        lengths = self.lengths[targets, None]
        left: Floats = self.deviations[targets] - lengths * (weights.T @ coming - offsets[:, None])
        # The rounding errors would still tell of the regressors.
        left[np.abs(left) < _ROUNDING * lengths / np.sqrt(self.counts[targets, None])] = 0
        return left

    def _with_the_same_gaps(self, targets: Integers) -> list[list[int]]:
        places = defaultdict(list)
        for place, target in enumerate(targets):
            places[np.packbits(self.gaps[target]).tobytes()].append(place)
        return list(places.values())


def _nested_weights(scatter: Floats, moments: Floats, widths: Integers) -> Floats:
    """One factorisation serves all widths, since its corner is that of the first regressors."""
    scatter[np.diag_indices_from(scatter)] += _RIDGE
    lower = cholesky(scatter, lower=True, overwrite_a=True, check_finite=False)
    loadings = solve_triangular(lower, moments, lower=True, check_finite=False)
    loadings[np.arange(len(lower))[:, None] >= widths] = 0
    weights: Floats = solve_triangular(lower, loadings, "T", lower=True, check_finite=False)
    return weights
