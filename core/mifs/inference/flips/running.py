"""Running means along each symbol's rows. Arrays are by row and column, and change in place."""

import numpy as np

from mifs.base.arrays import Floats, Integers, Singles
from mifs.base.compiling import kernel


@kernel
def average_over_span(columns: Singles, symbol_starts: Integers, span: int) -> None:
    """Each row becomes the mean of its symbol's last `span` rows."""
    total = np.empty(columns.shape[1])
    for symbol in range(len(symbol_starts) - 1 if span > 1 else 0):
        rows = columns[symbol_starts[symbol] : symbol_starts[symbol + 1]]
        total[:] = 0
        for row in rows[-span:]:
            for column in range(len(total)):
                total[column] += row[column]
        for place in range(len(rows) - 1, -1, -1):  # From the end, so that none is needed again.
            row, entering = rows[place], rows[max(place - span, 0)]
            share, enters = 1 / min(place + 1, span), place >= span
            for column in range(len(total)):
                mean = total[column] * share
                total[column] += enters * entering[column] - row[column]
                row[column] = mean


@kernel
def weigh(columns: Singles, weights: Floats) -> None:
    """Multiply each row by its weight."""
    for place in range(len(columns)):
        row, weight = columns[place], np.float32(weights[place])
        for column in range(len(row)):
            row[column] *= weight


@kernel
def less_past_mean(columns: Singles, weights: Floats, symbol_starts: Integers) -> None:
    """Recursive residuals of weighted rows: independent rows stay uncorrelated, and as large."""
    mean = np.empty(columns.shape[1], np.float32)
    for symbol in range(len(symbol_starts) - 1):
        mean[:], before = 0, 0.0
        for place in range(symbol_starts[symbol], symbol_starts[symbol + 1]):
            row, weight = columns[place], np.float32(weights[place])
            after = before + weights[place] ** 2
            scale, pull = np.float32(np.sqrt(before / after)), np.float32(weight / after)
            for column in range(len(mean)):
                surprise = row[column] - weight * mean[column]
                mean[column] += pull * surprise
                row[column] = scale * surprise
            before = after
