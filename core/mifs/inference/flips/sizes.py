"""The size of the target, as a series without memory.

Volatility comes in a few long spells, so any slow feature lines up with it by luck, and a real one
can hardly do better. What each row's size has beyond those that follow it is new in every row. A
feature that holds only the past cannot know the part that is taken out.
"""

import numpy as np

from mifs.base.arrays import Floats, Integers, Singles
from mifs.base.compiling import kernel
from mifs.fitting.ranks import ranks_of
from mifs.fitting.regression import residual
from mifs.inference.flips.order import RowOrder
from mifs.inference.normal_scores import half_normal_scores

_HALF_LIVES = np.array([3.0, 20, 150])


def sizes_of(deviations: Floats) -> Floats:
    """Scores of their distances from the median, which no outlier can rule."""
    return half_normal_scores(ranks_of(np.abs(deviations - np.median(deviations)).round(9)))


def beyond_later_rows(sizes: Floats, order: RowOrder) -> Floats:
    """What a regression on running means of each symbol's later rows leaves of these deviations."""
    if not order.is_time:
        return sizes
    later = _later_means(sizes, order.symbol_starts, 0.5 ** (1 / _HALF_LIVES))
    return residual(sizes, order.less_symbol_means(later))


@kernel
def _later_means(values: Floats, symbol_starts: Integers, decays: Floats) -> Singles:
    means = np.empty((len(decays), len(values)), np.float32)
    for number, decay in enumerate(decays):
        for symbol in range(len(symbol_starts) - 1):
            total, weight = 0.0, 1.0  # One row of 0 stands for those past the end.
            for row in range(symbol_starts[symbol + 1] - 1, symbol_starts[symbol] - 1, -1):
                means[number, row] = total / weight
                total, weight = decay * total + values[row], decay * weight + 1
    return means
