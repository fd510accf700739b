"""The picks' figures as factors, against a naive twin in pandas."""

import numpy as np
import pandas as pd
import pytest

import mifs

X_ALONE = {"include": "x", "max_features": 1, "permutations": 0, "cross_section": True}


@pytest.fixture(scope="module")
def table():
    """Symbols that start late and have holes, and a feature with gaps."""
    random = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([range(45), range(24)], names=["Time", "Symbol"])
    table = table.to_frame(index=False).query("Time >= Symbol - 12")
    x, noise, beta = random.standard_normal((3, len(table)))
    table = table.assign(x=np.where(noise > 1.5, np.nan, x), y=0.3 * x + noise, beta=beta)
    table = table.assign(sector=table.Symbol.mod(3).map("S{}".format))
    return table[random.random(len(table)) > 0.05].reset_index(drop=True)


def select(table, **parameters):
    return mifs.select(table, **{"target": "y", "target_kind": "value"} | X_ALONE | parameters)


def mean_correlation(table):
    table = table.dropna(subset=["x", "y"])
    ranks = table.groupby("Time")[["x", "y"]].rank()
    x, y = (ranks - ranks.groupby(table.Time).transform("mean")).to_numpy().T
    sums = (
        pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y}, table.index).groupby(table.Time).sum()
    )
    return (sums.xy / np.sqrt(sums.xx * sums.yy)).mean()


def assert_is_twin(factor, table, horizon):
    known = table.dropna(subset="x")
    fifth = known.groupby("Time").x.transform(lambda x: pd.qcut(x, 5, labels=False))
    excess = known.y - known.groupby("Time").y.transform("mean")
    means = excess.groupby([known.Time, fifth]).mean().unstack()

    def turnover(which):
        held = known[fifth == which].groupby("Time").Symbol.agg(set)
        pairs = zip(held[horizon:].tolist(), held.tolist(), strict=False)
        return np.mean([len(now - before) / len(now) for now, before in pairs])

    def later(dates):
        targets = table[["Time", "Symbol", "y"]].assign(Time=table.Time - dates)
        return mean_correlation(table.drop(columns="y").merge(targets))

    expected = [mean_correlation(table), (means[4] - means[0]).mean(), turnover(4), turnover(0)]
    found = [factor.mean_correlation, factor.top_minus_bottom]
    assert [*found, factor.top_turnover, factor.bottom_turnover] == pytest.approx(expected, 1e-9)
    assert [one.mean for one in factor.fifths] == pytest.approx(means.mean().tolist(), 1e-9)
    assert {one.dates_later: one.mean for one in factor.decay} == pytest.approx(
        {horizon * n: later(horizon * n) for n in (1, 2, 5, 10)}, 1e-9
    )


@pytest.mark.parametrize("grouping", ["bins", "sign"])
def test_figures_of_a_ready_made_target(table, grouping):
    factor = select(table, target_grouping=grouping).features[0].factor

    assert_is_twin(factor, table, horizon=1)
    assert 0 < 3 * factor.correlation_error < factor.mean_correlation


def test_figures_and_groups_are_in_the_units_of_lagged_returns(table):
    table = table.assign(y=(1 + table.y / 100).groupby(table.Symbol).cumprod())
    pick = select(table, target_kind="nav", horizon=2, lag=1).features[0]

    navs = table.groupby("Symbol").y
    table = table.assign(y=navs.shift(-3) / navs.shift(-1) - 1).dropna(subset="y")
    assert_is_twin(pick.factor, table, horizon=2)
    assert pick.groups[-1].values == "missing"
    assert pick.groups[-1].mean == pytest.approx(table.y[table.x.isna()].mean())


def test_neutralized_figures_are_of_least_squares_residuals(table):
    table = table.assign(country=table.Symbol % 2, beta=table.beta.mask(table.index % 50 == 7))
    result = select(table, neutralize="sector,beta,country")

    def residual(rows):
        columns = pd.get_dummies(rows[["sector", "beta", "country"]]).to_numpy(float)
        return rows.y - columns @ np.linalg.lstsq(columns, rows.y)[0]

    known = table.dropna(subset="beta")
    known = known.assign(y=pd.concat(residual(rows) for _, rows in known.groupby("Time")))
    assert_is_twin(result.features[0].factor, known, horizon=1)
    assert result.data.rows_dropped == {"no_exposure": table.beta.isna().sum()}


def test_the_holdout_has_a_correlation_of_its_own(table):
    result = select(table, holdout=0.3, horizon=1)

    is_later = table.Time >= int(result.holdout.first_date)
    earlier = table[~is_later].groupby("Symbol").head(-1)
    factor = result.features[0].factor
    assert factor.holdout_correlation == pytest.approx(mean_correlation(table[is_later]))
    assert factor.mean_correlation == pytest.approx(mean_correlation(earlier))
    assert result.to_frame().HoldoutCorrelation[0] == factor.holdout_correlation


def test_figures_that_mean_nothing_are_left_out(table):
    def factor(table, **parameters):
        return select(table, **parameters).features[0].factor

    is_up = table.assign(y=1 * (table.y > 0))
    two_classes = factor(is_up, target_kind="label")
    words = factor(table, target="sector", target_kind="label")
    eras = factor(table.drop(columns="Symbol"), symbol_column="")

    assert (two_classes.fifths, two_classes.top_minus_bottom) == ([], None)
    assert two_classes.mean_correlation == pytest.approx(mean_correlation(is_up))
    assert (words.mean_correlation, words.decay) == (None, [])
    assert (eras.top_turnover, eras.decay) == (None, [])
    assert eras.mean_correlation == pytest.approx(mean_correlation(table))
    assert factor(table, cross_section=False) is None


def test_the_table_and_the_report_show_factors_beside_text(table):
    result = select(table, include="sector,x", max_features=2)

    assert result.to_frame().MeanCorrelation.isna().tolist() == [True, False]
    assert "TopMinusBottomError" in result.to_csv()
    (section,) = (one for one in result._report().sections if "as a factor" in one.title)
    heights = [bar.get_height() for bar in section.charts[0].figure().axes[0].patches]
    assert heights == [fifth.mean for fifth in result.features[1].factor.fifths]
    assert "MeanCorrelation" not in select(table, cross_section=False).to_csv()


def test_a_fifth_that_a_flag_seldom_fills_has_no_figure(table):
    rare_zeros = np.where(table.Time < 3, table.Symbol > 1, table.Symbol % 2)

    factor = select(table.assign(x=rare_zeros * 1.0)).features[0].factor

    assert [one.mean is None for one in factor.fifths] == [True, False, True, False, True]
