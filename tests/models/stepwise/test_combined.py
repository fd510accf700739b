"""What the default test finds, and says of it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import mifs
from tests.support.data import EXAMPLE, example, names, series

ROWS = 4000


@pytest.fixture
def random():
    return np.random.default_rng(0)


def picks(table, **parameters):
    return [pick.feature for pick in mifs.select(table, **parameters).picks]


@pytest.mark.parametrize(
    ("target", "found_by", "shape", "sign", "in_words"),
    [
        (lambda x, noise: 0.15 * x + noise, "direction", "rising", 1, "rising"),
        (lambda x, noise: -0.15 * x + noise, "direction", "falling", -1, "falling"),
        (lambda x, noise: 0.1 * x**2 + noise, "direction", "u", 1, "U"),
        (lambda x, noise: -0.1 * x**2 + noise, "direction", "inverted_u", -1, "inverted U"),
        (
            lambda x, noise: noise - (x > 1.5) * 0.7,
            "direction",
            "high_tail",
            -1,
            "down in high tail",
        ),
        (lambda x, noise: (x < -1.5) * 0.7 + noise, "direction", "low_tail", 1, "up in low tail"),
        (lambda x, noise: np.exp(-0.15 * x) * noise, "size", "falling", -1, "falling"),
    ],
)
def test_a_pick_says_what_found_it_and_its_shape(random, target, found_by, shape, sign, in_words):
    x, other, noise = random.standard_normal((3, ROWS))

    result = mifs.select(series(target(x, noise), x=x, other=other), max_features=1)

    row = result.to_frame().iloc[0]
    assert row[["Feature", "FoundBy", "Shape", "Sign"]].tolist() == ["x", found_by, shape, sign]
    assert row.Predicts == found_by
    assert result.rows(brief=True)[0]["Shape"] == in_words


def test_an_interaction_with_a_pick_is_found_by_information(random):
    a, b, noise = random.standard_normal((3, ROWS))

    _, second = mifs.select(series(0.5 * a + 0.4 * np.sign(a * b) + noise, a=a, b=b)).picks

    assert (second.feature, second.found_by, second.predicts) == ("b", "information", "direction")


@pytest.fixture
def mixed(random):
    weak, strong, calm, noise = random.standard_normal((4, ROWS))
    returns = 0.1 * weak - 0.2 * strong + np.exp(-0.5 * calm) * noise
    return series(returns, weak=weak, strong=strong, calm=calm)


def test_predict_parts_direction_from_size(mixed):
    of_direction = mifs.select(mixed, predict="direction")

    assert picks(mixed) == ["calm", "strong", "weak"]
    assert picks(mixed, predict="size") == ["calm"]
    assert names(of_direction) == ["strong", "weak"]
    assert of_direction.tests == ["direction"]
    assert [(p.chance_gain, p.run_gains) for p in of_direction.picks] == [(None, [])] * 2
    assert "strong" in of_direction.to_html()


def test_direction_takes_the_strongest_first_and_not_the_top_gain(random):
    curved, straight, noise = random.standard_normal((3, ROWS))
    table = series(0.3 * curved**2 + 0.15 * straight + noise, curved=curved, straight=straight)

    assert picks(table) == ["straight", "curved"]
    assert picks(table, predict="direction") == ["curved", "straight"]


def test_the_selector_takes_what_to_predict(mixed):
    features, target = mixed[["weak", "strong", "calm"]][:-1], mixed.StrategyNAV.pct_change()[1:]

    selector = mifs.MIFS(predicts="size").fit(features, target.to_numpy())

    assert selector.get_feature_names_out().tolist() == ["calm"]


def test_a_category_can_move_the_mean(random):
    day = random.choice(["Mon", "Tue", "Wed", "Thu", "Fri"], ROWS)
    table = series(0.3 * (day == "Tue") + random.standard_normal(ROWS), day=day)

    (pick,) = mifs.select(table, predict="direction").picks

    assert (pick.feature, pick.predicts, pick.shape) == ("day", "direction", None)


def test_classes_have_a_direction_and_with_an_order_a_shape(random):
    x, noise = random.standard_normal((2, ROWS))
    table, label = (
        pd.DataFrame({"x": x, "y": np.sign((noise - 0.15 * x).round())}),
        {"target": "y", "target_kind": "label"},
    )
    in_words = table.assign(y=table.y.map({-1: "down", 0: "flat", 1: "up"}))

    numbered, named = mifs.select(table, **label), mifs.select(in_words, **label)

    assert (numbered.tests, numbered.picks[0].shape) == (["direction", "information"], "falling")
    (pick,) = named.picks
    assert (pick.found_by, pick.shape, named.candidates[0].rank_correlation) == (
        "direction",
        None,
        None,
    )


def test_it_says_when_direction_cannot_be_tested():
    result = mifs.select(example()[:10])

    assert result.tests == ["information"]
    assert any("Direction was not tested" in note for note in result.notes())


def test_a_noisy_copy_of_a_strong_pick_passes_only_the_binned_test(random):
    x, blur, noise = random.standard_normal((3, ROWS))
    table = series(x + noise, x=x, copy=0.8 * x + 0.6 * blur)

    result = mifs.select(table)

    assert (names(result), result.picks[0].substitutes) == (["x"], ["copy"])
    assert picks(table, test="information") == ["x", "copy"]


def test_noise_is_no_substitute_of_a_pick_that_has_no_gain(random):
    x, noise, *others = random.standard_normal((40, ROWS))
    table = series(
        0.2 * x**2 + noise, x=x, twin=abs(x), **{f"n{j}": n for j, n in enumerate(others)}
    )

    assert mifs.select(table).picks[0].substitutes == ["x"]
    assert mifs.select(table.drop(columns="twin")).picks[0].substitutes == []


def test_prune_keeps_a_pick_whose_groups_show_nothing(random):
    a, b, blur, noise = random.standard_normal((4, ROWS))
    curved = random.standard_normal(ROWS)
    table = series(
        0.4 * (a + b) + 0.5 * curved**2 + noise, a=a, b=b, curved=curved, both=a + b + 0.8 * blur
    )

    assert picks(table, predict="direction")[:2] == ["both", "curved"]
    assert sorted(picks(table, predict="direction", prune=True)) == ["a", "b", "curved"]


@pytest.mark.parametrize("later", [0.2, -0.2])
def test_the_holdout_judges_a_pick_by_its_own_shape(random, later):
    x, noise = random.standard_normal((2, ROWS))
    table = series(np.repeat([0.2, later], [2800, 1200]) * (x**2 - 1) + noise, x=x)

    (pick,) = mifs.select(table, holdout=0.3).picks

    assert pick.holdout_effect == pytest.approx(np.sign(later), abs=0.3)
    assert pick.failed_holdout == (later < 0)


def test_rank_correlations_agree_with_scipy():
    table = example().assign(spread=lambda t: t.spread.where(t.index > 100))
    target = table.StrategyNAV.pct_change().shift(-1)

    for candidate in mifs.select(table).candidates:
        expected = spearmanr(table[candidate.feature], target, nan_policy="omit").statistic
        assert candidate.rank_correlation == pytest.approx(expected)


@pytest.mark.parametrize("leak", [lambda r: -np.log1p(r), np.sign, lambda r: r + 0.2 * r.shift()])
@pytest.mark.parametrize("parameters", [{}, {"target_grouping": "sign", "test": "information"}])
def test_a_leak_is_flagged(leak, parameters):
    table = example().assign(leak=lambda t: leak(t.StrategyNAV.pct_change().shift(-1)))

    result = mifs.select(table, **parameters)

    assert [pick.feature for pick in result.picks if pick.likely_leak] == ["leak"]
    assert "likely leaks of the future: 'leak'" in result.notes()[0]


def test_runs_go_where_a_p_value_is_near_alpha(random):
    x, noise = random.standard_normal((2, 1000))
    noise -= x * (x @ noise) / (x @ x)

    def runs(effect, **parameters):
        return mifs.select(series(effect * x + noise, x=x), **parameters).features[0].runs

    assert (runs(0), runs(0.3), runs(0.3, alpha=0.001)) == (50, 200, 12_800)
    assert max(runs(effect) for effect in np.linspace(0.06, 0.1, 9)) == 12_800
    assert {runs(effect, permutations=100) for effect in (0, 0.08, 0.3)} == {100}


def test_a_pick_near_alpha_does_not_hang_on_the_seed(random):
    x, noise = random.standard_normal((2, 1000))
    noise -= x * (x @ noise) / (x @ x)
    tables = [series(effect * x + noise, x=x) for effect in np.linspace(0.05, 0.1, 21)]
    p_values = [mifs.select(table, permutations=5000).features[0].p_value for table in tables]
    near_alpha = tables[np.argmin(np.abs(np.array(p_values) - 0.035))]

    def verdicts(**parameters):
        return {bool(picks(near_alpha, seed=seed, **parameters)) for seed in range(20)}

    assert verdicts() == {True}
    assert verdicts(permutations=200) == {True, False}


def test_the_classic_parameters_bring_the_classic_test():
    result = mifs.select(EXAMPLE, permutation="shuffle", correction="none")

    assert (result.parameters.test, result.parameters.permutations) == ("information", 200)
    assert result.tests == ["information"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"predict": "direction", "test": "information"}, "cannot tell direction from size"),
        ({"predict": "size", "pairs": True}, "judged by their information"),
        ({"predict": "size", "permutations": 0, "max_features": 1}, "skips the test"),
        ({"predict": "direction", "correction": "none"}, "only the top gain"),
        ({"predict": "size", "target": "spread", "target_kind": "label"}, "Classes have no size"),
        ({"predict": "direction", "horizon": 992}, "12 stretches"),
        ({"predict": "direction", "horizon": 992, "include": "spread"}, "12 stretches"),
    ],
)
def test_requests_that_cannot_be_met(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.select(EXAMPLE, **parameters)


def test_volatility_does_not_pass_for_direction_in_long_and_skewed_series(random):
    def finds():
        x, z = random.standard_normal((2, 20_000))
        table = pd.DataFrame({"x": x, "y": (np.exp(1.5 * z) - np.exp(1.125)) * np.exp(0.5 * x)})
        return bool(picks(table, target="y", target_kind="value", predict="direction"))

    assert sum(finds() for _ in range(12)) <= 3


def test_a_feature_is_found_after_the_picks_groups_have_left_no_gain(random):
    table = pd.DataFrame(random.standard_normal((1000, 25))).add_prefix("x")
    table["y"] = table.x24 + 0.5 * random.standard_normal(1000)

    result = mifs.select(table, target="y", target_kind="value", include=table.columns[:22])

    assert (names(result)[22:], result.picks[-1].gain) == (["x24"], 0)


def as_values(target, **features):
    days = pd.bdate_range("2010", periods=len(target))
    return pd.DataFrame({"Date": days, "y": target, **features})


VALUES = {"target": "y", "target_kind": "value"}


def test_a_stretch_of_small_positions_does_not_hide_an_effect(random):
    x, noise = random.standard_normal((2, 2000))
    scale = np.where((np.arange(2000) - 800) // 250 == 0, 0.01, 1)

    (pick,) = mifs.select(as_values(scale * (0.15 * x + noise), x=x), **VALUES).picks

    assert (pick.predicts, pick.shape) == ("direction", "rising")


def test_up_or_down_is_not_told_by_a_feature_of_size(random):
    x, noise = random.standard_normal((2, ROWS))
    table = as_values(np.exp(x / 2) * noise, x=x)

    assert picks(table, **VALUES) == ["x"]
    assert picks(table, target_grouping="sign", **VALUES) == []


def test_a_flag_has_no_size_and_words_have_no_direction(random):
    x, noise = random.standard_normal((2, ROWS))
    flags = as_values(1 * (0.4 * x + noise > 1), x=x)
    words = as_values(np.array(["down", "flat", "up"])[np.digitize(noise, [-1, 1])], x=x)

    assert mifs.select(flags, **VALUES).tests == ["direction", "information"]
    with pytest.raises(mifs.InputError, match="no size"):
        mifs.select(flags, predict="size", **VALUES)
    with pytest.raises(mifs.InputError, match="Write them as numbers"):
        mifs.select(words, target="y", target_kind="label", predict="direction")


def test_two_words_that_restate_the_target_are_a_leak(random):
    noise = random.standard_normal(500)

    result = mifs.select(as_values(noise, outcome=np.where(noise > 0, "win", "loss")), **VALUES)

    assert result.features[0].likely_leak


def test_the_p_value_of_a_part_with_a_small_share_does_not_hang_on_the_seed(random):
    features = random.standard_normal((20, 1500))
    target = np.exp(0.078 * features[0]) * random.standard_normal(1500)
    table = mifs.read(as_values(target, **{f"x{j}": x for j, x in enumerate(features)}))

    results = (
        mifs.select(table, seed=s, permutations=3200, max_features=1, **VALUES) for s in range(8)
    )

    p_values = np.array([min(c.p_value for c in result.candidates) for result in results])
    assert 0.01 < p_values.mean() < 0.3, p_values
    assert p_values.std() < 1.5 * np.sqrt(p_values.mean() / 3200), p_values
