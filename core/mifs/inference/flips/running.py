"""Running means along each symbol's rows."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers, Singles
from mifs.base.compiling import inner_kernel, kernel
from mifs.base.vectors import Vector
from mifs.fitting.regression import Columns


class Weighting(NamedTuple):
    """By row: it becomes `own` times itself, less `past` times a sum of the rows before it."""

    own: Singles
    past: Singles
    """Empty where no row is set against the past."""
    later: Singles
    """Its weight in that sum."""

    @classmethod
    def plain(cls, weights: Floats) -> "Weighting":
        """Each row times its weight."""
        nothing = np.empty(0, np.float32)
        return cls(weights.astype(np.float32), nothing, nothing)

    @classmethod
    def against_the_past(cls, weights: Floats, symbol_starts: Integers) -> "Weighting":
        """Recursive residuals of weighted rows: independent ones stay uncorrelated and as large."""
        return cls(*_recursive_weights(weights, symbol_starts))


@inner_kernel
def weigh_row(value: Vector, total: Vector, row: int, by: Weighting) -> tuple[Vector, Vector]:
    """A number or a vector as it becomes, and the sum of the past with it."""
    at = np.uint64(row)
    if not len(by.past):
        return value * by.own[at], total
    return value * by.own[at] - total * by.past[at], total + value * by.later[at]


@kernel
def weighed(columns: Columns, by: Weighting, symbol_starts: Integers) -> Columns:
    """By column and row."""
    found = np.empty(columns.shape, columns.dtype)
    for number in range(len(columns)):
        column, weighted = columns[number], found[number]
        for symbol in range(len(symbol_starts) - 1):
            total = 0.0
            for row in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
                weighted[np.uint64(row)], total = weigh_row(column[np.uint64(row)], total, row, by)
    return found


@kernel
def averaged_over_span(columns: Singles, symbol_starts: Integers, span: int) -> Singles:
    """By column and row: the mean of each row's symbol's last `span` rows."""
    means = np.empty_like(columns)
    for number in range(len(columns)):
        for symbol in range(len(symbol_starts) - 1):
            rows, total = slice(symbol_starts[symbol], symbol_starts[symbol + 1]), 0.0
            values, mean = columns[number][rows], means[number][rows]
            for row in range(len(values)):
                total += np.float64(values[row]) - (values[row - span] if row >= span else 0)
                mean[row] = total / min(row + 1, span)
    return means


@kernel
def _recursive_weights(
    weights: Floats, symbol_starts: Integers
) -> tuple[Singles, Singles, Singles]:
    own, past, later = np.empty((3, len(weights)), np.float32)
    for symbol in range(len(symbol_starts) - 1):
        before = 0.0
        for row in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
            later[row] = square = weights[row] ** 2
            own[row] = weight = weights[row] * np.sqrt(before / (before + square))
            past[row] = weight / before if before else 0
            before += square
    return own, past, later
