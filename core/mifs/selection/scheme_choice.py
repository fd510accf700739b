"""Which permutation scheme suits a table."""

import numpy as np

from mifs.compiled import Codes, Floats
from mifs.errors import InputError
from mifs.selection.schema import Scheme, SelectionParameters
from mifs.table.samples import Samples

_WINDOWS = (1, 5, 20, 100)
_SUSPICIOUS_Z = 2.0


def choose_scheme(samples: Samples, target: Codes, parameters: SelectionParameters) -> Scheme:
    """`within` has more power in deep steps, but holds only where the rows are independent."""
    if parameters.permutation == "auto":
        scheme: Scheme = (
            "within" if _rows_look_independent(samples, target, parameters) else "segments"
        )
    else:
        scheme = parameters.permutation
    if scheme == "segments" and parameters.permutations and samples.timeline.date_count == 1:
        raise InputError(
            "All usable rows have the same date, so the test has no dates to move. If the rows "
            "are independent, set permutation=within."
        )
    return scheme


def _rows_look_independent(
    samples: Samples, target: Codes, parameters: SelectionParameters
) -> bool:
    is_time_series = (
        samples.roles.time
        or samples.roles.target_kind in ("nav", "pnl")
        or samples.timeline.symbol_count > 1
        or parameters.horizon > 1
        or parameters.lag > 0
    )
    return not is_time_series and (_is_sorted(samples.target) or not _depends_on_its_past(target))


def _is_sorted(target: Floats) -> bool:
    """Whether the rows were sorted by the target: each value is one stretch, or they ascend."""
    rises, falls = (target[1:] > target[:-1]).sum(), (target[1:] < target[:-1]).sum()
    values = len(np.unique(target))
    is_classes = values <= len(target) / 10
    return bool(not rises or not falls or (is_classes and rises + falls == values - 1))


def _depends_on_its_past(target: Codes) -> bool:
    """Whether any group is foretold by how often it came in the last few rows.

    A false yes costs only some power, so the bar is low.
    """
    for group in range(int(target.max()) + 1):
        surprise = (target == group) - np.mean(target == group)
        before = np.concatenate([[0], np.cumsum(surprise)])[:-1]
        for window in _WINDOWS:
            if window <= max(len(target) / 10, 1):
                recent = before[window:] - before[:-window]
                products = surprise[window:] * recent
                if abs(products.sum()) > _SUSPICIOUS_Z * np.sqrt((products**2).sum()):
                    return True
    return False
