"""Lasso and ridge from a fold's moments, with the penalty that does best on the folds."""

import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime
from mifs.fitting.moments import FoldMoments, Moments

Path = Callable[[Moments, Floats], Iterator[Floats]]
"""The weights, by feature and output, for each penalty from the highest down."""

_PENALTIES = 50
_PATIENCE = 10
_NEGLIGIBLE = 1e-10


class Fit(NamedTuple):
    weights: Floats
    penalty: float
    error: float


def lasso(whole: Moments, folds: list[FoldMoments], runtime: Runtime) -> Fit:
    """The highest penalty is the lowest one that leaves no feature."""
    from sklearn.exceptions import ConvergenceWarning  # Slow to import, and a ridge needs none.

    highest = np.linalg.norm(whole.xy, axis=1).max() + _NEGLIGIBLE
    penalties = highest * np.logspace(0, -3, _PENALTIES)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _best_fit(_lasso_path, penalties, whole, folds, runtime)


def ridge(whole: Moments, folds: list[FoldMoments], runtime: Runtime) -> Fit:
    return _best_fit(_ridge_path, np.logspace(3, -5, _PENALTIES), whole, folds, runtime)


def _best_fit(
    path: Path, penalties: Floats, whole: Moments, folds: list[FoldMoments], runtime: Runtime
) -> Fit:
    """The folds go down the penalties side by side, until the error has long stopped falling."""
    fits, errors = [(path(fold.train, penalties), fold.test) for fold in folds], []
    for step in range(len(penalties)):
        this_step = runtime.part(slice(step, step + 1), len(penalties))
        by_fold = this_step.map("Trying penalties", lambda f: f[1].error(next(f[0])), fits)
        errors.append(sum(by_fold) / len(folds))
        best = int(np.argmin(errors))
        if step - best >= _PATIENCE:
            break
    for step, weights in enumerate(path(whole, penalties[: best + 1])):
        runtime.progress("Fitting", step / (best + 1))
        fit = Fit(weights, penalties[step], errors[step])
    return fit


def _lasso_path(moments: Moments, penalties: Floats) -> Iterator[Floats]:
    from sklearn.linear_model import lasso_path

    # A table with these moments and at most a row for each feature has the same solution.
    variances, axes = moments.principal_axes()
    lengths, axes = np.sqrt(variances)[:, None], axes.T
    weights = np.zeros_like(moments.xy)
    x, y = (len(axes) ** 0.5 * part for part in (lengths * axes, axes @ moments.xy / lengths))
    x, y = np.asfortranarray(x), y[:, 0] if y.shape[1] == 1 else y
    for penalty in penalties:
        if len(axes):
            start = np.asfortranarray(weights.T if y.ndim > 1 else weights[:, 0]).copy("F")
            _, found, _ = lasso_path(
                x, y, alphas=[penalty], coef_init=start, precompute=False, tol=1e-6
            )
            weights = found[..., 0].T.reshape(weights.shape)
        yield weights


def _ridge_path(moments: Moments, penalties: Floats) -> Iterator[Floats]:
    """One decomposition serves every penalty."""
    variances, axes = moments.principal_axes()
    along_axes = axes.T @ moments.xy
    for penalty in penalties:
        yield axes @ (along_axes / (variances[:, None] + penalty))
