"""One pass over the table: each curve of each feature times the target, summed in blocks."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers, Singles
from mifs.base.compiling import inner_kernel, kernel
from mifs.inference.flips.contrasts import Contrast
from mifs.inference.normal_scores import STEPS_PER_DEVIATION, TAIL, Scores

CURVES = 4
LINE, SQUARE, HIGH_TAIL, LOW_TAIL = range(CURVES)

_TERMS_PER_PASS = 4


class Sums(NamedTuple):
    """The last axis is by curve and series. The picks have been taken out of both sides."""

    products: Floats
    """With the target, by block."""
    squares: Floats
    """By block."""
    by_block: Floats
    by_stretch: Floats
    between_symbols: Floats
    """How much the squared products of whole symbols exceed those of their blocks."""
    explained: Floats
    """The squares that the picks took out."""


class Summation:
    """Sums any series in one contrast."""

    def __init__(self, contrast: Contrast) -> None:
        self._contrast = contrast
        terms, rows = contrast.basis.shape
        self._basis = np.zeros((rows, terms + -terms % _TERMS_PER_PASS), np.float32)
        self._basis[:, :terms] = contrast.basis.T
        self._target = contrast.target.astype(np.float32)
        self._layout = contrast.symbol_starts, contrast.blocks, contrast.stretches

    def sums(self, scores: Scores, series: Integers) -> Sums:
        """Of these columns of the scores."""
        columns = curves_of(scores, self._contrast.outcomes.rows, series)
        self._contrast.treat(columns)
        loadings = self._basis.T @ columns
        found = _sum(columns, self._basis, loadings, self._target, *self._layout)
        return Sums(*found, explained=(loadings**2).sum(axis=0))


@kernel
def curves_of(scores: Scores, rows: Integers, series: Integers) -> Singles:
    """By row, and by curve and series."""
    width = len(series)
    curves = np.empty((len(rows), CURVES * width), np.float32)
    unit, tail = np.float32(1 / STEPS_PER_DEVIATION), np.float32(TAIL)
    for place in range(len(rows)):
        row, by_series = curves[place], scores[rows[place]]
        for column in range(width):
            row[column] = by_series[np.uint64(series[column])] * unit
        squares, high, low = row[width : 2 * width], row[2 * width : 3 * width], row[3 * width :]
        for column in range(width):
            squares[column] = row[column] * row[column]
        for column in range(width):
            high[column] = row[column] > tail
        for column in range(width):
            low[column] = row[column] < -tail
    return curves


@kernel
def _sum(
    columns: Singles,
    basis: Singles,
    loadings: Singles,
    target: Singles,
    symbol_starts: Integers,
    blocks: Integers,
    stretches: Integers,
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The first five of `Sums`. The columns are used up."""
    width = columns.shape[1]
    products, squares, by_block = np.zeros((3, blocks.max() + 1, width))
    by_stretch, between_symbols = np.zeros((stretches[-1] + 1, width)), np.zeros(width)
    # Rows are first summed in single precision, within one symbol, block and stretch.
    recent = np.zeros((3, width), np.float32)
    of_cell, of_symbol = np.zeros((2, width))
    for symbol in range(len(symbol_starts) - 1):
        end = symbol_starts[symbol + 1]
        of_symbol[:] = 0
        for row in range(symbol_starts[symbol], end):
            _add_row(recent, columns, basis, loadings, target[row], row)
            block, stretch = blocks[row], stretches[row]
            ends_cell = row + 1 == end or blocks[row + 1] != block
            if ends_cell or stretches[row + 1] != stretch:
                _move(recent, of_cell, squares, by_block, block, by_stretch, stretch)
            if ends_cell:
                _end_cell(of_cell, of_symbol, between_symbols, products, block)
    return products, squares, by_block, by_stretch, between_symbols


@inner_kernel
def _add_row(
    recent: Singles,
    columns: Singles,
    basis: Singles,
    loadings: Singles,
    target: np.float32,
    row: int,
) -> None:
    for term in range(0, len(loadings), _TERMS_PER_PASS):
        a, b, c, d = (
            basis[row, term],
            basis[row, term + 1],
            basis[row, term + 2],
            basis[row, term + 3],
        )
        for column in range(columns.shape[1]):
            first = a * loadings[term, column] + b * loadings[term + 1, column]
            columns[row, column] -= first + (
                c * loadings[term + 2, column] + d * loadings[term + 3, column]
            )
    for column in range(columns.shape[1]):
        value = columns[row, column]
        recent[0, column] += value * target
        recent[1, column] += value * value
        recent[2, column] += value


@inner_kernel
def _move(
    recent: Singles,
    of_cell: Floats,
    squares: Floats,
    by_block: Floats,
    block: int,
    by_stretch: Floats,
    stretch: int,
) -> None:
    for column in range(len(of_cell)):
        of_cell[column] += recent[0, column]
        squares[block, column] += recent[1, column]
        by_block[block, column] += recent[2, column]
        by_stretch[stretch, column] += recent[2, column]
    for kind in range(len(recent)):
        for column in range(len(of_cell)):
            recent[kind, column] = 0


@inner_kernel
def _end_cell(
    of_cell: Floats, of_symbol: Floats, between_symbols: Floats, products: Floats, block: int
) -> None:
    for column in range(len(of_cell)):
        products[block, column] += of_cell[column]
        between_symbols[column] += 2 * of_symbol[column] * of_cell[column]
        of_symbol[column] += of_cell[column]
        of_cell[column] = 0
