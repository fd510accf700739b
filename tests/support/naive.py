"""Slow and plain twins of the kernels."""

from collections import Counter
from math import log

import numpy as np
from scipy.stats import zscore


def entropy(*columns):
    rows = len(columns[0])
    return -sum(n / rows * log(n / rows) for n in Counter(zip(*columns, strict=True)).values())


def gain(x, y, s):
    """I(X; Y | S)."""
    return entropy(x, s) + entropy(y, s) - entropy(x, y, s) - entropy(s)


def corrected_p_values(gains, is_panel):
    """A candidate whose gain never varies has p = 1, and takes no part."""
    varying = [j for j in range(gains.shape[1]) if len(set(gains[:, j])) > 1]
    used = gains[:, varying]
    scaled = zscore(used ** (1 / 3)) if is_panel else used / used.mean(axis=0)
    scores = dict(zip(varying, scaled.T, strict=True))
    best = np.max(list(scores.values()), axis=0)
    return [
        np.mean(best >= scores[j][0] - 1e-9) if j in scores else 1 for j in range(gains.shape[1])
    ]


def recent_standing(values, dates, window):
    shares = np.full(len(values), np.nan)
    for row, value in enumerate(values):
        known = values[(dates <= dates[row]) & (dates > dates[row] - window) & ~np.isnan(values)]
        if not np.isnan(value):
            shares[row] = ((known < value).sum() + (known == value).sum() / 2) / len(known)
    return shares
