"""The target as the flips see it, in each of the ways in which rows can be compared.

A slow feature that is built from the target's past, such as a price, is high where the target has
been above its mean over the whole sample. From then on the target must be below that mean, so the
feature seems to predict it. Each symbol of a panel adds to that bias. The contrast with the past
has none: it sets each feature against its own past, and each target against its own future.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from mifs.base.arrays import Floats, Integers, Singles
from mifs.base.indexing import starts_of
from mifs.fitting.regression import less_group_means, orthonormal, residual
from mifs.inference.flips.drift import Waves
from mifs.inference.flips.memory import MOST_AUTOCORRELATION, calm_weights, memory_of
from mifs.inference.flips.running import average_over_span, less_past_mean, weigh
from mifs.inference.flips.sizes import beyond_later_rows, sizes_of
from mifs.table.prepare.timeline import Timeline

Kind = Literal["with_the_mean", "with_the_past", "across_symbols"]

MOST_BLOCKS = 200
FEWEST_BLOCKS = 12

_STRETCHES_PER_BLOCK = 3
_LEAST_LIMIT = 6  # In standard deviations.
_LIMIT_PER_ROOT_OF_ROWS = 0.25  # One outlier then adds a sixteenth to the variance.
_ROUNDING = 1e-5


class OrderedTarget(NamedTuple):
    """The target, by symbol and within each by date."""

    values: Floats
    rows: Integers
    """Their places in the timeline."""
    dates: Integers
    symbols: Integers
    span: int
    """Each is set against the mean features of so many rows, up to its own."""
    is_time: bool
    is_numeric: bool
    """Whether they may have outliers and spells of volatility, unlike classes and ranks."""
    is_cross_section: bool
    of_size: bool = False
    """Whether it is their size that is tested."""

    @classmethod
    def in_time(
        cls, values: Floats, timeline: Timeline, span: int, is_numeric: bool, is_cross_section: bool
    ) -> Self:
        """Of a time series or a panel."""
        rows = timeline.by_symbol
        dates, symbols = timeline.dates[rows], timeline.symbols[rows]
        return cls(values[rows], rows, dates, symbols, span, True, is_numeric, is_cross_section)

    @classmethod
    def independent(cls, values: Floats, is_numeric: bool) -> Self:
        """In a random order, since such rows may be sorted by their target."""
        rows, places = np.random.default_rng(0).permutation(len(values)), np.arange(len(values))
        return cls(values[rows], rows, places, np.zeros_like(rows), 1, False, is_numeric, False)

    @property
    def is_panel(self) -> bool:
        """Whether there are several symbols."""
        return bool(self.symbols[-1])


@dataclass(frozen=True)
class Contrast:
    """Its arrays follow the order of the outcomes, and are weighted."""

    kind: Kind
    outcomes: OrderedTarget
    symbol_starts: Integers
    weights: Floats
    target: Floats
    """Without its level and the picks, and with a variance of 1."""
    basis: Floats
    """Of the picks, treated as the candidates are."""
    blocks: Integers
    """Each row's block of dates."""
    variance_factor: float
    """The factor by which a sum varies more than its blocks show. 1 without memory."""

    def treat(self, columns: Singles) -> None:
        """Do to features, by row and column, what was done to the picks. They change in place."""
        average_over_span(columns, self.symbol_starts, self.outcomes.span)
        if self._is_weighted:
            weigh(columns, self.weights)
        if self.kind == "with_the_past":
            less_past_mean(columns, self.weights, self.symbol_starts)

    @cached_property
    def _is_weighted(self) -> bool:
        return bool(np.ptp(self.weights))

    @cached_property
    def stretches(self) -> Integers:
        """Each row's part of the symbols' histories, laid end to end."""
        rows = len(self.target)
        return np.arange(rows) * min(rows, MOST_BLOCKS) // rows

    @cached_property
    def common_waves(self) -> Waves:
        """How the mean drifts that all symbols share."""
        return Waves.of(self.target, self.basis, self.blocks, self.outcomes.of_size)

    @cached_property
    def own_waves(self) -> Waves:
        """How each symbol's own mean drifts."""
        return Waves.of(self.target, self.basis, self.stretches, self.outcomes.of_size)


