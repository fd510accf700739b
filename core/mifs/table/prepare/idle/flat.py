"""Whether flat steps are time out of the market, or those of a quiet price."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.table.prepare.idle.steps import Steps

FEWEST_IDLE_STEPS = 4
_MOST_TICKS_OF_A_COARSE_MOVE = 3
_LONG_SPELL = 4
_SHARE_OF_HOLIDAYS = 0.05


def rests(steps: Steps, is_named_as_price: bool, is_named_as_strategy: bool) -> bool:
    """Whether the flat steps are time out of the market."""
    flat_steps = int(steps.is_flat.sum())
    if flat_steps == len(steps.moves):
        return not is_named_as_price
    if flat_steps < FEWEST_IDLE_STEPS or _moves_in_ticks(steps, flat_steps):
        return False
    waits = np.diff(np.flatnonzero(~steps.is_flat), prepend=-1)
    spells, sizes = np.count_nonzero(waits > 1), np.abs(steps.moves[~steps.is_flat])
    could_be_price = steps.kind != "pnl"
    if could_be_price and flat_steps < 2 * spells and _lacks_smallest_moves(sizes, flat_steps):
        return False
    share, error = _catching_up(sizes, waits)
    could_be_holidays = could_be_price and steps.is_flat.mean() < _SHARE_OF_HOLIDAYS
    if is_named_as_price or (could_be_holidays and not is_named_as_strategy):
        are_long = spells >= FEWEST_IDLE_STEPS and flat_steps >= _LONG_SPELL * spells
        return bool(are_long and share < min(0.5, 1 - 3 * error))
    return not (could_be_price and share > max(0.6, 3 * error))


def _moves_in_ticks(steps: Steps, flat_steps: int) -> bool:
    """Whether the level moves in ticks of one size, and often by less than one."""
    sizes = np.abs(steps.changes[~steps.is_flat])
    tick = sizes.min()
    ticks = sizes / tick
    is_on_grid = np.mean(np.abs(ticks - ticks.round()) < 0.01) >= 0.9
    if np.median(ticks.round()) <= _MOST_TICKS_OF_A_COARSE_MOVE:
        # Larger ones are stakes, won or lost.
        return bool(is_on_grid and steps.kind == "nav" and tick < 0.99)
    # An adjusted price moves by less than a tick on the day of a dividend.
    rank = min(flat_steps // 2, len(sizes) - 1)
    usual_tick = np.partition(sizes, rank)[rank]
    is_least = np.count_nonzero(sizes < 0.6 * usual_tick) <= 0.3 * rank
    if is_least and np.median(sizes) > _MOST_TICKS_OF_A_COARSE_MOVE * usual_tick:
        tick = usual_tick
    single = np.count_nonzero(sizes < 1.5 * tick)
    return bool(flat_steps <= single + 3 * np.sqrt(single))


def _lacks_smallest_moves(sizes: Floats, flat_steps: int) -> bool:
    """Whether rounding made the flat steps, with a tick that splits or returns have blurred.

    It leaves a hole around zero. Without one, the smallest moves are spread evenly, so a quarter
    of them lie in the first quarter of their range.
    """
    ordered = np.sort(sizes)
    ranks = np.clip([flat_steps, 4 * flat_steps], 20, None).clip(None, len(sizes) - 1)
    found, expected = np.searchsorted(ordered, ordered[ranks] / 4), ranks / 4
    are_stakes = ordered[ranks] > 0.8 * np.median(ordered)
    return bool(((found <= 0.7 * expected - np.sqrt(expected)) & ~are_stakes).any())


def _catching_up(sizes: Floats, waits: Integers) -> tuple[float, float]:
    """A stale price makes up for its wait with a larger move: near 1 if so, and else near 0.

    The standard error comes second.
    """
    expected = np.log(waits) / 2
    expected -= expected.mean()
    if (spread := float(expected @ expected)) < 1e-9:
        return 0, np.inf
    logs = np.log(sizes)
    return float(expected @ logs) / spread, float(logs.std()) / spread**0.5
