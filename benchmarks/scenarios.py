"""Made-up markets in which the truth is known. Each takes a random generator and gives a Trial.

Unless a name says otherwise: 2,500 rows, 50 features, and unit variances.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

ROWS, FEATURES = 2500, 50


@dataclass
class Trial:
    table: pd.DataFrame
    parameters: dict = field(default_factory=dict)
    real: Sequence[str] = ("x0",)
    """The features to find, where there are any."""


def autoregressive(random, persistence, shape):
    """Stationary with unit variance, along the first axis."""
    shocks = random.standard_normal(shape)
    if not persistence:
        return shocks
    shocks[1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], shocks, axis=0)


def clustered_noise(random, shape):
    return np.exp(0.5 * autoregressive(random, 0.99, shape)) * random.standard_normal(shape)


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


def third_step(random, persistence, blur=1.0):
    true = np.sign(autoregressive(random, persistence, (ROWS, 2)))
    copies = np.tile(true, 24) + blur * autoregressive(random, persistence, (ROWS, 48))
    returns = 0.4 * true.sum(axis=1) + autoregressive(random, persistence, ROWS)
    return Trial(as_table(returns, np.hstack([true, copies])), {"include": ["x0", "x1"]})


def after_strong_picks(random, picks, persistence, as_classes=False):
    """Picks that explain half of a slow target, among slow candidates that are related to them."""
    true = np.sign(autoregressive(random, persistence, (ROWS, picks)))
    others = 0.5 * true[:, np.arange(40) % picks] + autoregressive(random, 0.95, (ROWS, 40))
    target = true.sum(axis=1) / np.sqrt(picks) + autoregressive(random, 0.95, ROWS)
    table = as_table(target, np.hstack([true, others]))
    parameters = {"include": [f"x{j}" for j in range(picks)]}
    if as_classes:
        return Trial(table.assign(NAV=target > 0), parameters | {"target_kind": "label"})
    return Trial(table, parameters)


def own_level(random, **parameters):
    table = as_table(random.standard_normal(ROWS), np.zeros(ROWS))
    return Trial(table.assign(x0=table.NAV), parameters)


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


def fat_tails(random):
    features = lfilter([1], [1, -0.95], random.standard_t(2, (ROWS, FEATURES)), axis=0)
    return Trial(as_table(random.standard_t(3, ROWS) * clustered_noise(random, ROWS), features))


def regimes(random, changes, rows=ROWS, columns=1):
    """A level that jumps `changes` times in each column, at times of its own."""
    times = random.integers(rows, size=(changes, 1, columns))
    regime = (np.arange(rows)[:, None] >= times).sum(axis=0)
    return np.take_along_axis(random.standard_normal((changes + 1, columns)), regime, axis=0)


def regime_changes(random, changes):
    features = regimes(random, changes, columns=FEATURES) + autoregressive(
        random, 0.9, (ROWS, FEATURES)
    )
    volatility = np.exp(0.5 * regimes(random, changes)[:, 0])
    return Trial(as_table(volatility * random.standard_normal(ROWS), features))


def random_walks(random, noise):
    features = random.standard_normal((ROWS, FEATURES)).cumsum(axis=0)
    return Trial(as_table(noise(random, ROWS), features))


def drifting_noise(random, rows):
    """Volatility that doubles or halves over the sample."""
    return 2 ** (random.choice([-1, 1]) * np.linspace(0, 1, rows)) * random.standard_normal(rows)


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


@cache
def market_returns(stocks):
    from skfolio.datasets import load_sp500_dataset, load_sp500_index

    prices = load_sp500_dataset() if stocks else load_sp500_index()
    return 100 * np.diff(np.log(prices.to_numpy()), axis=0)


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


def second_pick(random):
    """The feature to find is correlated 0.8 with one that is taken already."""
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    known = np.sign(features[:, 1])
    returns = 0.3 * known + 0.17 * features[:, 0] + random.standard_normal(ROWS)
    features[:, 0], features[:, 1] = 0.8 * known + 0.6 * features[:, 0], known
    return Trial(as_table(returns, features), {"include": ["x1"]})


def january(random):
    features = autoregressive(random, 0.9, (600, 20))
    features[:, 0] = np.arange(600) % 12 == 0
    return Trial(as_table(features[:, 0] + random.standard_normal(600), features))


def normal_noise(random, rows):
    return random.standard_normal(rows)


def shaped(random, level=np.zeros_like, scale=np.ones_like):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    returns = level(features[:, 0]) + scale(features[:, 0]) * random.standard_normal(ROWS)
    return Trial(as_table(returns, features))


def eight_features(random):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    returns = 0.11 * features[:, :8].sum(axis=1) + random.standard_normal(ROWS)
    return Trial(as_table(returns, features), real=[f"x{j}" for j in range(8)])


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


def copies(random, target, persistence=0.9, symbols=1, likeness=0.8, picks=1, **parameters):
    """Noisy copies of continuous picks. `target` takes the sum of the picks, and some noise."""
    shape = (ROWS // symbols, symbols)
    true = autoregressive(random, persistence, (*shape, picks))
    blur = np.sqrt(1 - likeness**2) * autoregressive(random, persistence, (*shape, 20))
    features = np.concatenate([true, likeness * true[:, :, np.arange(20) % picks] + blur], axis=2)
    outcome = target(true.sum(axis=2), random.standard_normal(shape))
    table = as_table(np.zeros(shape), features).assign(NAV=outcome.ravel())
    kind = "label" if outcome.dtype == bool else "value"
    included = [f"x{j}" for j in range(picks)]
    return Trial(table, {"include": included, "target_kind": kind, **parameters})


def in_mean(pick, noise):
    return pick + noise


def in_size(pick, noise):
    return np.exp(0.5 * pick) * noise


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


def random_signs(random, rows):
    """The sizes of real returns, with all their clusters. No past can tell their direction."""
    start = random.integers(len(market_returns(False)) - rows)
    return market_returns(False)[start : start + rows, 0] * random.choice([-1, 1], rows)


def stocks_with_random_signs(random, **parameters):
    """Momentum, levels and volatility of 20 real stocks. A date's sign is the same for all."""
    start = random.integers(len(market_returns(True)) - 600)
    returns = market_returns(True)[start : start + 600] * random.choice([-1, 1], (600, 1))
    past = pd.DataFrame(returns).shift(1)
    level = past.fillna(0).cumsum()
    features = [level, *(level.diff(w) for w in (5, 21, 126)), past.rolling(21).std()]
    return Trial(with_simple_returns(returns, np.stack(features, axis=2)), parameters)


