import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association
from sklearn.metrics import mutual_info_score

import mifs
from benchmarks.scenarios.processes import autoregressive
from tests.support.data import EXAMPLE, example, names, panel, series

VALUE = {"target": "y", "target_kind": "value"}
LABEL = {"target": "y", "target_kind": "label"}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def by_name(result):
    return {candidate.feature: candidate for candidate in result.candidates}


@pytest.mark.parametrize(("bins", "target_bins"), [(2, 3), (5, 4)])
def test_score_and_cramers_v_agree_with_scikit_learn_and_scipy(random, bins, target_bins):
    features = pd.DataFrame(random.standard_normal((1201, 5)), columns=list("abcde"))
    features.loc[:199, "b"] = np.nan
    features["text"] = random.choice(["x", "y", "z"], 1201)
    table = series(features.a + features.c**2 + random.standard_normal(1201), **features)

    result = mifs.select(
        table, feature_bins_or_tails=bins, target_bins=target_bins, alpha=1, max_features=6
    )

    target = pd.qcut(table.StrategyNAV.pct_change().shift(-1)[:-1], target_bins, labels=False)
    joint = ""
    assert len(result.features) == 6
    for pick in result.features:
        column = features[pick.feature][:-1]
        groups = (
            column if pick.feature == "text" else pd.qcut(column, bins, labels=False).fillna(-1)
        )
        joint += "|" + groups.astype(str)
        assert pick.score == pytest.approx(mutual_info_score(joint, target), abs=1e-9)
        cramers_v = 100 * association(pd.crosstab(groups, target).to_numpy())
        assert pick.cramers_v == pytest.approx(cramers_v, abs=1e-9)
        alone = by_name(result)[pick.feature].mutual_information
        assert alone == pytest.approx(mutual_info_score(groups, target), abs=1e-9)


def test_the_example_gives_its_planted_signals_and_not_the_near_copy():
    result = mifs.select(EXAMPLE)

    assert names(result) == ["momentum", "spread"]
    assert [pick.significant for pick in result.features] == [True, True]
    copy, spread = by_name(result)["momentum_copy"], by_name(result)["spread"]
    assert copy.mutual_information > spread.mutual_information
    assert copy.outcome == "redundant"
    assert by_name(result)["noise_1"].outcome == "not_significant"
    assert result.stop.reason == "not_significant"
    assert result.stop.p_value > 0.05


def test_the_gain_is_joint_and_not_pairwise(random):
    a, b, c = random.integers(2, size=(3, 2000))
    table = pd.DataFrame({"a": a, "b": b, "c": c, "d": b * c, "y": a ^ b ^ c})

    result = mifs.select(table, include="a,b", **LABEL)

    assert names(result) == ["a", "b", "c"]
    assert result.features[2].gain == pytest.approx(np.log(2), abs=0.005)
    assert [(pick.p_value, pick.significant) for pick in result.features[:2]] == [(None, None)] * 2
    assert by_name(result)["a"].outcome == "included"


@pytest.mark.parametrize("table", [example(), panel()], ids=["series", "panel"])
def test_order_of_rows_and_columns_and_threads_change_nothing(table):
    mixed = table.sample(frac=1, random_state=1).iloc[:, ::-1]

    result = mifs.select(table, threads=1, permutations=1000)

    assert result.to_dict() == mifs.select(mixed, threads=3, permutations=1000).to_dict()
    assert result.features != mifs.select(table, seed=1, permutations=1000).features


def test_the_resolved_parameters_repeat_the_run():
    result = mifs.select(panel(), feature_grouping="Tails")

    parameters = result.to_dict()["Parameters"]

    assert (parameters["permutation"], parameters["featureBinsOrTails"]) == ("segments", 0.1)
    assert mifs.select(panel(), **parameters).to_dict() == result.to_dict()
    assert names(result)[0] == "signal"


def test_without_a_significant_feature_the_top_one_is_listed(random):
    table = series(random.standard_normal(500), **{n: random.standard_normal(500) for n in "abc"})

    result = mifs.select(table)

    (top,) = result.features
    assert (top.significant, top.predicts) == (False, None)
    assert top.feature == result.candidates[0].feature == result.stop.feature


