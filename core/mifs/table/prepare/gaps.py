"""The steps that are far longer than the table's calendar, as when a symbol leaves and returns."""

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.table.prepare.timeline import Timeline

_LONGEST_HOLIDAY = 14
"""In days."""
_MOST_DATES_MISSED = 20
"""Where the times are plain numbers, which say nothing of how long a step is."""
_FAR = 5


def gap_steps(timeline: Timeline) -> Flags:
    """For each row, in the order of `by_symbol`, whether the step to its next row is a gap."""
    times, limit = timeline.days_by_symbol, float(_LONGEST_HOLIDAY)
    if times is None:
        times, limit = timeline.dates[timeline.by_symbol].astype(np.float64), _MOST_DATES_MISSED
    starts = timeline.symbol_starts
    steps = np.diff(times, append=0)
    steps[starts[1:] - 1] = 0
    if steps.max() > limit:
        limit = max(limit, _FAR * _longest_usual(np.diff(np.unique(times))))
    is_gap = steps > limit
    for symbol in np.unique(timeline.symbols[timeline.by_symbol[is_gap]]):
        own = slice(starts[symbol], starts[symbol + 1])
        is_gap[own] &= steps[own] > _own_limit(steps[own])
    return is_gap


def _longest_usual(steps: Floats) -> float:
    """What recurs, such as a weekend or a closed season, is part of the calendar."""
    rare = min(max(len(steps) // 50, 3), (len(steps) - 1) // 2)
    return float(np.sort(steps)[-1 - rare])


def _own_limit(steps: Floats) -> float:
    """A symbol may have a slower calendar than the table, or none, as trades do."""
    steps = steps[steps > 0]
    if len(steps) < 3:
        return 0
    usual, long = np.quantile(steps, [0.5, 0.9], method="lower")
    is_regular = np.mean(np.abs(steps / usual - 1) < 0.15) >= 0.5
    return float(_FAR * usual if is_regular else 2 * _FAR * long * long / usual)
