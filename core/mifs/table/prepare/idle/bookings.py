"""Costs, fees and interest that are booked in a step without a position.

A market moves both ways. A booking has one sign, and a set place or a set amount.
"""

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Flags, Floats, Integers
from mifs.table.prepare.idle.steps import Steps

_FEWEST_BOOKINGS = 6
_DAYS_AROUND_A_MONTHS_END = 6


def costs_of_trading(steps: Steps, is_idle: Flags, least_z: float) -> Flags:
    """Where the small moves that end or start a spell in the market are losses: all such losses."""
    moves, is_cost = steps.moves, np.zeros(len(is_idle), np.bool_)
    for side in (-1, 1):
        edges = moves[~is_idle & np.roll(is_idle, side)]
        if len(edges) < least_z**2:
            continue
        edges = edges[np.argsort(np.abs(edges))]
        small = edges[: np.argmax(np.cumsum(np.where(edges < 0, 1, -3))) + 1]
        if -np.sign(small).sum() < least_z * np.sqrt(len(small)):
            continue
        # The way out may lead straight back in, so the size counts and not the place.
        cost = -np.quantile(small, 0.25)
        highest = 1.05 * min(-small[-1], 2 * cost) + steps.rounding
        is_like = ~is_idle & (moves < 0) & (-moves <= highest)
        if _is_small(-cost, moves[~is_idle & ~is_like]):
            is_cost |= is_like
    return is_cost


def monthly_bookings(steps: Steps, is_idle: Flags, times: NDArray[np.generic]) -> Flags:
    """The steps on a day of the month that is idle too seldom, for moves of one sign.

    That day's trades go too, since nothing tells them from the bookings.
    """
    months = times.astype("M8[M]")
    rows = np.arange(len(is_idle))
    since_start = rows - np.searchsorted(months, months)[rows]
    until_end = np.searchsorted(months, months, "right")[rows] - 1 - rows
    is_booked = np.zeros(len(is_idle), np.bool_)
    if len(rows) > 31 * len(np.unique(months)):  # A row is less than a day.
        return is_booked
    share = 1 - is_idle.mean()
    for places in (since_start, until_end):
        for place in range(_DAYS_AROUND_A_MONTHS_END):
            is_day = places == place
            moves, expected = steps.moves[is_day & ~is_idle], share * is_day.sum()
            excess = len(moves) - expected
            is_busy = excess > max(3 * np.sqrt(expected * (1 - share)), _FEWEST_BOOKINGS)
            lead = abs(np.sign(moves).sum())
            if is_busy and lead >= max(0.6 * excess, 2.5 * np.sqrt(len(moves))):
                is_booked |= is_day
    return is_booked


def recurring_amounts(steps: Steps, is_idle: Flags) -> Flags:
    """The steps of a small amount that comes again and again, while its opposite does not."""
    moves = steps.moves[~is_idle]
    ordered, slack = np.sort(moves), 0.01 * np.abs(moves) + steps.rounding[~is_idle]

    def count_near(amounts: Floats) -> Integers:
        return np.searchsorted(ordered, amounts + slack, "right") - np.searchsorted(
            ordered, amounts - slack
        )

    recurs = count_near(moves) >= _FEWEST_BOOKINGS + 4 * (count_near(-moves) + 1)
    is_booked = np.zeros(len(is_idle), np.bool_)
    is_booked[~is_idle] = recurs & _is_small(moves, moves[~recurs])
    return is_booked


def _is_small(amounts: Floats | float, trades: Floats) -> Flags:
    """Beside the trades of the same sign. A stop or a profit target recurs too, but is large."""
    gain, loss = (
        np.median(side) if len(side) >= max(0.1 * len(trades), 1) else 0
        for side in (trades[trades > 0], trades[trades < 0])
    )
    return np.asarray((loss / 2 < amounts) & (amounts < gain / 2))
