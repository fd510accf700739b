"""Rows that share a time: repeats, ticks and trades, or the cross-section of an era."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mifs.base.arrays import Flags
from mifs.base.errors import InputError, quote
from mifs.table.parameters import TableParameters, TargetParameters
from mifs.table.prepare.observations import Observations
from mifs.table.prepare.timeline import Timeline

_FEWEST_DAYS_OF_TRADES = 3
_FEWEST_ROWS_OF_A_DATED_ERA = 5


def settle_shared_times(observed: Observations, parameters: TableParameters) -> Observations:
    """Leave at most one row for each date and symbol, or refuse the table."""
    timeline = observed.timeline
    repeats = np.append(False, (np.diff(timeline.dates) == 0) & (np.diff(timeline.symbols) == 0))
    differs = _differing(observed, repeats) if repeats.any() else repeats
    if not differs.any():
        return observed.drop(repeats, "duplicate")
    if timeline.symbol_count > 1:
        raise _conflict(observed, differs)

    sizes = np.diff(timeline.date_starts)
    if parameters.symbol_column is None and (symbol := _likely_symbol(observed)):
        raise _conflict(observed, differs, symbol)
    looks_ahead = observed.roles.target_kind in ("nav", "pnl") or (
        isinstance(parameters, TargetParameters) and parameters.lag > 0
    )
    are_alike = np.median(sizes) > 1 and np.mean(sizes == np.median(sizes)) >= 0.8
    is_dated, has_clock = timeline.days_by_symbol is not None, _has_clock(timeline)
    are_large = sizes.mean() >= (_FEWEST_ROWS_OF_A_DATED_ERA if is_dated else 2) and not has_clock
    if (are_alike or are_large) and not looks_ahead:
        return replace(observed, timeline=timeline.with_stand_ins(), shared_times="cross_sections")

    # One date that comes twice in a daily series is a fault, and not a pair of trades.
    are_trades = has_clock or len(np.unique(timeline.dates[differs])) >= _FEWEST_DAYS_OF_TRADES
    are_series = are_alike or (are_large and not is_dated)
    steps = np.diff(timeline.dates[np.argsort(timeline.rows)])
    is_oldest_first, is_newest_first = (steps >= 0).all(), (steps <= 0).all()
    if are_series or not are_trades or not (is_oldest_first or is_newest_first):
        raise _conflict(observed, differs)
    order = np.argsort(timeline.rows if is_oldest_first else -timeline.rows)
    return replace(observed, timeline=timeline.take(order).in_a_row(), shared_times="file_order")


def _differing(observed: Observations, repeats: Flags) -> Flags:
    later = np.flatnonzero(repeats)
    differs = np.zeros(len(repeats), np.bool_)
    for name in observed.columns:
        values = observed.feature(name)
        now, before = values[later], values[later - 1]
        differs[later] = (now != before) & ~(np.isnan(now) & np.isnan(before))
        if not len(later := later[~differs[later]]):
            break
    return differs


def _has_clock(timeline: Timeline) -> bool:
    days = timeline.days_by_symbol
    if days is None:
        return False
    steps = np.diff(np.unique(days))
    return len(timeline.times) > 1 or bool((steps < 0.9).any())


def _likely_symbol(observed: Observations) -> str | None:
    """A column whose few values come back on date after date, and once on each."""
    dates, rows = observed.timeline.dates, len(observed.timeline.rows)
    if rows < 1.5 * observed.timeline.date_count:
        return None
    start = slice(0, observed.timeline.date_starts[min(50, observed.timeline.date_count)])
    for name in observed.columns:
        if name == observed.roles.target:
            continue
        values = observed.feature(name)[start]
        if not (values % 1 == 0).all():
            continue
        codes, distinct = pd.factorize(values)
        is_once_a_date = pd.Index(dates[start] * len(distinct) + codes).is_unique
        if is_once_a_date and len(distinct) <= len(values) / 3:
            return name
    return None


def _conflict(observed: Observations, differs: Flags, symbol: str | None = None) -> InputError:
    timeline, place = observed.timeline, int(np.argmax(differs))
    first, second = (
        observed.table.locate(int(row)) for row in timeline.rows[place - 1 : place + 1]
    )
    mend = "Keep one of them."
    if symbol:
        mend = (
            f"If {quote(symbol)} tells symbols apart, set `symbol_column={quote(symbol)}`, and "
            "otherwise `symbol_column=''`."
        )
    elif not observed.roles.symbol:
        mend += " If they are different symbols, set `symbol_column`, or add a Symbol column."
    return InputError(
        f"{first.capitalize()} and {second} differ, but have the same time"
        f"{' and symbol' if observed.roles.symbol else ''} ({timeline.show_time(place)}). "
        f"{mend} If the time is in other columns, or in none, set `time_column`."
    )
