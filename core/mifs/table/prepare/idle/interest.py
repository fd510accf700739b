"""The steps that earn no more than the interest on cash."""

from itertools import permutations

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.table.prepare.idle.steps import Steps

_NEARBY = 20
_LONG_WEEKEND = 4


def interest_steps(steps: Steps, days: Floats | None, least_z: float) -> Flags | None:
    """None if there is no sign of interest. `days` is the length of each step."""
    periods = 1.0 if days is None else np.maximum(days / max(np.median(days), 1), 1)
    rates = np.where(steps.is_flat, 0, steps.moves / periods)
    if days is None:
        rates = _without_weekends(rates)
    ceiling = np.sqrt(np.mean(rates**2)) / 2
    earning = _steady(steps, rates, _small_steps_of_one_sign(rates, ceiling, least_z))
    if small_moves_repeat(steps.moves):
        # The step after a trade may bear its cost, which breaks the run of one sign.
        slack = 0.05 * np.abs(rates) + steps.rounding
        repeated = np.where(np.abs(rates - np.roll(rates, 1)) <= slack, rates, 0)
        more = _steady(steps, rates, _small_steps_of_one_sign(repeated, ceiling, least_z))
        if more is not None:
            return more if earning is None else more | earning
    return earning


def small_moves_repeat(moves: Floats) -> bool:
    """A quick sign of interest: a small move is often the same as the small move before it."""
    sizes = np.abs(moves)
    small = moves[(sizes > 0) & (sizes < sizes.mean() / 2)]
    repeats = np.count_nonzero(np.abs(np.diff(small)) < 0.01 * np.abs(small[1:]))
    return bool(repeats >= 4 + 0.02 * len(small))


def _steady(steps: Steps, rates: Floats, small: Integers | None) -> Flags | None:
    """All steps that are like the `small` ones, if those are steady."""
    if small is None:
        return None
    is_steady = np.zeros(len(small) - 1, np.bool_)
    for accrued in (rates[small], steps.moves[small]):  # By the day, or by the row.
        slack = 0.05 * np.abs(accrued[1:]) + steps.rounding[small[1:]]
        is_steady |= (np.abs(np.diff(accrued)) <= slack) & (accrued[1:] * accrued[:-1] > 0)
    if is_steady.mean() < 0.4:
        return None
    in_a_run = np.abs(rates[small[1:-1][is_steady[1:] & is_steady[:-1]]])
    most = 1.05 * _LONG_WEEKEND * in_a_run.max() if len(in_a_run) else np.inf
    earning = steps.is_flat.copy()
    for sign in (1, -1):
        is_side = sign * rates[small] > 0
        if is_side.any() and is_steady[is_side[1:]].sum() >= 0.3 * is_side.sum():
            # A missed step gives the entry rule away, while a lost trade costs next to nothing.
            highest = min(1.4 * np.abs(rates[small[is_side]]).max(), most)
            earning |= (sign * rates > 0) & (sign * rates <= highest + steps.rounding)
            earning |= np.abs(steps.moves) <= highest  # A cost may come off the interest.
    trades = steps.moves[~earning]
    return earning if (trades > 0).any() and (trades < 0).any() else None


def _without_weekends(rates: Floats) -> Floats:
    """Without dates, a weekend shows only as three or four times the rate of a step nearby."""
    daily = rates.copy()
    for distance in range(1, min(_NEARBY, len(rates))):
        for own, other in permutations([slice(distance, None), slice(None, -distance)]):
            for days in (3, _LONG_WEEKEND):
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
