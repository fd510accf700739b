"""Time out of the market, gaps in the calendar, and columns that are no levels."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import mifs
from benchmarks.scenarios.strategies import coin_flips
from mifs import InputError

ROWS = 1500
PNL = {"target": "y", "target_kind": "pnl"}
PRICE = {"target": "y", "target_kind": "nav"}


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def daily(levels, name="NAV", dates=None):
    dates = pd.bdate_range("2010-01-04", periods=len(levels)) if dates is None else dates
    return pd.DataFrame({"Date": dates, name: levels, "x": np.arange(len(levels))})


def walk(rng, rows=ROWS, size=0.01):
    return 100 * np.exp(np.cumsum(size * rng.standard_normal(rows)))


@pytest.mark.parametrize(
    ("horizon", "lag", "rows", "target", "first_step"),
    [
        (1, 0, [0, 4, 5, 9], [1, -2, 4, -8], [1, -2, 4, -8]),
        (2, 0, [0, 4, 5], [-1, 2, -4], [1, -2, 4]),
        (2, 1, [3, 4], [2, -4], [-2, 4]),
    ],
)
def test_a_horizon_counts_the_steps_in_the_market(read, horizon, lag, rows, target, first_step):
    totals = np.cumsum([0, 1, 0, 0, 0, -2, 4, 0, 0, 0, -8, *[0] * 3])
    panel = pd.concat(daily(totals, "y").assign(Symbol=symbol) for symbol in "ab")

    found = read(panel, horizon=horizon, lag=lag, **PNL)

    assert found.feature("x")[::2].tolist() == rows
    assert (found.target[::2].tolist(), found.first_step[::2].tolist()) == (target, first_step)
    assert found.rows_dropped["out_of_market"] == 18


@pytest.mark.parametrize("kind", ["nav", "pnl", "undated"])
@pytest.mark.parametrize("share", [0.19, 0.9])
@pytest.mark.parametrize(("start", "decimals"), [(100, 2), (1e6, 2), (1, 15)])
@pytest.mark.parametrize("rates", [[0], [0.04], [0.05, 0.002, 0, 0.02, 0.03], [-0.005, 0.04]])
def test_idle_cash_is_left_out(read, rng, kind, share, start, decimals, rates):
    is_in, dates = rng.random(ROWS) < share, pd.bdate_range("2010-01-04", periods=ROWS + 1)
    interest = np.repeat(rates, ROWS // len(rates)) * (dates[1:] - dates[:-1]).days / 360
    returns = np.where(is_in, 0.01 * rng.standard_normal(ROWS), interest)
    nav = (start * np.cumprod([1, *(1 + returns)])).round(decimals)
    table = daily(nav - start * (kind == "pnl"), "y")

    found = read(
        table.drop(columns="Date") if kind == "undated" else table,
        **(PNL if kind == "pnl" else PRICE),
    )

    is_kept = np.isin(np.arange(ROWS), found.feature("x"))
    assert is_kept[~is_in].sum() <= 0.01 * is_kept.sum()
    assert is_kept[is_in].mean() > 0.93


def test_interest_between_trades_is_no_part_of_a_longer_target(read, rng):
    found = read(coin_flips(rng, interest=True).table, horizon=2)

    steps = 1 + found.first_step
    np.testing.assert_allclose(found.target[:-1], steps[:-1] * steps[1:] - 1, atol=1e-12)


def test_an_edge_is_found_and_the_entry_rule_only_in_kept_rows(rng):
    table = coin_flips(rng, interest=True, edge=0.3).table

    result, kept = mifs.select(table), mifs.select(table, idle_rows="keep", max_features=1)

    assert [pick.feature for pick in result.picks] == ["x0"]
    assert 'idle_rows="keep" keeps them' in " ".join(result.notes())
    assert (kept.data.rows_used, kept.picks[0].feature) == (2499, "x2")


@pytest.mark.parametrize("name", ["Close", "NAV"])
@pytest.mark.parametrize("kind", ["ticks", "cents", "adjusted", "stale", "trend"])
def test_a_quiet_price_keeps_its_rows(read, rng, name, kind):
    prices = {
        "ticks": (walk(rng, size=0.004) / 50).round(2),
        "cents": (walk(rng) / 5).round(2),
        "adjusted": (walk(rng) / 15).round(2) * 0.99 ** (np.arange(ROWS) // 63),
        "stale": pd.Series(walk(rng)).where(rng.random(ROWS) < 0.2).ffill().bfill(),
        "trend": walk(rng, size=0.001) * 1.001 ** np.arange(ROWS),
    }[kind]

    found = read(daily(prices, name), target=name, target_kind="nav")

    assert found.rows_dropped == {"no_future_value": 1}


def test_holidays_that_repeat_an_index_are_kept(read, rng):
    index = pd.Series(walk(rng)).where(np.arange(ROWS) % 40 != 7).ffill()

    assert read(daily(index, "y"), **PRICE).rows_dropped == {"no_future_value": 1}


def test_a_price_with_scattered_zeros_is_no_strategy_unless_that_is_said(read, rng):
    returns = 0.01 * rng.standard_normal(ROWS) * (rng.random(ROWS) < 0.6)
    table, given = daily(np.cumprod([1, *(1 + returns)]), "Close"), PRICE | {"target": "Close"}

    assert "out_of_market" not in read(table, **given).rows_dropped
    dropped = read(table, idle_rows="drop", **given).rows_dropped
    assert dropped["out_of_market"] == (returns == 0).sum()


@pytest.mark.parametrize("rows", [120, 2000])
def test_results_of_trades_are_no_running_total_and_returns_no_nav(read, rng, rows):
    results = rng.standard_t(4, rows)

    with pytest.raises(InputError, match=r'no running total.*target_kind="value"'):
        read(daily(50 * results, "y"), **PNL)
    with pytest.raises(InputError, match=r'no NAV or price.*target_kind="value"'):
        read(daily(1 + results / 100, "y"), **PRICE)


@pytest.mark.parametrize(("persistence", "rows"), [(0.5, 500), (0.8, 60), (0, 25)])
def test_a_mean_reverting_price_and_a_short_table_are_levels(read, rng, persistence, rows):
    spread = lfilter([1], [1, -persistence], rng.standard_normal(rows))

    assert len(read(daily(spread, "y"), **PNL).target) == rows - 1


def test_one_bad_tick_does_not_hide_a_level(read, rng):
    prices = walk(rng, 200)
    prices[50] *= 1000

    assert len(read(daily(prices)).target) == 199


@pytest.mark.parametrize(("horizon", "lag"), [(1, 0), (3, 2)])
@pytest.mark.parametrize("beside", [[], ["other"]])
def test_no_target_spans_a_symbols_absence(read, rng, horizon, lag, beside):
    leaver = daily(walk(rng) * np.where(np.arange(ROWS) < 700, 1, 50)).drop(range(100, 1400))
    others = [daily(walk(rng)).assign(Symbol=symbol) for symbol in beside]

    found = read(pd.concat([leaver.assign(Symbol="leaver"), *others]), horizon=horizon, lag=lag)

    assert found.rows_dropped["spans_gap"] == horizon + lag
    assert found.target.max() < 0.2


@pytest.mark.parametrize("kind", ["holidays", "bars", "quarters", "trades", "mixed"])
def test_a_calendar_has_no_gaps(read, rng, kind):
    days = pd.bdate_range("2010-01-04", periods=300)
    waits = pd.to_timedelta(rng.lognormal(1, 1.5, 300).cumsum(), "D")
    calendars = {
        "holidays": [days.delete(range(100, 107))],
        "bars": [days[:20].repeat(6) + pd.to_timedelta(np.tile(range(6), 20), "min")],
        "quarters": [pd.date_range("2000", periods=40, freq="QE")],
        "trades": [days[0] + waits],
        "mixed": [days, days[::21]],
    }[kind]
    parts = [daily(walk(rng, len(on)), dates=on).assign(Symbol=len(on)) for on in calendars]

    assert read(pd.concat(parts)).rows_dropped == {"no_future_value": len(parts)}
