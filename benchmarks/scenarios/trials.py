"""What a scenario gives: a table, and the parameters to run it with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

ROWS, FEATURES = 2500, 50


@dataclass
class Trial:
    table: pd.DataFrame
    parameters: dict = field(default_factory=dict)
    real: Sequence[str] = ("x0",)
    """The features to find, where there are any."""


@dataclass
class SelectorTrial(Trial):
    """For `mifs.MIFS`: the table is X."""

    y: np.ndarray | None = None


def as_table(returns, features, present=None):
    """`returns` is (dates,) or (dates, symbols), and holds each row's *next* return in percent."""
    returns = returns.reshape(len(returns), -1)
    dates, symbols = returns.shape
    nav = 100 * np.exp(np.cumsum(returns / 100, axis=0) - returns / 100)
    columns = features.reshape(dates * symbols, -1).T
    table = {
        "Date": np.repeat(np.datetime64("2000-01-01", "s") + 86_400 * np.arange(dates), symbols),
        "NAV": nav.ravel(),
        **({"Symbol": np.tile(np.arange(symbols), dates)} if symbols > 1 else {}),
        **{f"x{j}": column for j, column in enumerate(columns)},
    }
    return pd.DataFrame(table) if present is None else pd.DataFrame(table)[present.ravel()]


def with_simple_returns(returns, features):
    """A running total, since the mean of exp(return) would grow with the volatility."""
    return as_table(returns, features).assign(NAV=(returns.cumsum(axis=0) - returns).ravel())


def lifetimes(random, shape, dates, symbols):
    if shape == "holes":
        return random.random((dates, symbols)) > 0.05
    if shape == "full":
        return np.ones((dates, symbols), bool)
    # Each symbol lives for half of the dates or more; a ragged one for a tenth, with holes.
    shortest = dates // 2 if shape == "staggered" else dates // 10
    length = random.integers(shortest, dates, symbols)
    age = np.arange(dates)[:, None] - random.integers(dates - length)
    alive = (age >= 0) & (age < length)
    return alive if shape == "staggered" else alive & (random.random(alive.shape) > 0.2)
