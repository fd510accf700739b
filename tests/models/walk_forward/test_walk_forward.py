import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge

import mifs
from mifs.base.errors import LimitError, RunError
from mifs.base.runtime import Runtime
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE, example, names, panel, series

FEW_REFITS = {"train_dates": 200, "refit_every": 200}


def walk(table, **parameters):
    result = mifs.run("walk-forward", table, **parameters)
    return result, result.file("signal.csv").to_frame()


def noise(rows, features, seed=0):
    returns, *columns = np.random.default_rng(seed).standard_normal((1 + features, rows))
    return returns, {f"x{j}": column for j, column in enumerate(columns)}


def test_three_real_features_among_200_beat_all_features():
    returns, features = noise(1500, 200)
    table = series(returns + 0.3 * (features["x0"] + features["x1"] + features["x2"]), **features)

    result, _ = walk(table)

    everything = result.baselines[0]
    assert set(names(result)[:3]) == {"x0", "x1", "x2"}
    assert result.signal.beats_chance
    assert (everything.name, everything.lead > 0.05) == ("all_features", True)
    assert "The picks do better than the baseline of all features" in result.findings()[1]


def test_noise_gives_no_signal_and_says_so():
    returns, features = noise(600, 5)

    result, written = walk(series(returns, **features), **FEW_REFITS)

    assert not written.Signal.any()
    assert (result.signal.rank_correlation, result.signal.p_value) == (0, 1)
    assert result.findings()[0] == "Nothing beats chance out of sample (nothing was picked)."
    assert result.findings()[0] in result.to_html()


def test_the_figures_of_a_series_follow_from_its_file():
    result, written = walk(EXAMPLE, **FEW_REFITS, periods=2)

    returns = example().StrategyNAV.pct_change().shift(-1)
    np.testing.assert_allclose(written.Target, returns[200:], atol=1e-12)
    scored = written.dropna()
    parts = [scored, scored[:399], scored[399:]]
    for figures, rows in zip([result.signal, *result.signal.periods], parts, strict=True):
        fifths = pd.qcut(rows.Signal, 5, labels=False)
        means, is_top = rows.Target.groupby(fifths).mean(), fifths == 4
        assert figures.rank_correlation == pytest.approx(spearmanr(rows.Signal, rows.Target)[0])
        assert figures.spread == pytest.approx(means[4] - means[0])
        assert figures.turnover == pytest.approx(1 - is_top.shift()[is_top].dropna().mean())
    assert result.signal.curve[-1] == pytest.approx(result.signal.rank_correlation, abs=1e-6)
    assert mifs.run("walk-forward", EXAMPLE, threads=1, **result.parameters.to_dict()) == result


def test_the_figures_of_a_cross_section_are_means_over_dates():
    table = panel(symbols=12, dates=400).query("DateTime > '2000-11-15'")

    result, written = walk(table, cross_section=True, train_dates=60, refit_every=60)

    dates = [rows for _, rows in written.dropna().groupby("DateTime") if len(rows) > 1]
    correlations = [spearmanr(rows.Signal, rows.Target)[0] for rows in dates]
    means = [rows.Target.groupby(pd.qcut(rows.Signal, 5, labels=False)).mean() for rows in dates]
    assert result.signal.rank_correlation == pytest.approx(np.mean(correlations))
    assert result.signal.spread == pytest.approx(np.mean([one[4] - one[0] for one in means]))
    assert result.signal.turnover == pytest.approx(0.75, abs=0.1)  # The feature has no memory.
    assert result.signal.beats_chance


def test_a_refit_is_a_selection_and_a_ridge_on_its_window():
    table = example()

    result, written = walk(table, window="rolling", train_dates=400, refit_every=300)

    window, picks = table[300:700], result.refits[1].picks
    assert picks == [pick.feature for pick in mifs.select(window, predict="direction").picks]
    x, y = window[picks][:-1], window.StrategyNAV.pct_change()[1:]
    known, later = ((one - x.mean()) / x.std(ddof=0) for one in (x, table[picks][700:]))
    fits = (
        Ridge(len(y) * penalty).fit(known, (y - y.mean()) / y.std(ddof=0))
        for penalty in np.logspace(3, -5, 50)
    )
    assert any(np.allclose(fit.predict(later), written.Signal[300:]) for fit in fits)


@pytest.mark.parametrize(
    ("selector", "method", "counts"),
    [
        ("filter", "spearman", lambda alone: [f for f in alone.features if f.p_value <= 0.05]),
        ("wrapper", "forward", lambda alone: alone.features * (alone.features[-1].score > 0)),
        ("embedded", "ridge", lambda alone: alone.features[:5] * (alone.validation_score > 0)),
    ],
)
def test_a_ranking_picks_only_what_is_better_than_nothing(selector, method, counts):
    returns, features = noise(450, 8, seed=1)

    for effect in (0, 1):
        table = series(returns + effect * features["x3"], **features)
        result, _ = walk(table, method=method, train_dates=400, refit_every=50)

        alone = mifs.run(selector, table[:400], method=method)
        assert result.refits[0].picks == [one.feature for one in counts(alone)]
        assert names(result)[:1] == ["x3"] * effect


