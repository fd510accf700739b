"""Residuals of rows that have no order in time, from one fit on all of them."""

from collections.abc import Iterator

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.runtime import Runtime
from mifs.fitting.matrix import centred
from mifs.models.clustering.residuals.regressors import (
    NEGLIGIBLE,
    ROWS_PER_REGRESSOR,
    Remainder,
    least_variance_weights,
)


def fit_on_whole_table(
    values: Floats, clusters: list[Integers], is_misfit: Flags, runtime: Runtime
) -> Iterator[Remainder]:
    """A misfit with so few values that anything would fit them exactly is left out."""
    rows = values.shape[1]
    features, combinations, regressors = _Span(rows), _Span(rows), 0
    for number, members in enumerate(clusters):
        for feature in members[is_misfit[members] & (regressors > 0)]:
            runtime.progress("Taking residuals", number / len(clusters))
            present = np.count_nonzero(~np.isnan(values[feature]))
            has_room = present >= ROWS_PER_REGRESSOR * regressors
            span = features if has_room else combinations
            if present > len(span.basis):
                left = span.residual(values[feature])
                if np.nanstd(left) < NEGLIGIBLE * np.nanstd(values[feature]):
                    left *= 0  # The rounding errors would still tell of the regressors.
                yield Remainder(feature, "features" if has_room else "combinations", left)
        if number < len(clusters) - 1:
            runtime.progress("Taking residuals", number / len(clusters))
            deviations = centred(values[members])
            deviations /= np.linalg.norm(deviations, axis=1, keepdims=True)
            regressors += len(members)
            combination = least_variance_weights(deviations) @ deviations
            length = max(float(np.linalg.norm(combination)), NEGLIGIBLE)
            combinations.extend(combination[None] / length)
            if rows >= ROWS_PER_REGRESSOR * regressors:
                features.extend(deviations)


class _Span:
    """All that a constant and some regressors can express. It grows cluster by cluster."""

    def __init__(self, rows: int) -> None:
        self.basis: Floats = np.full((1, rows), rows**-0.5)

    def extend(self, regressors: Floats) -> None:
        """Each has a length of 1."""
        new = self._beyond(self._beyond(regressors))  # The second time takes out the rounding.
        _, lengths, directions = np.linalg.svd(new, full_matrices=False)
        self.basis = np.concatenate([self.basis, directions[lengths > NEGLIGIBLE]])

    def residual(self, values: Floats) -> Floats:
        is_present = ~np.isnan(values)
        if is_present.all():
            return self._beyond(values)
        basis = self.basis[:, is_present]
        weights = np.linalg.lstsq(basis @ basis.T, basis @ values[is_present], NEGLIGIBLE)[0]
        left: Floats = values - weights @ self.basis
        return left

    def _beyond(self, values: Floats) -> Floats:
        return values - (values @ self.basis.T) @ self.basis
