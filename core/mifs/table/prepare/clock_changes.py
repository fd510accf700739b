"""Where a clock goes back although time does not, which only the order of the file shows."""

import numpy as np

from mifs.base.arrays import Flags, Integers
from mifs.base.indexing import stable_order
from mifs.table.cells.dates import Times


def past_midnight(clock: Times, dates: Integers, symbols: Integers) -> Flags | None:
    """Where a trade date begins the evening before, its rows after midnight. Otherwise None."""
    half_day = _half_day(clock)
    if half_day is None or np.ptp(keys := clock.keys.astype(np.int64)) <= half_day:
        return None
    order = stable_order(symbols)
    is_same_day = (np.diff(dates[order]) == 0) & (np.diff(symbols[order]) == 0)
    steps = np.diff(keys[order]) * is_same_day
    direction = np.sign(np.sign(steps[np.abs(steps) <= half_day]).sum())
    wraps = direction * steps < -half_day
    if not wraps.any():
        return None
    days = np.append(0, np.cumsum(~is_same_day))
    firsts = np.append(True, ~is_same_day) if direction > 0 else np.append(~is_same_day, True)
    opening = keys[order][firsts & np.isin(days, days[1:][wraps])].min()
    is_past: Flags = keys < opening
    steps = np.diff((keys + 2 * half_day * is_past)[order]) * is_same_day
    return is_past if np.count_nonzero(direction * steps < 0) < wraps.sum() / 2 else None


def _half_day(clock: Times) -> int | None:
    if clock.spelling == "time of day":
        return 12 * 3600 * 10**6
    if clock.spelling != "numbers" or clock.keys.dtype.kind != "i":
        return None
    return 1200 if clock.keys.astype(np.int64).max() <= 2400 else 120_000


def with_repeated_hours(times: Times, symbols: Integers) -> Times:
    """The hour that comes twice in autumn is in winter time from where a symbol's rows go back."""
    if times.in_winter is None:
        return times
    order = stable_order(symbols)
    instants = times.keys.astype(np.int64)
    if np.sign(np.diff(instants[order])).sum() < 0:
        order = order[::-1]
    doubtful = order[(times.in_winter != times.keys)[order]]
    years = times.keys[doubtful].astype("M8[Y]").astype(np.int64)
    keys = times.keys.copy()
    starts = np.flatnonzero(np.diff(symbols[doubtful]) | np.diff(years)) + 1
    for rows in np.split(doubtful, starts):
        steps = np.diff(instants[rows])
        back = np.flatnonzero(steps <= 0 if len(rows) == 2 else steps < 0)  # Hourly bars repeat.
        if len(back) == 1:
            keys[rows[back[0] + 1 :]] = times.in_winter[rows[back[0] + 1 :]]
    return Times(keys, times.spelling)
