"""Least squares and logistic regression on a few columns, each of which is a row of its array."""

from typing import TypeVar

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Reals, Singles
from mifs.base.compiling import kernel, summing_kernel
from mifs.base.runtime import batches

Columns = TypeVar("Columns", Floats, Singles)

_ROWS_IN_CACHE = 1024
_TYPICAL = 0.9  # As a quantile of the distances from the median.
_LEAST_LIMIT = 20  # In typical distances. It grows with the root of the rows.
_COLLINEAR = 1e-9
_MOST_NEWTON_STEPS = 25
_RIDGE = 0.01  # In rows. It only keeps the weights finite where the columns part the classes.
_LEAST_CHANCE = 1e-30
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


@kernel
def group_sums(columns: Reals, groups: Integers | Codes, count: int) -> Floats:
    """By column and group."""
    sums = np.zeros((len(columns), count))
    for number in range(len(columns)):
        column, by_group, group, total = columns[number], sums[number], groups[0], 0.0
        for row in range(len(groups)):
            if groups[row] != group:  # Neighbours of one group are added up in a register.
                by_group[np.uint64(group)] += total
                group, total = groups[row], 0.0
            total += column[row]
        by_group[np.uint64(group)] += total
    return sums


def less_group_means(
    columns: Columns, groups: Integers, sizes: Integers, out: Columns | None = None
) -> Columns:
    """Each column less the mean of each row's group. `out` must not be the columns."""
    means = (group_sums(columns, groups, len(sizes)) / sizes).astype(columns.dtype)
    deviations = means.take(groups, axis=1, out=out, mode="clip")  # Other modes copy.
    return np.subtract(columns, deviations, out=deviations)


def less_part_means(columns: Columns, starts: Integers, out: Columns | None = None) -> Columns:
    """The same, where each group's rows follow each other. `out` may be the columns."""
    # numpy asks for large pages, which numba does not.
    deviations = np.empty_like(columns) if out is None else out
    _subtract_part_means(columns, starts, deviations)
    return deviations


@summing_kernel
def _subtract_part_means(columns: Reals, starts: Integers, deviations: Reals) -> None:
    for number in range(len(columns)):
        for part in range(len(starts) - 1):
            rows = slice(starts[part], starts[part + 1])
            values, left, total = columns[number][rows], deviations[number][rows], 0.0
            for row in range(len(values)):
                total += values[row]
            for row in range(len(values)):
                left[row] = values[row] - total / len(values)


def make_orthonormal(columns: Columns) -> Columns:
    """A basis for all that the columns can express. Those that repeat others add nothing.

    It takes the place of the columns, which may be the largest thing in memory.
    """
    whitening = _whitening(columns).astype(columns.dtype)
    for rows in batches(columns.shape[1], 8 * _ROWS_IN_CACHE):
        columns[: len(whitening), rows] = whitening @ columns[:, rows]
    return columns[: len(whitening)]


def residual(values: Floats, columns: Reals) -> Floats:
    """What least squares on the columns leaves of the values."""
    if not len(columns):
        return values
    whitening = _whitening(columns)
    slopes = whitening.T @ (whitening @ products_of(columns, values[None], False)[:, 0])
    return _less_sum(values, columns, slopes)


@summing_kernel
def products_of(left: Reals, right: Reals, is_symmetric: bool) -> Floats:
    """left @ right.T, in double precision. For so few columns it is quicker than BLAS."""
    products = np.zeros((len(left), len(right)))
    for start in range(0, left.shape[1], _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        for i, j in np.ndindex(products.shape):
            if is_symmetric and j < i:
                products[i, j] = products[j, i]
                continue
            a, b, total = left[i][rows], right[j][rows], 0.0
            for row in range(len(a)):
                total += np.float64(a[row]) * b[row]
            products[i, j] += total
    return products


def _whitening(columns: Reals) -> Floats:
    """The combinations of the columns that are an orthonormal basis."""
    products = products_of(columns, columns, True)
    lengths = np.sqrt(products.diagonal()) + np.finfo(float).tiny ** 0.25
    variances, axes = np.linalg.eigh(products / np.outer(lengths, lengths))
    kept = variances > _COLLINEAR
    # A column of zeros must not bring the rounding errors of its huge factor.
    factors = (products.diagonal() > 0) / lengths
    return np.asarray(axes[:, kept].T / np.sqrt(variances[kept])[:, None] * factors)


@kernel
def _less_sum(values: Floats, columns: Reals, slopes: Floats) -> Floats:
    left = values.copy()
    for start in range(0, len(left), _ROWS_IN_CACHE):
        part = left[start : start + _ROWS_IN_CACHE]
        for number, slope in enumerate(slopes):
            column = columns[number][start:]
            for row in range(len(part)):
                part[row] -= slope * column[row]
    return left


def logistic_chances(flags: Singles, basis: Singles) -> Singles:
    """Each row's chance of a 1, from a constant and an orthonormal basis with a mean of 0."""
    scale = np.float32(np.sqrt(len(flags)))  # It gives each column a variance of 1.
    weights, share = np.zeros(1 + len(basis)), flags.mean(dtype=np.float64)
    weights[0] = np.log(share / (1 - share))
    ridge, best, step = _RIDGE * np.eye(len(weights)), -np.inf, np.zeros(len(weights))
    for _ in range(_MOST_NEWTON_STEPS):
        tried = (weights + step).astype(np.float32)
        logits = tried[0] + (scale * tried[1:]) @ basis
        guesses = (1 + np.tanh(logits / 2)) / 2
        of_outcomes = np.maximum(np.abs(1 - flags - guesses), _LEAST_CHANCE)
        fit = np.log(of_outcomes).sum(dtype=np.float64)
        if fit < best:  # The step went too far.
            step /= 2
            continue
        weights, best, chances = weights + step, fit, guesses
        errors, spreads = flags - chances, np.sqrt(chances * (1 - chances))
        by_column = scale * products_of(basis, errors[None], False)[:, 0]
        slope = np.append(errors.sum(dtype=np.float64), by_column) - _RIDGE * weights
        parts = (
            np.vstack([spreads[rows], basis[:, rows] * (scale * spreads[rows])])
            for rows in batches(len(flags), 8 * _ROWS_IN_CACHE)
        )
        curvature = sum(products_of(part, part, True) for part in parts)
        step[:] = np.linalg.solve(curvature + ridge, slope)
        if slope @ step < 2 * _SETTLED:
            break
    return np.asarray(chances)
