"""The rows of the calibration. A name seeds its trials."""

from functools import partial

import numpy as np

from benchmarks.scenarios.exposures import exposed_panel
from benchmarks.scenarios.later_steps import (
    after_strong_picks,
    copies,
    in_mean,
    in_size,
    second_pick,
    third_step,
)
from benchmarks.scenarios.one_symbol import (
    cluster_residuals,
    eight_features,
    fast_among_slow,
    fat_tails,
    flat_days,
    indicators,
    january,
    only_size,
    own_level,
    random_walks,
    rare_class,
    rare_events,
    real_returns,
    regime_changes,
    series,
    shaped,
    two_regimes,
    undated,
    warm_ups,
)
from benchmarks.scenarios.panels import (
    drifting_symbols,
    factor_risk,
    few_symbols_with_holes,
    fixed_difference,
    fixed_traits,
    own_indicators,
    own_momentum,
    panel,
    ready_made_returns,
    sectors,
    slow_factor,
    stocks_with_random_signs,
    timing_beside_a_fixed_difference,
)
from benchmarks.scenarios.processes import (
    changing_mean,
    clustered_noise,
    crashes,
    drifting_mean,
    drifting_noise,
    normal_noise,
    random_signs,
    skewed_noise,
)
from benchmarks.scenarios.strategies import coin_flips, selector_panel, with_bookings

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
    "`neutralize`, proxies of 6 sectors and of beta": exposed_panel,
    "`neutralize`, the same, 40 ragged symbols in 12 sectors": partial(
        exposed_panel, symbols=40, sectors=12, shape="ragged"
    ),
    "`neutralize`, the same, staggered, 5-row returns": partial(
        exposed_panel, shape="staggered", horizon=5
    ),
    "`neutralize`, those proxies after a strong pick, equal volatilities": partial(
        exposed_panel, effect=0.3, spells=0, include=["x0"]
    ),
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
    "residuals of clusters of trending indicators": cluster_residuals,
    "coin-flip trades on 19% of days, else flat": coin_flips,
    "coin-flip trades, else flat, 5-row returns, lag 1": partial(coin_flips, horizon=5, lag=1),
    "coin-flip trades on 19% of days, else interest": partial(coin_flips, interest=True),
    "coin-flip trades of a day on 70% of days, else interest": partial(
        coin_flips, share=0.7, persistence=0, interest=True
    ),
    "coin-flip trades, else interest, 5-row returns": partial(coin_flips, interest=True, horizon=5),
    "coin-flip trades with costs, else interest": partial(with_bookings, interest=1e-4, cost=5e-4),
    "coin-flip trades, with interest credited monthly": partial(with_bookings, monthly=0.002),
    "coin-flip trades as returns, else zero": partial(with_bookings, as_returns=True),
    "`MIFS`, a pandas panel with text dates in its index": partial(
        selector_panel, library="pandas"
    ),
    "`MIFS`, a polars panel with Date and Symbol": partial(selector_panel, library="polars"),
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
    "`neutralize`, 0.08·x, correlated 0.7 with its sector": partial(exposed_panel, effect=0.08),
    "eight features of 0.11 each, all AR(0.9): the share found": eight_features,
}
