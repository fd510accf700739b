"""Take out of a feature what the earlier clusters say of it, by least squares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.runtime import Runtime
from mifs.fitting.matrix import Matrix, centred
from mifs.models.clustering.result import Residual

_ROWS_PER_REGRESSOR = 5
_NEGLIGIBLE = 1e-9


class Replacement(NamedTuple):
    about: Residual
    values: Floats
    """In the feature's own units."""


def find_residuals(
    matrix: Matrix, clusters: list[Integers], is_misfit: Flags, runtime: Runtime
) -> Iterator[Replacement]:
    """Of each misfit. Those of the first cluster have nothing to be regressed on."""
    clusters = [members[~matrix.is_unordered[members]] for members in clusters]
    last = max((k for k, members in enumerate(clusters) if is_misfit[members].any()), default=0)
    rows = matrix.values.shape[1]
    features, combinations, regressors = _Span(rows), _Span(rows), 0
    for number, members in enumerate(clusters[: last + 1]):
        for feature in members[is_misfit[members] & (regressors > 0)]:
            runtime.progress("Taking residuals", number / (last + 1))
            values = matrix.values[feature]
            present = np.count_nonzero(~np.isnan(values))
            has_room = present >= _ROWS_PER_REGRESSOR * regressors
            span = features if has_room else combinations
            if present > len(span.basis):  # Or else anything would fit exactly.
                left = span.residual(values)
                if np.nanstd(left) < _NEGLIGIBLE * np.nanstd(values):
                    left *= 0  # The rounding errors would still tell of the regressors.
                about = Residual(
                    feature=matrix.names[feature],
                    regressors="features" if has_room else "combinations",
                    explained=round(1 - np.nanvar(left) / np.nanvar(values), 12),
                )
                yield Replacement(about, left * matrix.scales[feature] + 0.0)
        if number < last and len(members):
            runtime.progress("Taking residuals", number / (last + 1))
            deviations = centred(matrix.values[members])
            deviations /= np.linalg.norm(deviations, axis=1, keepdims=True)
            regressors += len(members)
            combinations.extend(_least_variance_combination(deviations)[None])
            if rows >= _ROWS_PER_REGRESSOR * regressors:
                features.extend(deviations)


def _least_variance_combination(deviations: Floats) -> Floats:
    """Of the features, each turned to agree with the first: or a negation would cancel it."""
    aligned = deviations * np.where(deviations @ deviations[0] < 0, -1, 1)[:, None]
    weights = np.linalg.pinv(aligned @ aligned.T, _NEGLIGIBLE, hermitian=True).sum(axis=1)
    combination: Floats = weights @ aligned
    return combination / max(float(np.linalg.norm(combination)), _NEGLIGIBLE)


class _Span:
    """All that a constant and some regressors can express. It grows cluster by cluster."""

    def __init__(self, rows: int) -> None:
        self.basis: Floats = np.full((1, rows), rows**-0.5)

    def extend(self, regressors: Floats) -> None:
        """Each has a length of 1."""
        new = self._beyond(self._beyond(regressors))  # The second time takes out the rounding.
        _, lengths, directions = np.linalg.svd(new, full_matrices=False)
        self.basis = np.concatenate([self.basis, directions[lengths > _NEGLIGIBLE]])

    def residual(self, values: Floats) -> Floats:
        is_present = ~np.isnan(values)
        if is_present.all():
            return self._beyond(values)
        basis = self.basis[:, is_present]
        weights = np.linalg.lstsq(basis @ basis.T, basis @ values[is_present], _NEGLIGIBLE)[0]
        left: Floats = values - weights @ self.basis
        return left

    def _beyond(self, values: Floats) -> Floats:
        return values - (values @ self.basis.T) @ self.basis
