"""The days of a column that holds only times of day, told from the order of the file."""

import numpy as np

from mifs.base.arrays import Integers
from mifs.base.indexing import stable_order, starts_of
from mifs.table.cells.dates import Times


def days_passed(times: Times, symbols: Integers) -> Integers | None:
    """For each row, the midnights since the start. None if the file shows none."""
    if not _is_clock(times):
        return None
    if np.count_nonzero(np.diff(symbols)) > symbols.max():  # All symbols follow one clock.
        symbols = np.zeros_like(symbols)
    order = stable_order(symbols)
    clock, symbols = times.keys.astype(np.int64)[order], symbols[order]
    steps = np.where(np.diff(symbols), 0, np.diff(clock))
    direction = np.sign(np.sign(steps).sum())
    is_back = direction * steps < 0
    is_new_day = is_back & (np.abs(steps) > np.ptp(clock) / 2)
    is_shuffled = (is_back & ~is_new_day).sum() > 0.05 * np.count_nonzero(steps)
    if is_shuffled or not is_new_day.any():
        return None
    passed = direction * np.append(0, np.cumsum(is_new_day))
    days = np.empty_like(order)
    days[order] = passed - np.minimum.reduceat(passed, starts_of(symbols)[:-1])[symbols]
    return days


def _is_clock(times: Times) -> bool:
    """Also as numbers, such as 235959."""
    if times.spelling != "numbers" or times.keys.dtype.kind != "i":
        return times.spelling == "time of day"
    digits = times.keys.astype(np.int64)
    is_valid = (digits >= 0) & (digits % 100 < 60) & (digits // 100 % 100 < 60)
    return bool(is_valid.all() and 100_000 <= digits.max() < 240_000)
