"""Least squares and logistic regression on a few columns, each of which is a row of its array."""

import numpy as np

from mifs.base.arrays import Floats, Integers

_TYPICAL = 0.9  # As a quantile of the distances from the median.
_LEAST_LIMIT = 20  # In typical distances. It grows with the root of the rows.
_COLLINEAR = 1e-9
_MOST_NEWTON_STEPS = 25
_RIDGE = 0.01  # In rows. It only keeps the weights finite where the columns part the classes.
_SETTLED = 0.01  # As a gain in log-likelihood.


def tamed(values: Floats) -> Floats:
    """Around 0 and about 1 in size, with infinities and bad ticks held to a far limit."""
    halves = np.nan_to_num(values) / 2  # Halved, so that no difference overflows.
    deviations = halves - np.partition(halves, len(halves) // 2)[len(halves) // 2]
    sizes = np.abs(deviations[deviations != 0])
    if not len(sizes):
        return np.zeros(len(values))
    scale = np.partition(sizes, rank := int(_TYPICAL * (len(sizes) - 1)))[rank]
    limit = max(_LEAST_LIMIT, np.sqrt(len(values)))
    with np.errstate(over="ignore"):
        return np.asarray((deviations / scale).clip(-limit, limit))


def less_group_means(columns: Floats, groups: Integers) -> Floats:
    """Each column less the mean of each row's group."""
    if not groups.any():
        return np.asarray(columns - columns.mean(axis=1, keepdims=True))
    sizes, deviations = np.bincount(groups), np.empty(columns.shape)
    for number, column in enumerate(columns):
        deviations[number] = column - (np.bincount(groups, column) / sizes)[groups]
    return deviations


def orthonormal(columns: Floats) -> Floats:
    """A basis for all that the columns can express. Those that repeat others add nothing."""
    products = columns @ columns.T
    lengths = np.sqrt(products.diagonal()) + np.finfo(float).tiny ** 0.25
    variances, axes = np.linalg.eigh(products / np.outer(lengths, lengths))
    kept = variances > _COLLINEAR
    basis: Floats = (axes[:, kept] / np.sqrt(variances[kept]) / lengths[:, None]).T @ columns
    return basis


def residual(values: Floats, basis: Floats) -> Floats:
    """What an orthonormal basis leaves of the values."""
    return values - (values @ basis.T) @ basis


def logistic_chances(flags: Floats, basis: Floats) -> Floats:
    """Each row's chance of a 1, from a constant and an orthonormal basis with a mean of 0."""
    columns = np.concatenate([np.ones((1, len(flags))), basis * np.sqrt(len(flags))])
    weights, share = np.zeros(len(columns)), flags.mean()
    weights[0] = np.log(share / (1 - share))
    ridge, best, step = _RIDGE * np.eye(len(columns)), -np.inf, np.zeros(len(columns))
    for _ in range(_MOST_NEWTON_STEPS):
        logits = (weights + step) @ columns
        fit = flags @ logits - np.logaddexp(0, logits).sum()
        if fit < best:  # The step went too far.
            step /= 2
            continue
        weights, best, chances = weights + step, fit, (1 + np.tanh(logits / 2)) / 2
        slope = columns @ (flags - chances) - _RIDGE * weights
        step = np.linalg.solve((columns * (chances * (1 - chances))) @ columns.T + ridge, slope)
        if slope @ step < 2 * _SETTLED:
            break
    return np.asarray(chances)
