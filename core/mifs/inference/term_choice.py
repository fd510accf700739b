"""Which of the picks' terms are worth taking out of the target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Singles
from mifs.base.runtime import batches
from mifs.fitting.regression import residual
from mifs.inference.flips.order import RowOrder
from mifs.inference.flips.sizes import beyond_later_rows, sizes_of
from mifs.inference.pick_terms import CandidateTerms, Term

_LEAST_T = 2.5
_ROWS_PER_TERM = 10
_LEAST_SHARE_LEFT = 1e-6
_ROUNDING = 1e-12
_ROWS_PER_PRODUCT = 1 << 14


class Terms(NamedTuple):
    """Each by term and row."""

    of_numbers: Singles
    """Those that explain the target's value or size. For classes, the same as `of_groups`."""
    of_groups: Singles
    """And those that explain only the cuts between its groups."""


def chosen_terms(
    candidates: CandidateTerms, cuts: list[Flags], numbers: Floats | None, order: RowOrder
) -> Terms:
    """The lines, and those curves that explain more of the target.

    A curve that explains nothing is left out, since each term takes some power from slow features.
    """
    terms, rows = [*candidates.lines, *candidates.curves], len(order.rows)
    forms = [Term(np.asarray, form) for form in (numbers, *cuts) if form is not None]
    products = _products_within_symbols(terms + forms, order)
    chosen = list(range(len(candidates.lines)))
    if numbers is not None:
        with_numbers = products[: len(terms) + 1, : len(terms) + 1]
        chosen = _choose(with_numbers, chosen, len(terms), rows)
        noise = _noise(numbers, _stacked(terms, chosen, rows), order)
        sizes = beyond_later_rows(order.less_symbol_means(sizes_of(noise)[None])[0], order)
        chosen = _choose(
            _bordered(with_numbers, [*terms, forms[0]], sizes), chosen, len(terms), rows
        )
    values = _stacked(terms, _choose(products, chosen, len(terms), rows), rows)
    return Terms(values if numbers is None else values[: len(chosen)], values)


def _noise(numbers: Floats, terms: Singles, order: RowOrder) -> Floats:
    """What the terms leave of the numbers within symbols. It overwrites them."""
    known = order.less_symbol_means(terms, out=terms)
    return residual(order.less_symbol_means(numbers[None])[0], known)


def _bordered(products: Floats, terms: Sequence[Term], deviations: Floats) -> Floats:
    """The products of these terms, with one more column."""
    parts = batches(len(deviations), _ROWS_PER_PRODUCT)
    border = np.array([[sum(term.on(rows) @ deviations[rows] for rows in parts)] for term in terms])
    return np.block([[products, border], [border.T, deviations @ deviations]])


def _stacked(terms: Sequence[Term], chosen: list[int], rows: int) -> Singles:
    values = np.empty((len(chosen), rows), np.float32)
    for place, term in enumerate(chosen):
        values[place] = terms[term].on(slice(None))
    return values


def _products_within_symbols(terms: Sequence[Term], order: RowOrder) -> Floats:
    """The sums of products of the terms, each less its symbols' means."""
    starts = order.symbol_starts
    products, sums = np.zeros((len(terms), len(terms))), np.zeros((len(terms), len(starts) - 1))
    for rows in batches(len(order.rows), _ROWS_PER_PRODUCT):
        values = np.array([term.on(rows) for term in terms], np.float64)
        products += values @ values.T
        symbols = slice(
            starts.searchsorted(rows.start, "right") - 1, starts.searchsorted(rows.stop)
        )
        sums[:, symbols] += np.add.reduceat(values, (starts[symbols] - rows.start).clip(0), axis=1)
    within = products - (sums / np.diff(starts)) @ sums.T
    varies = within.diagonal() > _ROUNDING * products.diagonal()
    return np.asarray(within * np.outer(varies, varies))


def _choose(products: Floats, required: list[int], terms: int, rows: int) -> list[int]:
    """A forward regression on the sums of products, in which the targets follow the terms."""
    chosen, at_first, products = list(required), products.diagonal(), products.copy()

    def take_out(term: int) -> None:
        if products[term, term] > _LEAST_SHARE_LEFT * at_first[term]:
            products[:] -= np.outer(products[term], products[term]) / products[term, term]

    for term in chosen:
        take_out(term)
    while len(chosen) < rows / _ROWS_PER_TERM:
        left = products.diagonal().copy()
        left[left <= _LEAST_SHARE_LEFT * at_first] = np.inf
        shares = (products[:terms, terms:] ** 2 / left[terms:]).max(axis=1) / left[:terms]
        if rows * shares.max() < _LEAST_T**2:
            break
        chosen.append(int(shares.argmax()))
        take_out(chosen[-1])
    return chosen