def test_without_a_deciding_test_significance_is_null():
    untested = mifs.select(EXAMPLE, permutations=0, max_features=4)
    ungated = mifs.select(EXAMPLE, alpha=1, max_features=4)

    assert names(untested) == names(ungated)
    assert untested.stop.reason == "max_features"
    assert [(p.p_value, p.significant) for p in untested.features] == [(None, None)] * 4
    assert ungated.features[3].p_value > 0.05
    assert ungated.features[3].significant is None


def test_min_cramers_v_screens_candidates():
    result = mifs.select(EXAMPLE, min_cramers_v=27)

    assert names(result) == ["momentum"]
    assert result.stop.reason == by_name(result)["spread"].outcome == "below_min_cramers_v"


def test_a_feature_beside_its_negation_is_taken_once_and_ties_go_by_name(random):
    x = random.standard_normal(600)
    table = pd.DataFrame({"b": x, "a": -x, "y": x + random.standard_normal(600)})

    result = mifs.select(table, **VALUE)

    assert names(result) == ["a"]
    assert (result.stop.gain, result.stop.p_value) == (0, 1)


def test_the_copy_of_a_trending_pick_is_not_taken(random):
    for _ in range(20):
        x = autoregressive(random, 0.995, 2500)
        result = mifs.select(series(0.5 * x + random.standard_normal(2500), a=x, b=x))

        assert names(result) == ["a"]


def test_without_correction_only_the_top_gain_is_tested():
    result = mifs.select(EXAMPLE, correction="none")

    assert [c.feature for c in result.candidates if c.p_value is not None] == ["momentum"]


def test_a_trending_feature_keeps_its_score_but_is_tested_on_past_edges(random):
    table = series(random.standard_normal(2000)).assign(level=lambda t: t.StrategyNAV)

    default, shuffled = mifs.select(table), mifs.select(table, permutation="shuffle")

    assert (default.candidates[0].trending, shuffled.candidates[0].trending) == (True, False)
    assert default.features[0].score == shuffled.features[0].score


@pytest.mark.parametrize("share", [1, 0.8])
def test_a_fixed_difference_between_symbols_earns_no_credit(random, share):
    parts = [
        series(size * random.standard_normal(300), size=size).assign(Symbol=f"S{size}")
        for size in (1, 2, 4, 8)
    ]

    (top,) = mifs.select(pd.concat(parts).sample(frac=share, random_state=0)).features

    assert top.gain > 0.05
    assert top.p_value > 0.2


def test_auto_shuffles_within_groups_only_where_rows_look_independent(random):
    x, y = random.standard_normal((2, 1000))
    clustered = y * np.exp(autoregressive(random, 0.99, 1000))

    def scheme(table, **parameters):
        return mifs.select(table, **parameters).parameters.permutation

    assert scheme(pd.DataFrame({"x": x, "y": y}), **VALUE) == "within"
    assert scheme(pd.DataFrame({"x": x, "y": np.sort(y)}), **VALUE) == "within"
    assert scheme(pd.DataFrame({"x": x, "y": np.repeat(list("bdac"), 250)}), **LABEL) == "within"
    assert scheme(pd.DataFrame({"x": x.cumsum(), "y": np.sort(y)}), **VALUE) == "segments"
    assert scheme(pd.DataFrame({"x": x, "y": clustered}), **VALUE) == "segments"
    assert scheme(series(y, x=x, y=y), **VALUE) == "segments"
    assert scheme(series(y, x=x).drop(columns="DateTime")) == "segments"


def test_sign_drops_flat_rows():
    table = pd.DataFrame({"NAV": [5, 6, 6, 4, 5, 5, 3, 4], "x": [1, 9, 0, 1, 9, 0, 1, 9]})

    result = mifs.select(table, target_grouping="sign")

    assert result.data.rows_dropped == {"no_future_value": 1, "zero_target": 2}
    assert result.features[0].cramers_v == pytest.approx(100)