def test_a_window_that_cannot_be_used_gives_no_signal():
    returns, features = noise(600, 2)
    y = np.where(np.arange(600) < 250, 1, returns + features["x0"] > 0)

    result, written = walk(
        pd.DataFrame(features).assign(y=y), target="y", target_kind="label", horizon=1, **FEW_REFITS
    )

    assert [refit.picks for refit in result.refits] == [[], ["x0"]]
    assert written.Row[written.Signal != 0].tolist() == list(range(401, 601))
    assert "In 1 of 2 windows" in result.findings()[-2]
    assert "is constant" in result.findings()[-2]


def test_categories_and_wild_numbers_take_part():
    returns, features = noise(600, 2)
    day = np.random.default_rng(1).choice(["mon", "tue", "wed"], 600)
    wild = np.where(np.arange(600) % 250 == 249, np.inf, 1e300 * features["x0"])
    table = series(returns + (day == "tue"), day=day, wild=wild, tiny=1e-300 * features["x1"])

    result, written = walk(table, **FEW_REFITS)

    assert written.Signal.groupby(day[200:]).mean().idxmax() == "tue"
    assert all(one.beats_chance for one in result.signals.values())


def test_infinite_targets_are_left_out_and_names_stay_apart():
    _, features = noise(400, 2)
    y = np.where(np.arange(400) % 20, features["x0"], np.inf)
    table = pd.DataFrame(features).assign(Signal=np.arange(400), y=y)

    result, written = walk(
        table, target="y", target_kind="value", horizon=1, time_column="Signal", **FEW_REFITS
    )

    assert list(written) == ["Signal.1", "Signal", "Target"]
    assert (written.Target.count(), result.signal.rank_correlation > 0.99) == (190, True)


def test_it_says_so_when_no_window_could_be_used():
    result, _ = walk(example().assign(flat=1), features="flat", **FEW_REFITS)

    assert "could not run on any window" in result.findings()[0]


def test_columns_that_take_no_part_may_be_named():
    table = example().assign(sector=[1, 2] * 500, Day=lambda table: table.DateTime)
    given = {"categorical": ["sector", "noise_1"], "exclude": "noise_1"}

    result, _ = walk(table, time_column="DateTime", **given, **FEW_REFITS)

    assert not any(refit.obstacle for refit in result.refits)


def test_rows_that_only_share_an_era_are_purged_by_era():
    returns, features = noise(1200, 2)
    table = pd.DataFrame(features).assign(
        era=np.arange(1200) // 20, id=np.arange(1200), y=returns + features["x0"]
    )
    given = {"target": "y", "target_kind": "value", "horizon": 2, "time_column": "era"}

    for symbols in ({"symbol_column": "id"}, {"exclude": "id"}):
        result, _ = walk(table, cross_section=True, **given, **symbols)

        assert [refit.rows_trained for refit in result.refits] == [34 * 20, 46 * 20]
        assert result.signal.beats_chance


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"train_dates": 1000}, "has 1,000 dates, and the first 1,000 are only for training"),
        ({"train_dates": 998}, "1 rows have a target"),
        ({"train_dates": 30, "horizon": 28}, "the last 28 have no target yet"),
        ({"target": "spread", "target_kind": "value"}, "Set horizon"),
        ({"target": "mood", "target_kind": "label", "horizon": 1}, "'mood' are words"),
        ({"selector": "filter", "method": "lasso"}, 'belongs to selector="embedded"'),
        ({"method": "branch_and_bound"}, "Set max_features"),
        ({"cross_section": True}, "needs a panel"),
    ],
)
def test_what_is_refused(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        walk(example().assign(mood=list("abcd") * 250), **parameters)


def test_refits_have_a_limit():
    with pytest.raises(LimitError, match="over 500 refits"):
        walk(EXAMPLE, refit_every=1)


def test_a_fault_of_the_run_is_not_taken_for_a_window_without_picks():
    def out_of_time(stage, fraction):
        raise RunError("The job ran for too long.")

    model = MODELS["walk-forward"]
    plan = model.start(EXAMPLE, model.parameters.parse(FEW_REFITS), Runtime())

    with pytest.raises(RunError):
        plan.part(0, Runtime(progress=out_of_time))


def test_each_level_of_a_category_counts_toward_the_limit_of_cells(set_limit):
    table = example().assign(kind=[f"k{row % 50}" for row in range(1000)])
    set_limit("max_cells", 30_000)

    with pytest.raises(LimitError, match="30,000 cells"):
        walk(table)


def test_the_class_of_a_positive_signal_is_named_and_a_leak_is_flagged():
    returns, features = noise(400, 2)
    table = pd.DataFrame(
        {"side": np.where(returns > 0, "buy", "sell"), "later": returns, **features}
    )

    result, signal = walk(table, target="side", target_kind="label", horizon=1, **FEW_REFITS)

    assert result.data.target.endswith("a positive sign points to the class 'sell'")
    assert signal.Signal[table.side[200:].to_numpy() == "sell"].mean() > 0
    assert "likely a leak" in result.findings()[1]
