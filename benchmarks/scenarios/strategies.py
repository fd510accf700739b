"""Strategies and panels as users keep them, with nothing to find. Each gives a Trial."""

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.scenarios.processes import autoregressive
from benchmarks.scenarios.trials import SelectorTrial, Trial

ROWS, FEATURES = 2500, 20
WEEKDAYS = pd.bdate_range("2000-01-03", periods=ROWS)


def coin_flips(random, share=0.19, persistence=0.9, interest=False, edge=0.0, **parameters):
    """In the market while x1 is high, and x2 says so outright. `edge` is that of x0."""
    features = autoregressive(random, persistence, (ROWS, FEATURES))
    is_invested = features[:, 1] > np.quantile(features[:, 1], 1 - share)
    features[:, 2] = is_invested
    trades = (edge * features[:, 0] + random.standard_normal(ROWS)) / 100
    yearly = np.repeat(random.uniform(0.005, 0.06, 10), ROWS // 10) if interest else 0
    days = np.append(np.diff(WEEKDAYS) / np.timedelta64(1, "D"), 1)
    returns = np.where(is_invested, trades, yearly * days / 360)
    nav = 1000 * np.cumprod(np.append(1, 1 + returns[:-1]))
    columns = {f"x{j}": column for j, column in enumerate(features.T)}
    return Trial(pd.DataFrame({"Date": WEEKDAYS, "NAV": nav.round(2), **columns}), parameters)


def with_bookings(random, interest=0.0, cost=0.0, monthly=0.0, as_returns=False):
    """Coin-flip trades of a day while x1 is high, with what is booked on the other days."""
    features = random.standard_normal((ROWS, FEATURES))
    is_invested = features[:, 1] > 0.88
    cash = interest + monthly * WEEKDAYS.is_month_end
    returns = np.where(is_invested, random.standard_normal(ROWS) / 100, cash)
    returns -= cost * np.diff(is_invested, prepend=False)
    table = pd.DataFrame({"Date": WEEKDAYS} | {f"x{j}": x for j, x in enumerate(features.T)})
    if as_returns:
        return Trial(table.assign(y=returns), {"target": "y", "target_kind": "value"})
    return Trial(table.assign(NAV=1e5 * np.cumprod(np.append(1, 1 + returns[:-1]))))


def selector_panel(random, library, dates=200, symbols=10):
    """Slow features and returns that both move with the market, one date after another."""
    shape = (dates, symbols, FEATURES)
    features = autoregressive(random, 0.95, (dates, 1, FEATURES))
    features = features + autoregressive(random, 0.95, shape)
    returns = random.standard_normal((dates, 1)) + random.standard_normal((dates, symbols))
    keys = {
        "Date": np.repeat(WEEKDAYS[:dates].strftime("%Y-%m-%d"), symbols).tolist(),
        "Symbol": [f"S{symbol}" for symbol in range(symbols)] * dates,
    }
    columns = keys | {f"x{j}": x for j, x in enumerate(features.reshape(-1, FEATURES).T)}
    if library == "polars":
        table = pl.DataFrame(columns).with_columns(pl.col("Date").str.to_date())
    else:
        table = pd.DataFrame(columns).set_index(["Symbol", "Date"])
    return SelectorTrial(table, y=returns.ravel())
