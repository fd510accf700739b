"""Time out of the market, gaps in the calendar, and columns that are no levels."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import mifs
from benchmarks.scenarios.strategies import coin_flips
from mifs import InputError
from mifs.table.prepare.levels import require_level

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


def kept_steps(read, returns, kind, **parameters):
    """Which of the returns are used, when they are sent as a column of this kind."""
    nav = (1e5 * np.cumprod([1, *(1 + returns)])).round(2)
    column = {"nav": nav, "pnl": np.cumsum([0, *returns]), "value": returns}[kind]
    found = read(daily(column, "y"), target="y", target_kind=kind, **parameters)
    return np.isin(np.arange(len(returns)), found.feature("x"))


@pytest.mark.parametrize("kind", ["nav", "pnl", "value"])
@pytest.mark.parametrize("share", [0.19, 0.5])
@pytest.mark.parametrize(
    ("cash", "cost"),
    [
        ("none", 0),
        ("none", 5e-4),
        ("daily", 5e-4),
        ("daily", 2e-4),
        ("floating", 2e-4),
        ("floating", np.linspace(2e-4, 1e-3, ROWS)),
        ("monthly", 0),
        ("monthly", 5e-4),
        ("monthly, floating", 0),
        ("daily, less a fee", 0),
    ],
)
def test_costs_and_bookings_without_a_position_are_left_out(read, rng, kind, share, cash, cost):
    is_in, dates = rng.random(ROWS) < share, pd.bdate_range("2010-01-04", periods=ROWS + 1)
    ends_month = np.diff(dates.month) != 0
    booked = {
        "none": 0,
        "daily": 1e-4,
        "floating": np.repeat([0.05, 0.01, 0.03], ROWS // 3) * (dates[1:] - dates[:-1]).days / 360,
        "monthly": 0.002 * dates[:-1].is_month_end,
        "monthly, floating": ends_month * rng.uniform(0.001, 0.005, ROWS),
        "daily, less a fee": 1e-4 - 0.001 * ends_month,
    }[cash]
    returns = np.where(is_in, 0.01 * rng.standard_normal(ROWS), booked)

    is_kept = kept_steps(read, returns - cost * np.diff(is_in, prepend=False), kind)

    assert not is_kept[~is_in].any()
    assert is_kept[is_in].mean() > 0.88


def test_a_recurring_amount_is_left_out_without_dates(read, rng):
    is_in = rng.random(ROWS) < 0.2
    returns = np.where(is_in, 0.01 * rng.standard_normal(ROWS), 0.002 * (np.arange(ROWS) % 21 == 0))

    found = read(daily(np.cumprod([1, *(1 + returns)])).drop(columns="Date"))

    assert is_in[found.feature("x").astype(int)].all()


@pytest.mark.parametrize("rule", ["stop", "profit target", "exit on a loss", "turn of the month"])
def test_trades_that_a_rule_ends_or_times_are_no_bookings(read, rng, rule):
    market, is_in = 0.01 * rng.standard_normal(ROWS), rng.random(ROWS) < 0.3
    returns = {
        "stop": is_in * np.maximum(market, -0.002),
        "profit target": is_in * np.minimum(market, 0.002),
        "exit on a loss": market * (np.roll(market, 1) > 0),
        "turn of the month": (market + 0.002) * (daily(market).Date.dt.day < 4).to_numpy(),
    }[rule]

    assert kept_steps(read, returns, "pnl").tolist() == (returns != 0).tolist()


@pytest.mark.parametrize(
    "kind", ["counts", "amounts", "rounded", "ticks", "stale", "holidays", "slow", "monthly"]
)
def test_the_zeros_and_small_values_of_other_targets_are_kept(read, rng, kind):
    prices = pd.Series(walk(rng, ROWS + 1))
    values = {
        "counts": rng.poisson(1, ROWS) - rng.poisson(1, ROWS),
        "amounts": rng.standard_normal(ROWS).clip(0),
        "rounded": rng.standard_t(2, ROWS).round(),
        "ticks": (prices / 40).round(2).pct_change()[1:],
        "stale": prices.where(rng.random(ROWS + 1) < 0.4).ffill().bfill().pct_change()[1:],
        "holidays": rng.standard_normal(ROWS) * (np.arange(ROWS) % 40 != 7),
        "slow": np.sin(np.arange(ROWS) / 80),
        "monthly": rng.standard_normal(ROWS // 20).repeat(20),
    }[kind]

    found = read(daily(np.asarray(values), "y"), target="y", target_kind="value")

    assert found.rows_dropped == {}


@pytest.mark.parametrize(
    ("parameters", "rows"), [({}, [0, 3, 4, 6]), ({"lag": 1, "horizon": 3}, [2, 3, 5])]
)
def test_drop_leaves_out_the_zeros_of_any_value(read, parameters, rows):
    table = pd.DataFrame({"y": [1, 0, 0, 2, 5, 0, 3, 0], "x": range(8)})
    panel = pd.concat(table.assign(Symbol=symbol) for symbol in "ab")

    found = read(panel, target="y", target_kind="value", idle_rows="drop", **parameters)

    assert found.feature("x")[::2].tolist() == rows
    assert found.target.all()
    with pytest.raises(InputError, match="classes do not show"):
        read(table, target="y", target_kind="label", idle_rows="drop")


def test_the_selector_uses_every_y(rng):
    returns = rng.standard_normal(300) * (rng.random(300) < 0.3)
    features = daily(returns).drop(columns="NAV")

    selector = mifs.MIFS(permutations=0, max_features=1).fit(features, returns)

    assert selector.result_.data.rows_used == 300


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


@pytest.mark.parametrize("kind", ["nav", "value"])
@pytest.mark.parametrize("tick", [1 / 2, 1 / 8])
def test_a_price_whose_tick_changes_with_splits_keeps_its_rows(read, rng, kind, tick):
    ticks = tick * np.repeat([0.5, 0.75, 1.5], ROWS // 3)
    prices = pd.Series((walk(rng, size=0.015) / ticks).round() * ticks)
    prices = (prices * 0.995 ** -(np.arange(ROWS) // 63) / 20).round(3)
    column = prices if kind == "nav" else prices.pct_change()

    found = read(daily(column), target="NAV", target_kind=kind)

    assert "out_of_market" not in found.rows_dropped


def test_holidays_that_repeat_an_index_are_kept(read, rng):
    index = pd.Series(walk(rng)).where(np.arange(ROWS) % 40 != 7).ffill()

    assert read(daily(index, "y"), **PRICE).rows_dropped == {"no_future_value": 1}


def test_a_price_with_scattered_zeros_is_no_strategy_unless_that_is_said(read, rng):
    returns = 0.01 * rng.standard_normal(ROWS) * (rng.random(ROWS) < 0.6)
    table, given = daily(np.cumprod([1, *(1 + returns)]), "Close"), PRICE | {"target": "Close"}

    assert "out_of_market" not in read(table, **given).rows_dropped
    dropped = read(table, idle_rows="drop", **given).rows_dropped
    assert dropped["out_of_market"] == (returns == 0).sum()


@pytest.mark.parametrize("rows", [30, 60, 120, 2000])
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


@pytest.mark.parametrize(("span", "rows"), [(2, 300), (5, 150), (5, 2000), (63, 2000)])
def test_overlapping_returns_are_no_running_total(read, rng, span, rows):
    sums = np.convolve(rng.standard_t(4, rows), np.ones(span), "valid")

    with pytest.raises(InputError, match=rf'no running total.*"value" and horizon={span}'):
        read(daily(sums, "y"), **PNL)


@pytest.mark.parametrize("rows", [30, 100, 2000])
@pytest.mark.parametrize("kind", ["winning", "losing", "reverting", "seasonal", "hedged"])
def test_a_running_total_is_not_refused(read, rng, kind, rows):
    steps = rng.standard_t(4, rows)
    totals = {
        "winning": [np.cumsum(steps + 0.3)],
        "losing": [np.cumsum(steps - 0.3)],
        "reverting": [lfilter([1], [1, -0.8], steps)],
        "seasonal": [np.cumsum(steps + 5 * np.sin(np.arange(rows) * np.pi / 6))],
        "hedged": [np.cumsum(steps), -np.cumsum(steps)],
    }[kind]
    panel = pd.concat(daily(one, "y").assign(Symbol=place) for place, one in enumerate(totals))

    assert len(read(panel, **PNL).target) == len(totals) * (rows - 1)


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


def test_one_symbol_with_a_far_higher_price_leaves_a_panel_its_levels(read, rng):
    prices = [walk(rng)[:300] * (5000 if symbol == 0 else 1) for symbol in range(18)]
    table = pd.concat(daily(one, "Close").assign(Symbol=n) for n, one in enumerate(prices))

    found = read(table.reset_index(drop=True), **PRICE | {"target": "Close"})

    assert found.rows_dropped == {"no_future_value": 18}


def test_a_volatile_spell_does_not_pass_for_overlapping_returns():
    random, symbols = np.random.default_rng(0), np.zeros(200, np.int64)
    roles = SimpleNamespace(target="NAV", target_kind="pnl")
    spell = np.where(np.arange(200) < 25, 10, 1)

    for _ in range(500):
        require_level((spell * random.standard_normal(200)).cumsum(), symbols, roles)
    with pytest.raises(mifs.InputError, match="undone 5 rows later"):
        require_level(np.convolve(random.standard_normal(204), np.ones(5), "valid"), symbols, roles)
