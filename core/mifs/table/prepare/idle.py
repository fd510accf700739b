"""The steps in which a strategy is out of the market.

Their return is known beforehand, so whatever tells when the strategy trades would seem to predict
it. A step leads from one of a symbol's rows to the next.
"""

import re
from itertools import pairwise, permutations

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.parameters import fold
from mifs.table.prepare.timeline import Timeline
from mifs.table.roles import IdleRows, Roles

_PRICE_NAME = re.compile(
    r"close|price|prc|kurs|cours|precio|收盘|^px|px$|vwap|^(last|open|high|low|bid|ask|mid|settle)$"
)
_STRATEGY_NAME = re.compile(r"nav|equity|pnl|strategy|portfolio|balance")
_FEWEST_IDLE_STEPS = 4
_MOST_TICKS_OF_A_COARSE_MOVE = 3
_LONG_SPELL = 4
_SHARE_OF_HOLIDAYS = 0.05
_MOST_DECIMALS = 6
_NEARBY = 20


def idle_steps(levels: Floats, timeline: Timeline, roles: Roles, choice: IdleRows) -> Flags:
    """For each row, whether the step from it is idle. Both are in the order of `by_symbol`."""
    idle = np.zeros(len(levels), np.bool_)
    if choice == "keep":
        return idle
    name, days = fold(str(roles.target)), timeline.days_by_symbol
    is_strategy = choice == "drop" or bool(_STRATEGY_NAME.search(name))
    is_price = not is_strategy and bool(_PRICE_NAME.search(name))
    for start, end in pairwise(timeline.symbol_starts):
        if end - start > _FEWEST_IDLE_STEPS:
            curve = _Curve(levels[start:end], is_nav=roles.target_kind == "nav")
            is_flat = curve.is_flat.any() and (
                choice == "drop" or curve.rests(is_price, is_strategy)
            )
            elapsed = None if days is None else np.diff(days[start:end])
            earning = None if is_price else curve.interest(elapsed, is_flat)
            if earning is not None:
                idle[start : end - 1] = earning | curve.is_flat
            elif is_flat:
                idle[start : end - 1] = curve.is_flat
    # A target that never moves has an error of its own.
    return idle if idle.sum() < len(levels) - timeline.symbol_count else np.zeros_like(idle)