def with_simple_returns(returns, features):
    """A running total, since the mean of exp(return) would grow with the volatility."""
    return as_table(returns, features).assign(NAV=(returns.cumsum(axis=0) - returns).ravel())


def only_size(random, noise, persistence=0.9, shape=(ROWS, FEATURES)):
    """Five of the features scale the noise, around a steady gain."""
    features = autoregressive(random, persistence, shape)
    returns = 0.05 + np.exp(0.25 * features[:, :5].sum(axis=1)) * noise(random, len(features))
    return Trial(
        with_simple_returns(returns, features), {"predict": "direction", "target_kind": "pnl"}
    )


def skewed_noise(random, rows):
    """Many small gains and a few large losses, as from selling options."""
    return (np.exp(0.32) - np.exp(0.8 * random.standard_normal(rows))) / 1.3


def crashes(random, rows):
    """A small premium, and a large loss in one row of a hundred."""
    return random.standard_normal(rows) + 0.1 - 10 * (random.random(rows) < 0.01)


def drifting_mean(random, rows, size):
    return size * autoregressive(random, 0.98, rows) + random.standard_normal(rows)


def rare_events(random):
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    features[:, ::2] = features[:, ::2] > 2.3
    return Trial(as_table(skewed_noise(random, ROWS), features))


def rare_class(random):
    table = series(random, 0.9).table.assign(NAV=random.random(ROWS) < 0.02)
    return Trial(table, {"target_kind": "label"})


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


def changing_mean(random, rows):
    """A strategy whose edge comes or goes once."""
    return 0.15 * regimes(random, 1)[:, 0] + random.standard_normal(rows)


