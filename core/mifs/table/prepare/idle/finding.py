"""Which steps of a target are idle, given its kind, its name and `idle_rows`."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Flags, Floats
from mifs.base.parameters import fold
from mifs.table.prepare.idle.bookings import costs_of_trading, monthly_bookings, recurring_amounts
from mifs.table.prepare.idle.flat import FEWEST_IDLE_STEPS, rests
from mifs.table.prepare.idle.interest import interest_steps, small_moves_repeat
from mifs.table.prepare.idle.steps import Steps
from mifs.table.prepare.timeline import Timeline
from mifs.table.roles import IdleRows, Roles

_PRICE_NAME = re.compile(
    r"close|price|prc|kurs|cours|precio|收盘|^px|px$|vwap|^(last|open|high|low|bid|ask|mid|settle)$"
)
_STRATEGY_NAME = re.compile(r"nav|equity|pnl|strategy|portfolio|balance")
_FEWEST_TRADES = 10
_SURE, _LIKELY = 4, 2.5
"""In standard errors. It takes less once a strategy is known to rest."""


def idle_steps(column: Floats, timeline: Timeline, roles: Roles, choice: IdleRows) -> Flags:
    """For each row, whether the step from it is idle. Both are in the order of `by_symbol`."""
    idle = np.zeros(len(column), np.bool_)
    if choice == "keep":
        return idle
    name, days = fold(str(roles.target)), timeline.days_by_symbol
    is_value = roles.target_kind == "value"
    step_count = len(column) - (0 if is_value else timeline.symbol_count)
    for start, end in pairwise(timeline.symbol_starts):
        own = column[start:end]
        is_in_doubt = is_value and choice == "auto"
        if (len(own) <= FEWEST_IDLE_STEPS and not is_value) or (is_in_doubt and not _may_idle(own)):
            continue
        steps = Steps.of(own, roles.target_kind)
        elapsed = None if days is None else np.diff(days[start:end])
        if is_value and elapsed is not None:  # It may be for the days before its row, or after.
            elapsed = np.maximum(np.append(elapsed, 0), np.append(0, elapsed))
        times = None if days is None else timeline.times[0].keys[timeline.by_symbol[start:end]]
        found = _of_one_symbol(steps, elapsed, times, name, choice)
        if not is_in_doubt or _are_returns(steps, found):
            idle[start : start + len(found)] = found
    # A target that never moves has an error of its own.
    return idle if idle.sum() < step_count else np.zeros_like(idle)


def _of_one_symbol(
    steps: Steps,
    elapsed: Floats | None,
    times: NDArray[np.generic] | None,
    name: str,
    choice: IdleRows,
) -> Flags:
    is_strategy = choice == "drop" or bool(_STRATEGY_NAME.search(name))
    is_price = not is_strategy and bool(_PRICE_NAME.search(name))
    is_resting = bool(steps.is_flat.any()) and (
        choice == "drop" or rests(steps, is_price, is_strategy)
    )
    if is_price:
        return steps.is_flat & is_resting
    # Costs show a strategy even where they pass for ticks, or its trades for catching up.
    is_resting = is_resting or bool(costs_of_trading(steps, steps.is_flat, _SURE).any())
    idle = _with_bookings(steps, steps.is_flat, times) if is_resting else steps.is_flat
    earning = interest_steps(
        replace(steps, is_flat=idle), elapsed, _LIKELY if is_resting else _SURE
    )
    if earning is not None:
        idle = _with_bookings(steps, earning, times)
    elif not is_resting:
        return np.zeros_like(idle)
    return idle | recurring_amounts(steps, idle)


def _with_bookings(steps: Steps, is_idle: Flags, times: NDArray[np.generic] | None) -> Flags:
    is_idle = is_idle | costs_of_trading(steps, is_idle, _LIKELY)
    return is_idle if times is None else is_idle | monthly_bookings(steps, is_idle, times)


def _may_idle(values: Floats) -> bool:
    """A quick look, which most columns of values fail."""
    if not values.min() < 0 < values.max():
        return False
    if np.count_nonzero(values == 0) >= FEWEST_IDLE_STEPS:
        return True
    with np.errstate(over="ignore"):
        return small_moves_repeat(values)


def _are_returns(steps: Steps, is_idle: Flags) -> bool:
    """Whether the other values are like those of trades: of both signs, and of any small size."""
    trades = steps.moves[~is_idle]
    if len(trades) < _FEWEST_TRADES or not 0.1 < np.mean(trades > 0) < 0.9:
        return False
    # A slow series is small and steady whenever it passes zero, which is no interest.
    is_slow = np.mean(np.diff(trades > 0)) < 0.25
    if is_slow and (is_idle & ~steps.is_flat).any():
        return False
    sizes = np.abs(trades)
    return bool(np.mean(sizes < np.median(sizes) / 3) >= 0.05)
