"""Picks that all but restate the target, as a forward return left among the features does."""

import numpy as np

from mifs.fitting.ranks import ranks_of
from mifs.table.prepare.samples import Samples

_LEAST_CRAMERS_V = 40  # No leak is weaker, so most picks need no sort.
_NEARLY_ALL = 0.9
_LEAST_CORRELATION = 0.7


def is_likely_leak(name: str, cramers_v: float, samples: Samples) -> bool:
    """By the rank correlation, as a share of the highest that ties allow. Without order, by V."""
    if cramers_v < _LEAST_CRAMERS_V:
        return False
    if len(samples.categories.get(name, ())) > 2 or not samples.has_order:
        return cramers_v >= 100 * _NEARLY_ALL
    values = samples.feature(name)
    is_present = ~np.isnan(values)
    x, y = (ranks_of(column[is_present]) for column in (values, samples.target))
    x, y = x - x.mean(), y - y.mean()
    products = x @ y
    highest = np.sort(np.sign(products) * x) @ np.sort(y)
    least = max(_NEARLY_ALL * highest, _LEAST_CORRELATION * np.sqrt((x @ x) * (y @ y)))
    return bool(abs(products) > least)
