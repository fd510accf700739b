"""The target as the flips see it, in each of the ways in which rows can be compared.

A slow feature that is built from the target's past, such as a price, is high where the target has
been above its mean over the whole sample. From then on the target must be below that mean, so the
feature seems to predict it. Each symbol of a panel adds to that bias. The contrast with the past
has none: it sets each feature against its own past, and each target against its own future.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Floats, Singles
from mifs.fitting.regression import make_orthonormal, residual
from mifs.inference.flips.drift import Waves
from mifs.inference.flips.memory import MOST_AUTOCORRELATION, calm_weights, memory_of
from mifs.inference.flips.order import MOST_BLOCKS, RowOrder
from mifs.inference.flips.running import Weighting, averaged_over_span
from mifs.inference.flips.sizes import beyond_later_rows, sizes_of

Kind = Literal["with_the_mean", "with_the_past", "across_symbols"]

FEWEST_BLOCKS = 12

_STRETCHES_PER_BLOCK = 3
_LEAST_LIMIT = 6  # In standard deviations.
_LIMIT_PER_ROOT_OF_ROWS = 0.25  # One outlier then adds a sixteenth to the variance.
_ROUNDING = 1e-5


class OrderedTarget(NamedTuple):
    """One form of the target, in the order of the flips."""

    values: Floats
    order: RowOrder
    span: int
    """Each is set against the mean features of so many rows, up to its own."""
    is_numeric: bool
    """Whether they may have outliers and spells of volatility, unlike classes and ranks."""
    is_cross_section: bool
    of_size: bool = False
    """Whether it is their size that is tested."""
    neutral: Callable[[Floats], Floats] = np.asarray
    """Takes out of their sizes what the columns of `neutralize` explain."""


@dataclass(frozen=True)
class Contrast:
    """Its arrays follow the order of the outcomes, and are weighted."""

    kind: Kind
    outcomes: OrderedTarget
    weighting: Weighting
    """What is done to a feature, after its mean over the span has been taken."""
    target: Floats
    """Without its level and the picks, and with a variance of 1."""
    basis: Singles
    """Of the picks, treated as the candidates are."""
    blocks: Codes
    """Each row's block of dates."""
    variance_factor: float
    """The factor by which a sum varies more than its blocks show. 1 without memory."""

    @cached_property
    def common_waves(self) -> Waves:
        """How the mean drifts that all symbols share."""
        return Waves.of(self.target, self.basis, self.blocks, self.outcomes.of_size)

    @cached_property
    def own_waves(self) -> Waves:
        """How each symbol's own mean drifts."""
        stretches = self.outcomes.order.stretches
        return Waves.of(self.target, self.basis, stretches, self.outcomes.of_size)


def make_contrast(kind: Kind, outcomes: OrderedTarget, terms: Singles) -> Contrast | None:
    """Given the picks' terms. None if too few blocks or nothing of the target is left."""
    order, values, starts = outcomes.order, outcomes.values, outcomes.order.symbol_starts
    if outcomes.span > 1:
        terms = averaged_over_span(terms, starts, outcomes.span)
    is_by_date = outcomes.is_cross_section or kind == "across_symbols"
    if is_by_date:
        (values,) = order.less_date_means(values[None])
    # Each form of the terms overwrites the last, since they are the largest thing in memory.
    room = np.empty((len(terms) + 1, len(values)), np.float32)

    def terms_as_outcomes() -> Singles:
        return order.less_date_means(terms, room[:-1]) if is_by_date else terms

    known = order.less_symbol_means(terms_as_outcomes(), room[:-1])
    (deviations,) = order.less_symbol_means(values[None])
    noise = residual(deviations, known)
    if _size(noise) <= _ROUNDING * _size(outcomes.values):
        return None
    is_numeric = outcomes.is_numeric and not outcomes.of_size
    if outcomes.of_size:
        values = noise = _sizes(noise, known, outcomes)
    memory, weights = 0, np.ones(len(noise))
    if order.is_time:
        shortest = max(order.date_count // (MOST_BLOCKS * _STRETCHES_PER_BLOCK), 1)
        memory = memory_of(noise, order, shortest)
    # Targets that overlap would give a row's weight a look at its own target.
    if order.is_time and is_numeric and not memory:
        symbol_means = values - deviations  # They hold the future, so they go back in.
        weights = calm_weights(noise + symbol_means - symbol_means.mean(), starts)
    count, variance_factor = _blocks(order.date_count, memory, order.symbol_count > 1)
    if count < FEWEST_BLOCKS:
        return None

    forward = backward = Weighting.plain(weights)
    if kind == "with_the_past":
        forward, backward = (Weighting.recursive(weights, starts, step) for step in (1, -1))
    else:  # Only the contrast with the past takes out each symbol's level.
        known = terms_as_outcomes()
    known = backward.of(known, starts, room)
    target = _unexplained(backward.of(values[None], starts)[0], known, is_numeric)
    basis = make_orthonormal(forward.of(terms, starts, room))
    target = residual(target, basis)
    if 2 * len(basis) > len(target) or _size(target) <= _ROUNDING * _size(noise):
        return None
    target = target / np.sqrt(target @ target / (len(target) - len(basis)))
    return Contrast(kind, outcomes, forward, target, basis, order.blocks(count), variance_factor)


def _blocks(dates: int, memory: int, is_panel: bool) -> tuple[int, float]:
    """How many there are, and by what factor a sum varies more than they show."""
    count, stretches_per_block = min(dates, MOST_BLOCKS), float(_STRETCHES_PER_BLOCK)
    if not memory:
        return count, 1
    if is_panel:  # The waves of a single series show all of its memory, in blocks of any length.
        stretches = dates // memory
        count = min(max(stretches // _STRETCHES_PER_BLOCK, FEWEST_BLOCKS), stretches)
        stretches_per_block = stretches / max(count, 1)
    return count, 1 + 2 * MOST_AUTOCORRELATION / stretches_per_block


def _sizes(noise: Floats, known: Singles, outcomes: OrderedTarget) -> Floats:
    sizes, order = outcomes.neutral(sizes_of(noise))[None], outcomes.order
    if outcomes.is_cross_section:
        sizes = order.less_date_means(sizes)
    return beyond_later_rows(residual(order.less_symbol_means(sizes)[0], known), order)


def _unexplained(target: Floats, terms: Singles, may_have_outliers: bool) -> Floats:
    left = residual(target, terms)
    # A fixed limit would shift the mean of skewed returns most where they are volatile, and with
    # enough rows that would pass for direction.
    limit = max(_LEAST_LIMIT, _LIMIT_PER_ROOT_OF_ROWS * np.sqrt(len(left))) * _size(left)
    if may_have_outliers and max(left.max(), -left.min()) > limit:
        return residual(left.clip(-limit, limit), terms)
    return left


def _size(values: Floats) -> float:
    return float(np.sqrt(values @ values / len(values)))
