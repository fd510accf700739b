"""Which permutation scheme suits a table."""

import numpy as np

from mifs.compiled import Codes, Floats
from mifs.errors import InputError
from mifs.indexing import ranks_of
from mifs.selection.schema import GroupedTestParameters, Scheme
from mifs.table.samples import Samples
from mifs.table.schema import TargetParameters

_WINDOWS = (1, 5, 20, 100)
_SUSPICIOUS_Z = 2.5
_SUSPICIOUS_Z_OF_ONE_IN_MANY = 4


def choose_scheme(
    samples: Samples, target: Codes, parameters: GroupedTestParameters, runs: int
) -> Scheme:
    """`within` is exact and has more power, but only where the rows are independent."""
    scheme = parameters.permutation
    if scheme == "auto":
        scheme = "within" if rows_look_independent(samples, target, parameters) else "segments"
    if scheme == "segments" and runs and samples.timeline.date_count == 1:
        raise InputError(
            "All usable rows have the same date, so the test has no dates to move. If the rows "
            "are independent, set permutation=within."
        )
    return scheme


def has_time_order(samples: Samples, scheme: Scheme) -> bool:
    """Whether the test should mind features that trend."""
    return scheme == "segments" or (scheme == "within" and bool(samples.roles.time))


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
        ranks = ranks_of(samples.feature(name))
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