FIVE = ["x1", "x2", "x3", "x4", "x5"]
CLUSTERED = partial(series, noise=clustered_noise)
NOTHING_TO_FIND = {
    "independent features and returns": partial(series, persistence=0),
    "AR(0.98) features, overlapping 20-row returns": partial(series, horizon=20),
    "the same, 60-row returns, 750 rows": partial(series, horizon=60, rows=750),
    "AR(0.98) features, clustered volatility": CLUSTERED,
    "39 indicators of a random walk": indicators,
    "the same, 20-row returns": partial(indicators, horizon=20),
    "third step, among noisy copies of two true picks": partial(third_step, persistence=0),
    "the same, everything AR(0.9)": partial(third_step, persistence=0.9),
    "the same, independent, closer copies": partial(third_step, persistence=0, blur=0.6),
    "the same, AR(0.9), closer copies": partial(third_step, persistence=0.9, blur=0.6),
    "the same, AR(0.9), very close copies": partial(third_step, persistence=0.9, blur=0.35),
    "second step, after a strong fast pick": partial(after_strong_picks, picks=1, persistence=0),
    "seventh step, after strong slow picks": partial(after_strong_picks, picks=6, persistence=0.95),
    "third step, slow classes, fast picks": partial(
        after_strong_picks, picks=2, persistence=0, as_classes=True
    ),
    "third step, slow classes, slow picks": partial(
        after_strong_picks, picks=2, persistence=0.95, as_classes=True
    ),
    "sixth step, 20-row returns": partial(series, horizon=20, include=FIVE),
    "ninth step, clustered volatility": partial(CLUSTERED, include=[*FIVE, "x6", "x7", "x8"]),
    "sixth step, tails, all independent": partial(
        series, persistence=0, include=FIVE, feature_grouping="tails"
    ),
    "fourth step, 4 bins, AR(0.5), clustered volatility": partial(
        CLUSTERED, persistence=0.5, include=FIVE[:3], feature_bins_or_tails=4
    ),
    "one feature: the random walk's own level": own_level,
    **{
        f"12 symbols, {shape}, features by {per}": partial(panel, per=per, shape=shape)
        for shape in ("full", "holes", "staggered")
        for per in ("date", "symbol", "both")
    },
    "12 symbols, staggered, fourth step": partial(panel, shape="staggered", include=FIVE[:3]),
    "40 symbols in 5 sectors": sectors,
    "the same, staggered": partial(sectors, shape="staggered"),
    "12 symbols, ragged": partial(panel, shape="ragged"),
    "2 symbols, staggered": partial(panel, shape="staggered", symbols=2),
    "a fixed difference between symbols, with holes": partial(fixed_difference, shape="holes"),
    "a fixed difference between symbols, staggered": partial(fixed_difference, shape="staggered"),
    "momentum and levels of 50 random walks": own_indicators,
    "the same, staggered, 20-row returns": partial(own_indicators, shape="staggered", horizon=20),
    "`pairs`, independent": partial(series, persistence=0, pairs=True),
    "`pairs`, AR(0.98), clustered volatility": partial(CLUSTERED, pairs=True),
    "`crossSection`, 12 symbols, full": partial(panel, cross_section=True),
    "`crossSection`, 12 symbols, staggered": partial(panel, shape="staggered", cross_section=True),
    "`crossSection`, 12 symbols, ragged, 3 bins": partial(
        panel, shape="ragged", cross_section=True, feature_bins_or_tails=3
    ),
    "`crossSection`, 4 symbols, 25% holes, independent, 3 bins": few_symbols_with_holes,
    "`crossSection`, momentum and levels": partial(own_indicators, cross_section=True),
    "fat tails in features and returns": fat_tails,
    "one regime change in each feature and in volatility": partial(regime_changes, changes=1),
    "five regime changes in each": partial(regime_changes, changes=5),
    "random-walk features, clustered volatility": partial(random_walks, noise=clustered_noise),
    "random-walk features, drifting volatility": partial(random_walks, noise=drifting_noise),
    "the random walk's own level, 20-row returns": partial(own_level, horizon=20),
    "ties and flat days": flat_days,
    "warm-up gaps of up to half the rows": warm_ups,
    "clustered volatility, tails": partial(CLUSTERED, feature_grouping="tails"),
    "clustered volatility, 5 by 5 bins": partial(CLUSTERED, feature_bins_or_tails=5, target_bins=5),
    "clustered volatility, 200 rows": partial(CLUSTERED, rows=200),
    "no dates, overlapping 20-row returns": partial(undated, noise=normal_noise, span=20),
    "no dates, clustered volatility": partial(undated, noise=clustered_noise),
    "no dates, two regimes as classes": two_regimes,
    "no dates, independent returns": partial(undated, noise=normal_noise),
    "S&P 500 returns, AR(0.98) features": real_returns,
    "the same, 20-row returns, AR(0.995)": partial(real_returns, horizon=20, persistence=0.995),
    "20 stocks' returns, AR(0.98) features": partial(real_returns, stocks=True),
    "noisy copies of a continuous pick, in mean": partial(copies, target=in_mean),
    "copies in mean, all independent": partial(copies, target=in_mean, persistence=0),
    "copies in mean, correlated 0.98": partial(copies, target=in_mean, likeness=0.98),
    "copies in mean, trending": partial(copies, target=in_mean, persistence=0.995),
    "copies in mean, of three picks": partial(copies, target=in_mean, picks=3),
    "copies in mean, 5 symbols": partial(copies, target=in_mean, symbols=5),
    "copies in mean, along a curve": partial(copies, target=lambda x, noise: np.exp(x) + noise),
    "copies in mean, with ties": partial(
        copies, target=lambda x, noise: (x + noise).round().clip(0)
    ),
    "copies of a pick of classes": partial(copies, target=lambda x, noise: x + noise > 0),
    "noisy copies of a continuous pick, in size": partial(copies, target=in_size),
    "copies in size, of three picks": partial(copies, target=in_size, picks=3),
    **{
        f"fixed traits of {n} symbols": partial(fixed_traits, symbols=n) for n in (10, 40, 150, 500)
    },
    **{
        f"`crossSection`, fixed traits of {n} symbols": partial(
            fixed_traits, symbols=n, cross_section=True
        )
        for n in (10, 40, 150)
    },
    "`crossSection`, 200 symbols, factors that earn nothing": partial(slow_factor, effect=0),
    "200 symbols, fast exposures to factors": factor_risk,
    "`crossSection`, fast exposures to factors": partial(factor_risk, cross_section=True),
    "`crossSection`, ready-made 10-row returns": ready_made_returns,
    "`predict=direction`, indicators of real returns with random signs": partial(
        indicators, noise=random_signs, predict="direction"
    ),
    "`predict=direction`, those indicators, 20-row returns": partial(
        indicators, noise=random_signs, predict="direction", horizon=20
    ),
    "`predict=direction`, indicators of 20 stocks with random signs": partial(
        stocks_with_random_signs, predict="direction", target_kind="pnl"
    ),
    "`predict=direction`, the random walk's own level": partial(own_level, predict="direction"),
    "`predict=direction`, levels of 50 random walks": partial(own_indicators, predict="direction"),
    "`predict=direction`, features of size": partial(only_size, noise=normal_noise),
    "`predict=direction`, slow features of size": partial(
        only_size, noise=normal_noise, persistence=0.99
    ),
    "`predict=direction`, features of size, skewed returns": partial(only_size, noise=skewed_noise),
    "`predict=direction`, 5 features of size, crashes, 20,000 rows": partial(
        only_size, noise=crashes, shape=(20_000, 5)
    ),
    "`predict=size`, a feature of direction": partial(
        series, persistence=0.9, effect=0.3, predict="size"
    ),
    "a mean that drifts by 0.05": partial(series, noise=partial(drifting_mean, size=0.05)),
    "a mean that drifts by 0.1": partial(series, noise=partial(drifting_mean, size=0.1)),
    "a mean that drifts by 0.3": partial(series, noise=partial(drifting_mean, size=0.3)),
    "12 symbols, each with a mean that drifts": drifting_symbols,
    "3 symbols, each with a mean that drifts": partial(drifting_symbols, symbols=3),
    "random-walk features, a mean that changes once": partial(random_walks, noise=changing_mean),
    "rare events, skewed returns": rare_events,
    "a class of 2% of the rows": rare_class,
    "60 rows": partial(series, persistence=0.8, rows=60),
}
ONE_REAL_FEATURE = {
    "0.1·x, all independent": partial(series, persistence=0, effect=0.1),
    "0.1·x, all AR(0.98)": partial(series, effect=0.1),
    "0.1·x, all AR(0.98), 20-row returns": partial(series, effect=0.1, horizon=20),
    "0.12·x, independent among AR(0.99), clustered volatility": fast_among_slow,
    "12 symbols, full, 0.1·x, AR(0.5) among slow others": partial(panel, effect=0.1),
    "12 symbols, staggered, likewise": partial(panel, effect=0.1, shape="staggered"),
    "12 symbols, staggered, likewise, `crossSection`": partial(
        panel, effect=0.1, shape="staggered", cross_section=True
    ),
    "0.25·x, all AR(0.995), and so trending": partial(series, persistence=0.995, effect=0.25),
    "12 symbols, timing beside a fixed difference": timing_beside_a_fixed_difference,
    "second step, correlated 0.8 with the first pick": second_pick,
    "+1.0 each January, 600 months, 19 AR(0.9) others": january,
    "0.09·(x² − 1), all AR(0.9)": partial(shaped, level=lambda x: 0.09 * (x**2 - 1)),
    "+0.6 where x > 1.645, all AR(0.9)": partial(shaped, level=lambda x: 0.6 * (x > 1.645)),
    "noise scaled by exp(0.1·x), all AR(0.9)": partial(shaped, scale=lambda x: np.exp(0.1 * x)),
    "`crossSection`, a slow factor of 200 symbols": slow_factor,
    "`crossSection`, own momentum of 100 symbols": own_momentum,
    "eight features of 0.11 each, all AR(0.9): the share found": eight_features,
}
