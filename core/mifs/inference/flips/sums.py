"""A walk over the table: each curve of each feature times the target, summed in blocks.

A row of a strip of scores becomes one vector of all its curves, and nothing is stored by row.
"""

import inspect
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Integers, Singles, aligned_zeros
from mifs.base.compiling import inner_kernel, kernel
from mifs.base.vectors import STRIP, Vector, add_to, joined, load, load_like, zeros
from mifs.inference.flips.contrasts import Contrast
from mifs.inference.flips.running import Weighting, weigh_row
from mifs.inference.normal_scores import STEPS_PER_DEVIATION, TAIL, Scores

CURVES = 4
LINE, SQUARE, HIGH_TAIL, LOW_TAIL = range(CURVES)

_WIDTH = CURVES * STRIP
_TERMS_PER_WALK = 4  # Their sums fill half of the registers.
_ROWS_PER_SUM = 4096  # Single precision would lose what is added to a longer one.


class Sums(NamedTuple):
    """The last axis is by strip, curve and series. The picks have been taken out of both sides."""

    products: Singles
    """With the target, by block."""
    squares: Singles
    """By block."""
    by_block: Singles
    by_stretch: Singles
    between_symbols: Singles
    """How much the squared products of whole symbols exceed those of their blocks."""
    explained: Singles
    """The squares that the picks took out."""


class _Walk(NamedTuple):
    """A contrast, as kernels take it."""

    symbol_starts: Integers
    span: int
    weighting: Weighting
    target: Singles
    basis: Singles
    blocks: Codes
    stretches: Codes


class Summation:
    """Sums any strips in one contrast."""

    def __init__(self, contrast: Contrast) -> None:
        order, span = contrast.outcomes.order, contrast.outcomes.span
        self._walk = _Walk(
            order.symbol_starts,
            span,
            contrast.weighting,
            contrast.target.astype(np.float32),
            contrast.basis,
            contrast.blocks,
            order.stretches,
        )
        self._counts = int(contrast.blocks.max()) + 1, int(order.stretches[-1]) + 1

    def sums(self, strips: list[Scores]) -> Sums:
        """Each strip is by row and series."""
        blocks, stretches, terms = *self._counts, len(self._walk.basis)
        heights = blocks, blocks, blocks, stretches, 1, terms + _TERMS_PER_WALK
        found = [aligned_zeros((len(strips), height, _WIDTH), np.float32) for height in heights]
        for strip, (*sums, loadings) in zip(strips, zip(*found, strict=True), strict=True):
            _add_loadings(strip, self._walk, loadings)
            _add_sums(strip, self._walk, loadings[:terms], *sums)
        products, squares, by_block, by_stretch, (between_symbols,), loadings = (
            one.transpose(1, 0, 2).reshape(one.shape[1], -1) for one in found
        )
        explained = (loadings[:terms] ** 2).sum(axis=0)
        return Sums(products, squares, by_block, by_stretch, between_symbols, explained)


def curves_of(scores: Scores) -> Singles:
    """Of one series, by curve and row."""
    return np.array(inspect.unwrap(_curves)(scores), np.float32)


@kernel
def _add_loadings(strip: Scores, walk: _Walk, loadings: Singles) -> None:
    """By term and column: the products of the curves with the basis. Spare rows follow."""
    terms, starts = len(walk.basis), walk.symbol_starts
    for term in range(0, terms, _TERMS_PER_WALK):
        a, b, c, d = [walk.basis[min(term + n, terms - 1)] for n in range(_TERMS_PER_WALK)]
        for symbol in range(len(starts) - 1):
            first, end, recent, past = starts[symbol], starts[symbol + 1], _zeros(), _zeros()
            for start in range(first, end, _ROWS_PER_SUM):
                by_a = by_b = by_c = by_d = _zeros()
                for row in range(start, min(start + _ROWS_PER_SUM, end)):
                    curves, recent, past = _treated(strip, row, first, recent, past, walk)
                    at = np.uint64(row)
                    by_a, by_b = by_a + curves * a[at], by_b + curves * b[at]
                    by_c, by_d = by_c + curves * c[at], by_d + curves * d[at]
                for n, total in enumerate((by_a, by_b, by_c, by_d)):
                    add_to(loadings, term + n, total)


@kernel
def _add_sums(
    strip: Scores,
    walk: _Walk,
    loadings: Singles,
    products: Singles,
    squares: Singles,
    by_block: Singles,
    by_stretch: Singles,
    between_symbols: Singles,
) -> None:
    """The first five of `Sums`. A cell is one symbol's rows in one block."""
    starts = walk.symbol_starts
    for symbol in range(len(starts) - 1):
        row, end = starts[symbol], starts[symbol + 1]
        recent = past = of_symbol = of_cell = _zeros()
        while row < end:
            block, stretch = walk.blocks[row], walk.stretches[row]
            square = total = _zeros()
            while row < end and _is_in(walk, row, block, stretch):
                curves, recent, past = _treated(strip, row, starts[symbol], recent, past, walk)
                for term in range(len(loadings)):
                    curves -= load_like(loadings, term, curves) * walk.basis[term, np.uint64(row)]
                of_cell += curves * walk.target[np.uint64(row)]
                square, total, row = square + curves * curves, total + curves, row + 1
            add_to(squares, block, square)
            add_to(by_block, block, total)
            add_to(by_stretch, stretch, total)
            if row == end or walk.blocks[row] != block:
                add_to(products, block, of_cell)
                add_to(between_symbols, 0, of_symbol * of_cell * 2)
                of_symbol, of_cell = of_symbol + of_cell, _zeros()


@inner_kernel
def _is_in(walk: _Walk, row: int, block: int, stretch: int) -> bool:
    at = np.uint64(row)
    return bool(walk.blocks[at] == block and walk.stretches[at] == stretch)


@inner_kernel
def _treated(
    strip: Scores, row: int, first: int, recent: Vector, past: Vector, walk: _Walk
) -> tuple[Vector, Vector, Vector]:
    """A row's curves as the contrast sees them, and its symbol's two running sums after it."""
    curves = _curves_in(strip, row)
    if walk.span > 1:
        recent += curves
        if row - walk.span >= first:
            recent -= _curves_in(strip, row - walk.span)
        curves = recent * (1 / min(row - first + 1, walk.span))
    curves, past = weigh_row(curves, past, row, walk.weighting)
    return curves, recent, past


@inner_kernel
def _curves_in(strip: Scores, row: int) -> Vector:
    line, square, high, low = _curves(load(strip, row))
    return joined(joined(line, square), joined(high, low))


@inner_kernel
def _curves(scores: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """Of a vector in a kernel, or of an array outside one."""
    line = scores * np.float32(1 / STEPS_PER_DEVIATION)
    return line, line * line, line > TAIL, line < -TAIL


@inner_kernel
def _zeros() -> Vector:
    half = joined(zeros(), zeros())
    return joined(half, half)
