"""Several symbols on the same dates."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.scenarios.processes import (
    autoregressive,
    clustered_noise,
    drifting_mean,
    market_returns,
)
from benchmarks.scenarios.trials import Trial, as_table, lifetimes, with_simple_returns


def panel(random, per="both", shape="full", symbols=12, effect=0.0, **parameters):
    """500 dates, 20 slow features, a common factor in returns, and unequal volatilities."""
    dates, count = 500, 20
    volatility = np.exp(0.5 * random.standard_normal(symbols))
    by_date = autoregressive(random, 0.98, (dates, 1, count))
    by_symbol = autoregressive(random, 0.98, (dates, symbols, count))
    by_symbol += random.standard_normal((symbols, count))
    features = by_date * (per != "symbol") + by_symbol * (per != "date")
    if effect:
        features[:, :, 0] = autoregressive(random, 0.5, (dates, symbols))
    noise = 0.6 * random.standard_normal((dates, 1)) + 0.8 * random.standard_normal(
        (dates, symbols)
    )
    returns = effect * features[:, :, 0] + volatility * noise
    return Trial(as_table(returns, features, lifetimes(random, shape, dates, symbols)), parameters)


def sectors(random, shape="full", **parameters):
    """40 symbols in 5 sectors, which share factors in features, returns and volatility."""
    dates, symbols, count = 500, 40, 10
    sector = np.arange(symbols) % 5
    features = autoregressive(random, 0.98, (dates, 5, count))[:, sector]
    features += 0.5 * autoregressive(random, 0.98, (dates, symbols, count))
    returns = clustered_noise(random, (dates, 5))[:, sector] + random.standard_normal(
        (dates, symbols)
    )
    return Trial(as_table(returns, features, lifetimes(random, shape, dates, symbols)), parameters)


def timing_beside_a_fixed_difference(random, shape="full"):
    """x tells volatile symbols from calm ones, and also times each symbol's volatility."""
    dates, symbols = 500, 12
    features = autoregressive(random, 0.9, (dates, symbols, 20))
    log_volatility = 0.5 * random.standard_normal(symbols)
    returns = np.exp(log_volatility + 0.1 * features[:, :, 0]) * random.standard_normal(
        (dates, symbols)
    )
    features[:, :, 0] += 2 * log_volatility
    return Trial(as_table(returns, features, lifetimes(random, shape, dates, symbols)))


def fixed_difference(random, shape):
    """The one feature tells only which symbols are volatile, or always rise."""
    dates, symbols = 500, 12
    trait = random.standard_normal(symbols)
    returns = 0.2 * trait + np.exp(0.5 * trait) * random.standard_normal((dates, symbols))
    feature = trait + 0.3 * autoregressive(random, 0.5, (dates, symbols))
    return Trial(as_table(returns, feature, lifetimes(random, shape, dates, symbols)))


def own_indicators(random, shape="full", **parameters):
    """Momentum and price levels of 50 random walks with a common factor."""
    dates, symbols = 400, 50
    returns = 0.6 * random.standard_normal((dates, 1)) + random.standard_normal((dates, symbols))
    level = pd.DataFrame(returns).shift(1).fillna(0).cumsum()
    features = np.stack([level, *(level.diff(window) for window in (5, 21, 63, 126))], axis=2)
    return Trial(as_table(returns, features, lifetimes(random, shape, dates, symbols)), parameters)


def few_symbols_with_holes(random):
    """The ranks that a date can have depend on its number of symbols, for features and target."""
    returns, features = random.standard_normal((1000, 4)), random.standard_normal((1000, 4, 5))
    table = as_table(returns, features, random.random(returns.shape) > 0.25)
    return Trial(table, {"cross_section": True, "feature_bins_or_tails": 3})


def slow_factor(random, effect=0.48):
    """200 staggered symbols on 120 dates. Each feature earns a random return on each date."""
    dates, symbols, count = 120, 200, 10
    features = autoregressive(random, 0.98, (dates, symbols, count))
    noise = (
        8 * np.exp(0.3 * random.standard_normal(symbols)) * random.standard_normal((dates, symbols))
    )
    returns = 4 * random.standard_normal((dates, 1)) + noise + effect * features[:, :, 0]
    returns += (0.5 * random.standard_normal((dates, 1, count)) * features).sum(axis=2)
    present = lifetimes(random, "staggered", dates, symbols)
    return Trial(as_table(returns, features, present), {"cross_section": True})


def own_momentum(random):
    """x is the sum of a symbol's last 12 returns over √12, and adds 0.05·x to its next."""
    dates, symbols, window = 240, 100, 12
    feedback = [1, *[-0.05 / np.sqrt(window)] * window]
    returns = lfilter([1], feedback, random.standard_normal((window + dates, symbols)), axis=0)
    features = autoregressive(random, 0.9, (dates, symbols, 10))
    features[:, :, 0] = lfilter([0, *[window**-0.5] * window], [1], returns, axis=0)[window:]
    return Trial(as_table(returns[window:], features), {"cross_section": True})


def fixed_traits(random, symbols, **parameters):
    """Each symbol has its own mean and volatility, with fat tails, and traits unrelated to them."""
    dates = 60 if symbols > 100 else 250
    means = 0.2 * random.standard_t(3, symbols)
    volatility = np.exp(0.4 * random.standard_t(5, symbols).clip(-5, 5))
    noise = 0.5 * random.standard_normal((dates, 1)) + random.standard_normal((dates, symbols))
    features = random.standard_normal((symbols, 5)) + 0.2 * autoregressive(
        random, 0.9, (dates, symbols, 5)
    )
    return Trial(as_table(means + volatility * noise, features), parameters)


def stocks_with_random_signs(random, **parameters):
    """Momentum, levels and volatility of 20 real stocks. A date's sign is the same for all."""
    start = random.integers(len(market_returns(True)) - 600)
    returns = market_returns(True)[start : start + 600] * random.choice([-1, 1], (600, 1))
    past = pd.DataFrame(returns).shift(1)
    level = past.fillna(0).cumsum()
    features = [level, *(level.diff(w) for w in (5, 21, 126)), past.rolling(21).std()]
    return Trial(with_simple_returns(returns, np.stack(features, axis=2)), parameters)


def factor_returns(random, features, size):
    """Each feature earns a random return on each date. The variance is the same in every row."""
    returns = (size * random.standard_normal((len(features), 1, features.shape[2])) * features).sum(
        2
    )
    noise = np.sqrt(np.maximum(1 + size**2 * (15 - (features**2).sum(axis=2)), 0))
    return returns + noise * random.standard_normal(returns.shape)


def ready_made_returns(random, symbols=50, span=10):
    """Overlapping forward returns in a column, with factors that the features are exposed to."""
    dates = 400
    features = autoregressive(random, 0.98, (dates + span, symbols, 5))
    returns = factor_returns(random, features, 0.3)
    total = returns.cumsum(axis=0)
    table = as_table(returns[:dates], features[:dates]).assign(
        NAV=(total[span:] - total[:-span]).ravel()
    )
    return Trial(table, {"target_kind": "value", "cross_section": True})


def factor_risk(random, **parameters):
    """Fast features that expose 200 symbols to factors, which earn nothing on average."""
    features = autoregressive(random, 0.5, (100, 200, 5))
    return Trial(as_table(factor_returns(random, features, 0.2), features), parameters)


def drifting_symbols(random, symbols=12):
    """Each symbol's mean drifts on its own, too weakly to be seen in one."""
    features = autoregressive(random, 0.98, (500, symbols, 20))
    return Trial(as_table(drifting_mean(random, (500, symbols), 0.17), features))