def test_columns_that_cannot_be_counted_are_skipped_and_named():
    table = example().assign(flat=1.0, blank=np.nan, note=lambda t: "n" + t.index.astype(str))

    result = mifs.select(table, exclude="noise_1")

    assert result.data.columns_skipped == {
        "constant": ["flat"],
        "empty": ["blank"],
        "too_many_levels": ["note"],
        "excluded": ["noise_1"],
    }
    assert len(result.candidates) == 11


def test_gaps_in_one_column_change_no_other_column():
    table = example()
    holed = table.assign(noise_1=table.noise_1.where(table.index % 3 > 0))

    whole, with_gaps = by_name(mifs.select(table)), by_name(mifs.select(holed))

    changed = [n for n in whole if whole[n].mutual_information != with_gaps[n].mutual_information]
    assert changed == ["noise_1"]


def test_70_binary_features_on_50_rows_can_all_be_taken(random):
    table = pd.DataFrame(random.integers(2, size=(50, 70))).assign(y=[0, 1] * 25)

    result = mifs.select(table, alpha=1, max_features=99, **LABEL)

    assert (len(result.features), result.stop.reason) == (70, "no_candidates")
    assert result.features[-1].score == pytest.approx(np.log(2))
    assert min(pick.gain for pick in result.features) == 0


def test_the_callers_frame_is_never_changed():
    table = panel().sample(frac=1, random_state=0).assign(text="1,5 %")
    before = table.copy(deep=True)

    mifs.select(table)

    pd.testing.assert_frame_equal(table, before)


def test_the_progress_callback_sees_each_stage_and_can_stop_the_run():
    seen = {}

    def watch(stage, fraction):
        seen[stage] = fraction
        if stage == "Testing step 2" and fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mifs.select(EXAMPLE, permutations=5000, threads=2, progress=watch)

    assert seen["Grouping"] == seen["Testing step 1"] == 1 > seen["Testing step 2"]


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        ({}, {"target_bin": 3}, "Unknown parameter 'target_bin'. Did you mean target_bins?"),
        ({}, {"target_bins": 1}, "target_bins is '1', but should be greater than or equal to 2"),
        ({}, {"feature_grouping": "x"}, "feature_grouping is 'x', but should be 'bins' or 'tails'"),
        ({}, {"feature_bins_or_tails": 0.1}, 'set feature_grouping="tails"'),
        ({}, {"feature_grouping": "tails", "feature_bins_or_tails": 10}, "at most 0.5"),
        ({}, {"alpha": 0.001, "permutations": 200}, "Raise alpha or permutations"),
        ({}, {"alpha": float("nan")}, "alpha is 'nan'"),
        ({}, {"alpha": 1}, "Set max_features"),
        ({}, {"permutations": 0}, "Set max_features"),
        ({}, {"threads": 0}, "threads is '0'"),
        ({}, {"target": "spread"}, "needs target_kind"),
        ({}, {"include": "sprd"}, "no such column. Did you mean 'spread'?"),
        ({}, {"include": "StrategyNAV"}, "not taken for the target"),
        ({}, {"include": "StrategyNAV", "target": "StrategyNAV"}, "cannot be features"),
        ({}, {"include": "spread,momentum", "max_features": 1}, "count toward it"),
        ({}, {"horizon": 998}, "Too few rows: 2 of 1,000 .* lower horizon or lag"),
        ({}, {"target": "spread", "target_kind": "label"}, "classes, and at most 100"),
        ({"StrategyNAV": 7}, {}, "is constant"),
        ({"StrategyNAV": np.arange(1, 1001)}, {"target_grouping": "sign"}, "the same sign"),
        ({"spread": 1}, {"include": "spread"}, "skipped as constant"),
        ({"spread": 1}, {"features": "spread"}, "No column can be a feature"),
        (
            {"DateTime": np.arange(1000) % 4, "Symbol": np.arange(1000) // 4},
            {"target": "spread", "target_kind": "value", "holdout": 0.5, "horizon": 1},
            'set permutation="within"',
        ),
    ],
)
def test_bad_input_names_the_cause_and_the_mend(change, parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.select(example().assign(**change), **parameters)