def make_contrast(kind: Kind, outcomes: OrderedTarget, terms: Floats) -> Contrast | None:
    """Given the picks' terms. None if too few blocks or nothing of the target is left."""
    starts, dates = starts_of(outcomes.symbols), outcomes.dates
    by_row = np.ascontiguousarray(terms[:, outcomes.rows].T, np.float32)
    average_over_span(by_row, starts, outcomes.span)
    columns = np.vstack([outcomes.values, by_row.T])
    if outcomes.is_cross_section or kind == "across_symbols":
        columns = less_group_means(columns, dates)

    deviations = less_group_means(columns, outcomes.symbols)
    known = orthonormal(deviations[1:])
    noise = residual(deviations[0], known)
    if noise.std() <= _ROUNDING * outcomes.values.std():
        return None
    is_numeric = outcomes.is_numeric and not outcomes.of_size
    if outcomes.of_size:
        columns[0] = deviations[0] = noise = _sizes(noise, known, outcomes, starts)
    date_count, memory, weights = int(dates.max()) + 1, 0, np.ones(len(noise))
    if outcomes.is_time:
        shortest = max(date_count // (MOST_BLOCKS * _STRETCHES_PER_BLOCK), 1)
        memory = memory_of(noise, dates, outcomes.symbols, shortest)
    # Targets that overlap would give a row's weight a look at its own target.
    if outcomes.is_time and is_numeric and not memory:
        symbol_means = columns[0] - deviations[0]  # They hold the future, so they go back in.
        weights = calm_weights(noise + symbol_means - symbol_means.mean(), starts)
    count, variance_factor = _blocks(date_count, memory, outcomes.is_panel)
    if count < FEWEST_BLOCKS:
        return None

    as_outcomes, as_features = _without_levels(kind, columns, by_row, weights, starts)
    basis = orthonormal(as_features)
    target = residual(_unexplained(as_outcomes, is_numeric), basis)
    if 2 * len(basis) > len(target) or target.std() <= _ROUNDING * noise.std():
        return None
    target /= np.sqrt(target @ target / (len(target) - len(basis)))
    blocks = dates * count // date_count
    return Contrast(kind, outcomes, starts, weights, target, basis, blocks, variance_factor)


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


def _sizes(noise: Floats, known: Floats, outcomes: OrderedTarget, starts: Integers) -> Floats:
    sizes = sizes_of(noise)[None]
    if outcomes.is_cross_section:
        sizes = less_group_means(sizes, outcomes.dates)
    left = residual(less_group_means(sizes, outcomes.symbols)[0], known)
    return beyond_later_rows(left, outcomes.symbols, starts) if outcomes.is_time else left


def _without_levels(
    kind: Kind, columns: Floats, terms: Singles, weights: Floats, starts: Integers
) -> tuple[Floats, Floats]:
    """Weighted, by column and row: the target and the terms as outcomes, and those as features."""
    if kind != "with_the_past":
        return np.vstack([columns * weights, weights]), np.vstack([terms.T * weights, weights])
    backward = np.ascontiguousarray((columns * weights).T[::-1], np.float32)
    less_past_mean(backward, weights[::-1].copy(), len(weights) - starts[::-1])
    forward = terms * weights[:, None].astype(np.float32)
    less_past_mean(forward, weights, starts)
    return backward[::-1].T.astype(np.float64), forward.T.astype(np.float64)


def _unexplained(columns: Floats, may_have_outliers: bool) -> Floats:
    """What the other columns leave of the first."""
    known = orthonormal(columns[1:])
    left = residual(columns[0], known)
    # A fixed limit would shift the mean of skewed returns most where they are volatile, and with
    # enough rows that would pass for direction.
    limit = max(_LEAST_LIMIT, _LIMIT_PER_ROOT_OF_ROWS * np.sqrt(len(left))) * left.std()
    return residual(left.clip(-limit, limit), known) if may_have_outliers else left
