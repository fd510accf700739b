import numpy as np
import pandas as pd
import pytest

from tests.support.data import panel


@pytest.mark.parametrize(
    ("kind", "horizon", "lag", "expected"),
    [
        ("nav", 1, 0, [1, -0.5, 3, -0.5, 1.5, 1]),
        ("nav", 2, 1, [1, 1, 0.25, 4]),
        ("pnl", 1, 0, [1, -1, 3, -2, 3, 5]),
        ("value", 3, 0, [1, 2, 1, 4, 2, 5, 10]),
        ("value", 1, 2, [1, 4, 2, 5, 10]),
    ],
)
def test_targets_by_hand(read, kind, horizon, lag, expected):
    table = pd.DataFrame({"y": [1, 2, np.nan, 1, 4, 2, 5, 10], "x": range(8)})

    found = read(table, target="y", target_kind=kind, horizon=horizon, lag=lag)

    assert found.target.tolist() == pytest.approx(expected)
    assert found.feature("x").tolist() == [0, 1, 3, 4, 5, 6, 7][: len(expected)]
    assert found.rows_dropped["no_target_value"] == 1


def test_a_return_looks_forward_in_its_own_symbol(read):
    table = panel()
    nav = table.groupby("Symbol").StrategyNAV
    expected = table.assign(y=nav.shift(-5) / nav.shift(-2) - 1).dropna()
    expected = expected.sort_values(["DateTime", "Symbol"])

    found = read(table.sample(frac=1, random_state=0), horizon=3, lag=2)

    np.testing.assert_allclose(found.target, expected.y, atol=1e-12)
    np.testing.assert_array_equal(found.feature("signal"), expected.signal)
    assert found.rows_dropped == {"no_future_value": 25}


def test_without_dates_each_symbol_keeps_the_order_of_the_file(read):
    table = pd.DataFrame({"Symbol": list("abbaab"), "NAV": [1, 10, 5, 2, 6, 20], "x": range(6)})

    assert read(table).target.tolist() == [1, -0.5, 2, 3]


def test_equal_changes_are_equal_whatever_the_level(read):
    table = pd.DataFrame({"y": (np.arange(50) / 10).round(1), "x": range(50)})

    assert len(set(read(table, target="y", target_kind="pnl").target)) == 1
