"""A signal rests on nothing from after its date."""

import numpy as np
import pandas as pd
import pytest

import mifs
from tests.support.data import panel, series

SELECTORS = ["mifs", "filter", "wrapper", "embedded"]
FEW_REFITS = {"train_dates": 90, "refit_every": 45}
READY_MADE = {"target": "y", "target_kind": "value", "horizon": 3}


def signal_of(table, **parameters):
    result = mifs.run("walk-forward", table, threads=1, **parameters)
    return result.file("signal.csv").to_frame()


def untidy_panel(seed):
    """Ragged, with gaps, a category, and one code for a missing value, which is not yet a habit."""
    table, random = panel(seed, symbols=3, dates=220), np.random.default_rng([seed, 1])
    ahead = table.groupby("Symbol").StrategyNAV.shift(-3) / table.StrategyNAV - 1
    signal = 4 * (100 * ahead.fillna(0) + table.other)
    signal[random.random(len(table)) < 0.05], signal[95] = np.nan, -66
    return table.assign(
        signal=signal,
        mood=np.where(signal > 4, "up", random.choice(["calm", "wild"], len(table))),
        late=np.where(table.DateTime > "2000-09-01", table.other, np.nan),
        y=ahead,
    )


def with_another_future(table, cut, random):
    """Other features, targets, gaps, codes, categories, symbols and dates, and more of them."""
    future = panel(random.integers(1000), symbols=4, dates=300, holes=0.3)
    future = future[future.DateTime > cut].sample(frac=1, random_state=0)
    count = len(future)
    future = future.assign(
        StrategyNAV=future.StrategyNAV.where(random.random(count) > 0.2).round(),
        signal=np.where(random.random(count) < 0.1, -66, 5 - 2 * future.signal),
        mood=random.choice(["angry", "up", None], count),
        late=random.standard_cauchy(count),
        y=np.where(random.random(count) > 0.2, random.standard_normal(count), np.nan),
    )
    past = table[table.DateTime <= cut].copy()
    looks_past = past.groupby("Symbol").tail(3).index  # Their ready-made targets end after it.
    past.loc[looks_past, "y"] = random.choice([np.nan, -9.0, 9.0], len(looks_past))
    return pd.concat([past, future], ignore_index=True)


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize(
    ("seed", "parameters"),
    [
        (0, {"exclude": "y", "horizon": 2, "lag": 1}),
        (1, {"exclude": "y", "cross_section": True, "window": "rolling"}),
        (2, {"exclude": "StrategyNAV", **READY_MADE}),
    ],
)
def test_another_future_changes_no_earlier_signal(selector, seed, parameters):
    table, random = untidy_panel(seed), np.random.default_rng(seed)
    parameters = parameters | FEW_REFITS | {"selector": selector, "alpha": 0.5}
    dates = np.unique(table.DateTime)
    before = signal_of(table, **parameters)

    for cut in (dates[135], random.choice(dates[136:200])):  # The first is a refit date.
        after = signal_of(with_another_future(table, cut, random), **parameters)

        earlier = [one[one.DateTime <= cut].drop(columns="Target") for one in (before, after)]
        pd.testing.assert_frame_equal(*earlier, check_exact=True)
        assert earlier[0].Signal.std() > 0.1


def test_new_rows_leave_the_usual_schedule_and_the_latest_signals_as_they_were():
    table = panel(symbols=2, dates=160)
    cut = np.unique(table.DateTime)[130]

    then, now = signal_of(table[table.DateTime <= cut]), signal_of(table)

    latest = then[then.DateTime == cut]
    assert latest.Target.isna().all()
    assert latest.Signal.all()
    assert then.Signal.tolist() == now.Signal[: len(then)].tolist()


def test_later_rows_do_not_decide_which_earlier_ones_were_idle():
    x, noise = np.random.default_rng(0).standard_normal((2, 300))
    returns = x + noise
    returns[[20, 40, 60]] = 0  # Too few to be taken for rests, until many more follow.
    resting = np.where((np.arange(300) > 200) & (np.arange(300) % 20 < 10), 0, returns)

    results = [
        mifs.run("walk-forward", series(one, x=x), **FEW_REFITS) for one in (returns, resting)
    ]

    assert ["out_of_market" in one.data.rows_dropped for one in results] == [False, True]
    first, second = (one.file("signal.csv").to_frame().Signal[:110] for one in results)
    assert first.tolist() == second.tolist()
    assert first.all()


@pytest.mark.parametrize(
    ("parameters", "purged"),
    [({"horizon": 4, "lag": 2, "exclude": "y"}, 6), (READY_MADE | {"lag": 1}, 4)],
)
def test_each_symbol_loses_the_rows_whose_targets_end_too_late(parameters, purged):
    table = panel(symbols=3, dates=220).assign(y=lambda table: table.other**3)

    refits = mifs.run("walk-forward", table, **parameters, **FEW_REFITS).refits

    earlier = [(table.DateTime < refit.first_date).sum() for refit in refits]
    assert [refit.rows_trained for refit in refits] == [rows - 3 * purged for rows in earlier]
