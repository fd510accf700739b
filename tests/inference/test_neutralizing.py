"""`neutralize`: proxies of what is taken out no longer pass, and real factors still do."""

import numpy as np
import pandas as pd
import pytest

import mifs
from benchmarks.scenarios.exposures import exposed_panel
from mifs.base.errors import InputError

PNL = {"target_kind": "pnl", "threads": 1}
PROXIES = {
    "sector's mean": "x1",
    "sector's volatility": "x2",
    "beta": "x3",
    "sector's mean, blurred": "x5",
    "beta, blurred": "x7",
}


def table_of(**options):
    return exposed_panel(np.random.default_rng(0), **options).table


def p_values(result):
    return {one.feature: one.p_value for one in result.candidates}


@pytest.fixture(scope="module")
def small():
    return table_of(symbols=30, sectors=3, dates=60, effect=0.5)


@pytest.mark.parametrize("horizon", [1, 3])
def test_proxies_pass_only_until_they_are_neutralized(horizon):
    table = table_of(symbols=100, dates=300, shape="staggered")
    given = PNL | {"horizon": horizon, "max_features": 1}

    plain = mifs.select(table, cross_section=True, exclude="sector,beta", **given)
    neutral = mifs.select(table, neutralize="sector,beta", **given)

    assert [what for what, name in PROXIES.items() if p_values(plain)[name] > 0.05] == []
    assert neutral.picks == []
    assert neutral.data.columns_skipped == {"neutralized": ["sector", "beta"]}
    assert neutral.data.target.endswith("net of sector (6 categories), beta")
    assert neutral.parameters.cross_section


def test_a_real_factor_is_found_and_no_proxy_of_its_sector_part_after_it():
    result = mifs.select(table_of(effect=0.4, spells=0), neutralize="sector,beta", **PNL)

    assert [(pick.feature, pick.shape) for pick in result.picks] == [("x0", "rising")]


def test_what_a_number_foretells_of_later_rows_is_taken_out_too():
    random = np.random.default_rng(0)
    reversal, noise = random.standard_normal((2, 200, 50))
    returns = noise + 0.3 * np.roll(reversal, 2, axis=0)
    table = pd.MultiIndex.from_product([range(200), range(50)], names=["Time", "Symbol"])
    columns = {"NAV": returns.cumsum(axis=0) - returns, "reversal": reversal, "copy": reversal**3}
    table = table.to_frame(index=False).assign(**{k: v.ravel() for k, v in columns.items()})

    assert mifs.select(table, horizon=4, features="copy", cross_section=True, **PNL).picks
    assert not mifs.select(table, horizon=4, neutralize="reversal", **PNL).picks


def test_rows_without_peers_are_left_out_and_counted(small):
    table = small.dropna().assign(sector=lambda t: t.sector.mask(t.Symbol == 0, 99))

    data = mifs.select(table, neutralize="sector", max_features=1, **PNL).data

    assert data.rows_dropped["no_peers"] == (table.Symbol == 0).sum() - 1
    assert data.rows_read == data.rows_used + sum(data.rows_dropped.values())


def test_the_other_ways_to_select_take_it(small):
    given = PNL | {"features": "x0,x1", "neutralize": ["sector", "beta"]}
    returns = small.groupby("Symbol").NAV.diff(-1).mul(-1).dropna()

    filtered = mifs.run("filter", small, method="spearman", **given)
    swept = mifs.run(
        "sweep", small, **given | {"neutralize": None}, vary={"neutralize": ["", "sector,beta"]}
    )
    selector = mifs.MIFS(neutralize=["sector"], threads=1)
    selector.fit(small.loc[returns.index, ["Date", "Symbol", "sector", "x0", "x1"]], returns)

    assert [one.feature for one in filtered.features if one.p_value <= 0.05] == ["x0"]
    assert ["net of" in one.target for one in swept.settings] == [False, True]
    assert selector.get_feature_names_out().tolist() == ["x0"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"neutralize": "sectr"}, "neutralize names 'sectr', but the table has no such column"),
        ({"neutralize": "Symbol"}, "the dates and the symbols cannot be taken out"),
        ({"include": "beta"}, "include and neutralize both name 'beta'"),
        ({"features": "beta"}, "no feature columns"),
        (
            {"target_kind": "value", "symbol_column": "", "time_column": ""},
            "neutralize needs a panel",
        ),
        ({"target": "sector", "target_kind": "label"}, "holds classes"),
        ({"neutralize": "name"}, r"name \(30 categories\): too many for the symbols"),
        ({"neutralize": "day,week"}, "at most 100 categories and numbers"),
        ({"neutralize": "listed"}, "'listed', which holds dates"),
        ({"neutralize": "nothing"}, "'nothing', which is empty"),
        ({"target": "twice", "target_kind": "value"}, "net of beta, is constant"),
        ({"bin_edges": "width"}, "neutralize groups by rank"),
    ],
)
def test_what_cannot_be_neutralized_is_refused(small, parameters, message):
    table = small.assign(name=small.Symbol.map("S{}".format), twice=2 * small.beta, nothing=np.nan)
    table = table.assign(day=(table.index // 10).map("d{}".format), week=table.index // 15)
    table["listed"] = pd.to_datetime(table.Symbol % 3, unit="D")

    with pytest.raises(InputError, match=message):
        mifs.select(table, **PNL | {"neutralize": "beta"} | parameters)
