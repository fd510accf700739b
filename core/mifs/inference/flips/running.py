"""Running means along each symbol's rows."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers, Reals, Singles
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
    step: int = 1
    """With -1, time runs backward."""

    @classmethod
    def plain(cls, weights: Floats) -> "Weighting":
        """Each row times its weight."""
        nothing = np.empty(0, np.float32)
        return cls(weights.astype(np.float32), nothing, nothing)

    @classmethod
    def recursive(cls, weights: Floats, symbol_starts: Integers, step: int) -> "Weighting":
        """Recursive residuals of weighted rows: independent ones stay uncorrelated and as large."""
        own, past, later = np.empty((3, len(weights)), np.float32)
        _fill_recursive(weighting := cls(own, past, later, step), weights, symbol_starts)
        return weighting

    def of(self, columns: Columns, symbol_starts: Integers, room: Columns | None = None) -> Columns:
        """By column and row. Where that leaves their levels in, a weighted constant follows.

        They are written into `room`, which may begin with the columns themselves.
        """
        count = len(columns) + (not len(self.past))
        weighted = np.empty((count, len(self.own)), columns.dtype) if room is None else room[:count]
        weighted[len(columns) :] = self.own
        _weigh(columns, self, symbol_starts, weighted)
        return weighted


@inner_kernel
def weigh_row(value: Vector, total: Vector, row: int, by: Weighting) -> tuple[Vector, Vector]:
    """A number or a vector as it becomes, and the sum of the past with it."""
    at = np.uint64(row)
    if not len(by.past):
        return value * by.own[at], total
    return value * by.own[at] - total * by.past[at], total + value * by.later[at]


@kernel
def _weigh(columns: Reals, by: Weighting, symbol_starts: Integers, weighted: Reals) -> None:
    for number in range(len(columns)):
        column, found = columns[number], weighted[number]
        for symbol in range(len(symbol_starts) - 1):
            total = 0.0
            for row in _rows_of(symbol, symbol_starts, by.step):
                found[np.uint64(row)], total = weigh_row(column[np.uint64(row)], total, row, by)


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
def _fill_recursive(by: Weighting, weights: Floats, symbol_starts: Integers) -> None:
    for symbol in range(len(symbol_starts) - 1):
        before = 0.0
        for row in _rows_of(symbol, symbol_starts, by.step):
            by.later[row] = square = weights[row] ** 2
            by.own[row] = weight = weights[row] * np.sqrt(before / (before + square))
            by.past[row] = weight / before if before else 0
            before += square


@inner_kernel
def _rows_of(symbol: int, symbol_starts: Integers, step: int) -> range:
    first, end = symbol_starts[symbol], symbol_starts[symbol + 1]
    return range(first, end) if step > 0 else range(end - 1, first - 1, -1)
