"""What the target remembers: its volatility, and its level."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel
from mifs.inference.flips.order import RowOrder

MOST_AUTOCORRELATION = 0.15

_GROWTH = 1.3
_HALF_LIFE = 25
_SHRINKAGE = 0.15
_MOST_WEIGHT = 1.6  # A stretch of small positions has small effects too, and must not rule.
_ROWS_AT_FIRST = 5.0  # A symbol starts as if it had had so many usual rows.


def memory_of(values: Floats, order: RowOrder, shortest: int) -> int:
    """The dates in a stretch whose sum hardly foretells that of the next. 0 if `shortest` do.

    Each symbol's values have a mean of 0.
    """

    def foretells(length: int) -> bool:
        stretch_of_date = np.arange(order.date_count) // length
        sums = _sums_by_stretch(values, order.dates, stretch_of_date, order.symbol_starts)
        products = sums[1:] * sums[:-1]
        by_chance = 2 * np.sqrt(products @ products)
        return bool(products.sum() > max(MOST_AUTOCORRELATION * (sums @ sums), by_chance))

    length = shortest
    while length < order.date_count and foretells(length):
        length = int(length * _GROWTH) + 1
    return 0 if length == shortest else length


@kernel
def _sums_by_stretch(
    values: Floats, dates: Integers, stretch_of_date: Integers, symbol_starts: Integers
) -> Floats:
    """One for each stretch of each symbol."""
    sums, place = np.empty(len(values)), -1
    for symbol in range(len(symbol_starts) - 1):
        stretch, total = -1, 0.0
        for row in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
            is_new = stretch_of_date[dates[row]] != stretch
            stretch, place = stretch_of_date[dates[row]], place + is_new
            sums[place] = total = values[row] + (0 if is_new else total)
    return sums[: place + 1]


@kernel
def calm_weights(values: Floats, symbol_starts: Integers) -> Floats:
    """For each row, about 1 ÷ the size of its symbol's recent values, from the past alone."""
    weights, overall = np.ones(len(values)), np.abs(values).mean()
    decay = 0.5 ** (1 / _HALF_LIFE)
    for symbol in range(len(symbol_starts) - 1 if overall else 0):
        total = count = _ROWS_AT_FIRST
        for row in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
            weights[row] = min(1 / ((1 - _SHRINKAGE) * total / count + _SHRINKAGE), _MOST_WEIGHT)
            total, count = decay * total + abs(values[row]) / overall, decay * count + 1
    return weights
