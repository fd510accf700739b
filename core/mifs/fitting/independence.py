"""Whether undated rows are independent, or a time series that lost its dates."""

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.base.indexing import number_values
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.samples import Samples

_WINDOWS = (1, 5, 20, 100)
_SUSPICIOUS_Z = 2.5
_SUSPICIOUS_Z_OF_ONE_IN_MANY = 4


def rows_look_independent(samples: Samples, target: Codes, parameters: TargetParameters) -> bool:
    is_time_series = (
        samples.roles.time
        or samples.roles.target_kind in ("nav", "pnl")
        or samples.timeline.symbol_count > 1
        or parameters.reach > 1
    )
    if is_time_series:
        return False
    # A table sorted by its target and a series with two regimes differ only in their features.
    if _is_sorted(samples.target):
        return not _features_have_memory(samples)
    return not _depends_on_its_past(target)


def _is_sorted(target: Floats) -> bool:
    """Whether the values only rise or fall, or each class is one stretch."""
    rises, falls = (target[1:] > target[:-1]).sum(), (target[1:] < target[:-1]).sum()
    values = len(np.unique(target))
    is_classes = values <= len(target) / 10
    return bool(not rises or not falls or (is_classes and rises + falls == values - 1))


def _features_have_memory(samples: Samples) -> bool:
    """Whether a value is more often nearer to the next one than to one a few rows on."""
    lag = min(max(len(samples.target) // 50, 2), 10)
    scores = np.zeros(len(samples.columns))
    for number, name in enumerate(samples.columns):
        ranks = number_values(samples.feature(name))
        near, far = np.abs(ranks[1 : 1 - lag] - ranks[:-lag]), np.abs(ranks[lag:] - ranks[:-lag])
        is_nearer = (near < far).astype(np.int64) - (near > far)
        scores[number] = is_nearer.sum() / np.sqrt(max(np.abs(is_nearer).sum(), 1))
    overall = scores.sum() / np.sqrt(max(len(scores), 1))
    return bool(overall > _SUSPICIOUS_Z or (scores > _SUSPICIOUS_Z_OF_ONE_IN_MANY).any())


def _depends_on_its_past(target: Codes) -> bool:
    """Whether any group is foretold by how often it came in the last few rows.

    A false yes costs only some power, so the bar is low.
    """
    for group in range(int(target.max()) + 1):
        surprise = (target == group) - np.mean(target == group)
        before = np.concatenate([[0], np.cumsum(surprise)])[:-1]
        for window in _WINDOWS:
            if window <= max(len(target) / 10, 1):
                products = surprise[window:] * (before[window:] - before[:-window])
                if abs(products.sum()) > _SUSPICIOUS_Z * np.sqrt((products**2).sum()):
                    return True
    return False