class _Curve:
    """One symbol's NAV or running total."""

    def __init__(self, levels: Floats, is_nav: bool) -> None:
        self.levels, self.is_nav = levels, is_nav
        with np.errstate(over="ignore"):
            self.changes = np.diff(levels)
            self.bases = levels[:-1] if is_nav else np.abs(levels).max() or 1.0
            self.moves = np.clip(self.changes / self.bases, -2, 2)
        self.is_flat = np.abs(self.moves) < 1e-13

    def rests(self, is_named_as_price: bool, is_named_as_strategy: bool) -> bool:
        """Whether the flat steps are time out of the market, and not those of a quiet price."""
        flat_steps = int(self.is_flat.sum())
        if flat_steps == len(self.moves):
            return not is_named_as_price
        if flat_steps < _FEWEST_IDLE_STEPS or self._is_rounding(flat_steps):
            return False
        waits = np.diff(np.flatnonzero(~self.is_flat), prepend=-1)
        share, error = self._catching_up(waits)
        could_be_holidays = self.is_nav and self.is_flat.mean() < _SHARE_OF_HOLIDAYS
        if is_named_as_price or (could_be_holidays and not is_named_as_strategy):
            spells = np.count_nonzero(waits > 1)
            are_long = spells >= _FEWEST_IDLE_STEPS and flat_steps >= _LONG_SPELL * spells
            return bool(are_long and share < min(0.5, 1 - 3 * error))
        return not (self.is_nav and share > max(0.6, 3 * error))

    def _is_rounding(self, flat_steps: int) -> bool:
        """Whether the level moves in ticks, and often by less than one."""
        sizes = np.abs(self.changes[~self.is_flat])
        tick = sizes.min()
        ticks = sizes / tick
        is_on_grid = np.mean(np.abs(ticks - ticks.round()) < 0.01) >= 0.9
        if np.median(ticks.round()) <= _MOST_TICKS_OF_A_COARSE_MOVE:
            # Larger ones are stakes, won or lost.
            return bool(is_on_grid and self.is_nav and tick < 0.99)
        # An adjusted price moves by less than a tick on the day of a dividend.
        rank = min(flat_steps // 2, len(sizes) - 1)
        usual_tick = np.partition(sizes, rank)[rank]
        is_least = np.count_nonzero(sizes < 0.6 * usual_tick) <= 0.3 * rank
        if is_least and np.median(sizes) > _MOST_TICKS_OF_A_COARSE_MOVE * usual_tick:
            tick = usual_tick
        single = np.count_nonzero(sizes < 1.5 * tick)
        return bool(flat_steps <= single + 3 * np.sqrt(single))

    def _catching_up(self, waits: Integers) -> tuple[float, float]:
        """A stale price makes up for its wait with a larger move: near 1 if so, and else near 0.

        The standard error comes second.
        """
        expected = np.log(waits) / 2
        expected -= expected.mean()
        if (spread := float(expected @ expected)) < 1e-9:
            return 0, np.inf
        sizes = np.log(np.abs(self.moves[~self.is_flat]))
        return float(expected @ sizes) / spread, float(sizes.std()) / spread**0.5

    def interest(self, days: Floats | None, rests: bool) -> Flags | None:
        """The steps that earn only the interest on cash, or None if there is no sign of any."""
        periods = 1.0 if days is None else np.maximum(days / max(np.median(days), 1), 1)
        rates = np.where(self.is_flat, 0, self.moves / periods)
        if days is None:
            rates = _without_weekends(rates)
        ceiling = np.sqrt(np.mean(rates**2)) / 2
        steps = _small_steps_of_one_sign(rates, ceiling, least_z=2.5 if rests else 4)
        if steps is None:
            return None
        rounding = np.broadcast_to(1.01 * self._last_digit() / self.bases, rates.shape)
        is_steady = np.zeros(len(steps) - 1, np.bool_)
        for accrued in (rates[steps], self.moves[steps]):  # By the day, or by the row.
            slack = 0.05 * np.abs(accrued[1:]) + rounding[steps[1:]]
            is_steady |= (np.abs(np.diff(accrued)) <= slack) & (accrued[1:] * accrued[:-1] > 0)
        if is_steady.mean() < 0.4:
            return None
        earning = np.zeros(len(rates), np.bool_)
        for sign in (1, -1):
            is_side = sign * rates[steps] > 0
            if is_side.any() and is_steady[is_side[1:]].sum() >= 0.3 * is_side.sum():
                # A missed step gives the entry rule away, while a lost trade costs next to nothing.
                highest = 1.4 * np.abs(rates[steps[is_side]]).max() + rounding
                earning |= (sign * rates > 0) & (sign * rates <= highest)
        trades = self.moves[~earning & ~self.is_flat]
        return earning if (trades > 0).any() and (trades < 0).any() else None

    def _last_digit(self) -> float:
        """The unit to which the levels are rounded, such as a cent, or 0."""
        for decimals in range(_MOST_DECIMALS + 1):
            if np.allclose(
                self.levels, self.levels.round(decimals), rtol=1e-13, atol=1e-7 / 10**decimals
            ):
                return 10.0**-decimals
        return 0


def _without_weekends(rates: Floats) -> Floats:
    """Without dates, a weekend shows only as three or four times the rate of a step nearby."""
    daily = rates.copy()
    for distance in range(1, min(_NEARBY, len(rates))):
        for own, other in permutations([slice(distance, None), slice(None, -distance)]):
            for days in (3, 4):
                fits = np.abs(rates[own] - days * rates[other]) < 0.001 * np.abs(rates[own])
                daily[own][fits] = rates[other][fits]
    return daily


def _small_steps_of_one_sign(rates: Floats, ceiling: float, least_z: float) -> Integers | None:
    """The steps up to the size at which they best keep their sign from one to the next.

    The smallest moves of a market go up and down at random, whatever its trend. Interest does not.
    """
    sizes, rises = np.abs(rates), rates > 0
    steps, best, best_score = np.flatnonzero(sizes), None, 0.0
    while len(steps := steps[sizes[steps] <= ceiling]) > least_z**2:
        signs = rises[steps]
        turns = np.count_nonzero(signs[1:] != signs[:-1])
        stays = len(steps) - 1 - turns
        is_plain = stays >= 3 * turns and stays - turns >= least_z * np.sqrt(len(steps))
        if is_plain and (score := stays - 1.25 * turns) > best_score:
            best, best_score = steps, score
        ceiling = sizes[steps].max() / 1.3
    return best
