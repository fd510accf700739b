"""Single series, at the first step of a search."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import mifs
from benchmarks.scenarios.processes import (
    autoregressive,
    clustered_noise,
    market_returns,
    regimes,
    skewed_noise,
)
from benchmarks.scenarios.trials import FEATURES, ROWS, Trial, as_table, with_simple_returns


def series(random, persistence=0.98, rows=ROWS, noise=None, effect=0.0, **parameters):
    features = autoregressive(random, persistence, (rows, FEATURES))
    noise = noise(random, rows) if noise else random.standard_normal(rows)
    return Trial(as_table(effect * features[:, 0] + noise, features), parameters)


def indicators(random, noise=None, **parameters):
    returns = noise(random, ROWS) if noise else random.standard_normal(ROWS)
    past = pd.Series(returns).shift(1)
    level = past.fillna(0).cumsum()
    windows = [2, 3, 5, 8, 10, 15, 21, 30, 42, 63, 90, 126, 252]
    columns = [
        column
        for window in windows
        for column in (
            level.diff(window),
            level - level.rolling(window).mean(),
            past.rolling(window).std(),
        )
    ]
    return Trial(as_table(returns, np.column_stack(columns)), parameters)


def own_level(random, **parameters):
    table = as_table(random.standard_normal(ROWS), np.zeros(ROWS))
    return Trial(table.assign(x0=table.NAV), parameters)


def fat_tails(random):
    features = lfilter([1], [1, -0.95], random.standard_t(2, (ROWS, FEATURES)), axis=0)
    return Trial(as_table(random.standard_t(3, ROWS) * clustered_noise(random, ROWS), features))


def regime_changes(random, changes):
    features = regimes(random, changes, columns=FEATURES) + autoregressive(
        random, 0.9, (ROWS, FEATURES)
    )
    volatility = np.exp(0.5 * regimes(random, changes)[:, 0])
    return Trial(as_table(volatility * random.standard_normal(ROWS), features))


def random_walks(random, noise):
    features = random.standard_normal((ROWS, FEATURES)).cumsum(axis=0)
    return Trial(as_table(noise(random, ROWS), features))


def flat_days(random):
    """Whole-number features, and a strategy that is out of the market for long spells."""
    features = autoregressive(random, 0.98, (ROWS, FEATURES)).round()
    is_invested = autoregressive(random, 0.95, ROWS) > 0
    return Trial(as_table(is_invested * random.standard_normal(ROWS).round(1), features))


def warm_ups(random):
    features = autoregressive(random, 0.98, (ROWS, FEATURES))
    features[np.arange(ROWS)[:, None] < random.integers(ROWS // 2, size=FEATURES)] = np.nan
    return Trial(as_table(clustered_noise(random, ROWS), features))


def undated(random, noise, span=1):
    """The returns are handed over as plain values, as a scikit-learn Pipeline does."""
    target = np.convolve(noise(random, ROWS + span - 1), np.ones(span), "valid")
    table = pd.DataFrame(autoregressive(random, 0.98, (ROWS, FEATURES))).assign(y=target)
    return Trial(table, {"target": "y", "target_kind": "value"})


def two_regimes(random):
    """It looks like a table of independent rows that was sorted by its classes."""
    is_later = np.arange(ROWS) >= random.integers(ROWS // 4, 3 * ROWS // 4)
    table = pd.DataFrame(autoregressive(random, 0.98, (ROWS, FEATURES))).assign(y=is_later)
    return Trial(table, {"target": "y", "target_kind": "label"})


def real_returns(random, stocks=False, persistence=0.98, **parameters):
    rows, count = (500, 10) if stocks else (ROWS, FEATURES)
    start = random.integers(len(market_returns(stocks)) - rows)
    returns = market_returns(stocks)[start : start + rows]
    shape = (*returns.shape, count)
    features = autoregressive(random, persistence, shape)
    return Trial(as_table(returns, features), parameters)


def fast_among_slow(random):
    features = autoregressive(random, 0.99, (ROWS, FEATURES))
    features[:, 0] = random.standard_normal(ROWS)
    noise = clustered_noise(random, ROWS)
    return Trial(as_table(0.12 * features[:, 0] + noise, features))


def january(random):
    features = autoregressive(random, 0.9, (600, 20))
    features[:, 0] = np.arange(600) % 12 == 0
    return Trial(as_table(features[:, 0] + random.standard_normal(600), features))


def shaped(random, level=np.zeros_like, scale=np.ones_like):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    returns = level(features[:, 0]) + scale(features[:, 0]) * random.standard_normal(ROWS)
    return Trial(as_table(returns, features))


def eight_features(random):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    returns = 0.11 * features[:, :8].sum(axis=1) + random.standard_normal(ROWS)
    return Trial(as_table(returns, features), real=[f"x{j}" for j in range(8)])


def only_size(random, noise, persistence=0.9, shape=(ROWS, FEATURES)):
    """Five of the features scale the noise, around a steady gain."""
    features = autoregressive(random, persistence, shape)
    returns = 0.05 + np.exp(0.25 * features[:, :5].sum(axis=1)) * noise(random, len(features))
    return Trial(
        with_simple_returns(returns, features), {"predict": "direction", "target_kind": "pnl"}
    )


def rare_events(random):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    features[:, ::2] = features[:, ::2] > 2.3
    return Trial(as_table(skewed_noise(random, ROWS), features))


def rare_class(random):
    table = series(random, 0.9).table.assign(NAV=random.random(ROWS) < 0.02)
    return Trial(table, {"target_kind": "label"})


def cluster_residuals(random):
    """Trending indicators of a random walk, each less what the earlier clusters say of it."""
    returns = random.standard_normal(ROWS)
    past = pd.Series(returns).shift(1).fillna(0)
    level = past.cumsum()
    averages = [level.rolling(window).mean() for window in (10, 21)]
    volumes = np.exp(random.standard_normal((4, ROWS)))
    # Running totals, such as on-balance volume, wander as far as the price does.
    steps = [*(past * volume for volume in volumes), np.sign(past), past**3, past**2 - 1]
    table = as_table(returns, np.column_stack([level, *averages, *(s.cumsum() for s in steps)]))
    result = mifs.run("clusters", table, n_clusters=5, critical_threshold=1, threads=1)
    return Trial(result.file("residuals.csv").to_frame())
