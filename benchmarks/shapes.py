"""Tables of the shapes that users bring: slow, related features, made from prices, with gaps."""

import numpy as np
import pandas as pd

from benchmarks.scenarios.processes import autoregressive, clustered_noise
from benchmarks.scenarios.trials import lifetimes

INDICATORS = [
    "SMA",
    "EMA",
    "WMA",
    "DEMA",
    "TEMA",
    "TRIMA",
    "KAMA",
    "T3",
    "MIDPOINT",
    "RSI",
    "CMO",
    "MOM",
    "ROC",
    "ROCP",
    "TRIX",
    "STDDEV",
    "VAR",
    "TSF",
    "LINEARREG",
    "LINEARREG_SLOPE",
    "LINEARREG_ANGLE",
    "MAX",
    "MIN",
    "SUM",
]
INDICATORS_OF_BARS = ["ADX", "ADXR", "ATR", "NATR", "CCI", "DX", "PLUS_DI", "MINUS_DI", "WILLR"]
PERIODS = (3, 5, 7, 10, 14, 21, 30, 42, 50, 63, 100, 126, 200, 252)
THEMES = 10


def real_indicators():
    """462 indicators from TA-Lib on 8,313 days of the S&P 500. Two closes make a day's range."""
    import talib
    from skfolio.datasets import load_sp500_index

    close = load_sp500_index().iloc[:, 0]
    bars = close.rolling(2, min_periods=1).max(), close.rolling(2, min_periods=1).min(), close
    columns = {
        f"{name}_{period}": getattr(talib, name)(*prices, timeperiod=period)
        for names, prices in ((INDICATORS, [close]), (INDICATORS_OF_BARS, bars))
        for name in names
        for period in PERIODS
    }
    return pd.DataFrame({"NAV": close, **columns}).rename_axis("Date").reset_index()


def stock_panel(symbols=500, dates=2500, features=100, frequency="B", shape="staggered", seed=0):
    """Features follow ten themes, with half-lives from two weeks to three years of days.

    Returns have a market factor, spells of volatility, and a weak effect of five of the themes.
    """
    random = np.random.default_rng(seed)
    present = lifetimes(random, shape, dates, symbols)
    date, symbol = np.nonzero(present)
    persistences = 1 - np.geomspace(0.07, 0.001, THEMES)[random.permutation(THEMES)]
    themes = [autoregressive(random, one, present.shape).astype("f4") for one in persistences]
    returns = clustered_noise(random, (dates, 1)) + 1.5 * clustered_noise(random, present.shape)
    returns = (returns + 0.03 * sum(themes[:5])) / 100
    columns = {
        "Date": pd.date_range("1990-01-01", periods=dates, freq=frequency)[date],
        "Symbol": pd.Categorical.from_codes(symbol, [f"S{n:04}" for n in range(symbols)]),
        "NAV": 100 * np.exp(returns.cumsum(axis=0) - returns)[present],
    }
    for feature in range(features):
        own = autoregressive(random, persistences[feature % THEMES], present.shape).astype("f4")
        columns[f"x{feature:04}"] = (0.8 * themes[feature % THEMES] + 0.6 * own)[present]
    return pd.DataFrame(columns, copy=False)


def monthly_panel():
    """3,000 symbols on 360 month ends, with short lives and holes."""
    return stock_panel(3000, 360, 60, frequency="ME", shape="ragged")


def minute_bars(days=1000, seed=0):
    """Momentum, distance from the mean, volatility and range, over 25 windows of one price."""
    random = np.random.default_rng(seed)
    minutes = pd.timedelta_range("9:30:00", periods=390, freq="min").to_numpy()
    times = (pd.bdate_range("2020-01-01", periods=days).to_numpy()[:, None] + minutes).ravel()
    by_time_of_day = np.tile(1 + np.linspace(-1, 1, 390) ** 2, days)
    returns = 3e-4 * by_time_of_day * clustered_noise(random, len(times))
    price = pd.Series(100 * np.exp(returns.cumsum())).round(2)
    columns = {"DateTime": times, "NAV": price}
    for window in np.unique(np.geomspace(5, 5000, 25).astype(int)):
        recent = price.rolling(window)
        columns[f"momentum_{window}"] = price.pct_change(window)
        columns[f"distance_{window}"] = price / recent.mean() - 1
        columns[f"volatility_{window}"] = price.pct_change().rolling(window).std()
        columns[f"range_{window}"] = recent.max() / recent.min() - 1
    return pd.DataFrame(columns)
