"""Slow and plain twins of the kernels."""

from collections import Counter
from math import log

import numpy as np


def entropy(*columns):
    rows = len(columns[0])
    return -sum(n / rows * log(n / rows) for n in Counter(zip(*columns, strict=True)).values())


def gain(x, y, s):
    """I(X; Y | S)."""
    return entropy(x, s) + entropy(y, s) - entropy(x, y, s) - entropy(s)


def corrected_p_values(gains):
    runs, candidates = gains.shape
    means = gains.mean(axis=0)
    ratios = [[g / m if m else 0 for g, m in zip(run, means, strict=True)] for run in gains]
    return [
        sum(max(run) >= ratios[0][j] - 1e-9 for run in ratios) / runs if means[j] else 1.0
        for j in range(candidates)
    ]


def share_below_so_far(values, dates):
    shares = np.full(len(values), np.nan)
    for row, value in enumerate(values):
        known = values[(dates <= dates[row]) & ~np.isnan(values)]
        if not np.isnan(value):
            shares[row] = ((known < value).sum() + (known == value).sum() / 2) / len(known)
    return shares
