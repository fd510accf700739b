import numpy as np
import pandas as pd
import pytest

import mifs
from mifs.models.sweep.parameters import SweepParameters
from tests.support.data import EXAMPLE, example, names, series

GRID = {"horizon": [1, 5, 21], "target_bins": [2, 3]}


def noise(seed, rows=500, features=5):
    returns, *columns = np.random.default_rng(seed).standard_normal((1 + features, rows))
    return returns, {f"x{j}": column for j, column in enumerate(columns)}


def test_each_setting_has_the_picks_of_a_separate_run():
    result = mifs.run("sweep", EXAMPLE, vary=GRID)

    assert [tuple(one.values.values()) for one in result.settings[:3]] == [(1, 2), (1, 3), (5, 2)]
    for setting in result.settings:
        alone = mifs.select(EXAMPLE, **setting.values)
        assert [(p.feature, p.score) for p in setting.picks] == [
            (p.feature, p.score) for p in alone.picks
        ]
        assert setting.rows_used == alone.data.rows_used
    for feature in result.features:
        own = [p.p_value for s in result.settings for p in s.picks if p.feature == feature.feature]
        assert feature.p_value == 6 * min(own) <= 0.05
    assert mifs.run("sweep", EXAMPLE, threads=1, **result.parameters.to_dict()) == result


def test_a_signal_at_one_horizon_is_found_there():
    returns, features = noise(0, rows=1500)
    effect = features["x0"] - np.roll(features["x0"], 1)  # The next row takes it back.
    table = series(returns + 0.15 * effect, **features)

    result = mifs.run("sweep", table, vary={"horizon": [1, 2, 3, 5], "target_bins": [2, 3, 4]})

    assert [(one.feature, one.passes_in) for one in result.features] == [("x0", [0, 1, 2])]
    assert result.profiles[0].outcomes == ["selected"] * 3 + ["not_significant"] * 9


def test_a_strong_pick_needs_no_more_runs_than_in_a_separate_job():
    pick = mifs.run("sweep", EXAMPLE, vary={"lag": range(12)}).settings[0].picks[0]

    assert (pick.feature, pick.runs) == ("momentum", 200)
    assert 12 * pick.p_value < 0.001


def test_an_interaction_gets_enough_permutations_to_pass():
    returns, features = noise(1, rows=800, features=3)
    table = series(returns + np.sign(features["x0"] * features["x1"]), **features)

    result = mifs.run("sweep", table, vary={"lag": range(12)}, pairs=True, predict="any")

    assert {one.feature: one.passes_in for one in result.features} == {"x0": [0], "x1": [0]}


def test_the_luck_of_many_settings_is_not_a_finding():
    results = [
        mifs.run("sweep", series(returns, **features), vary={"lag": range(12)}, predict="direction")
        for returns, features in map(noise, range(20))
    ]

    lucky = [result for result in results if result.lucky and not result.features]
    assert sum(bool(result.features) for result in results) <= 3 < len(lucky)
    assert lucky[0].findings()[0] == "Nothing beats chance, once corrected for 12 settings."
    assert "Nothing beats chance" in lucky[0].to_html()
    assert lucky[0].to_csv().split() == [",".join(mifs.run("sweep", EXAMPLE).to_frame())]
    assert lucky[0].to_frame().Feature.tolist() == []


def test_one_target_is_no_feature_for_another():
    returns, features = noise(2)
    table = pd.DataFrame({"Near": returns + features["x0"], "far": 2 * returns, **features})

    result = mifs.run("sweep", table, vary={"target": ["near", "far"]}, target_kind="value")

    assert [[pick.feature for pick in one.picks] for one in result.settings] == [["x0"], []]


def test_a_shape_that_opposes_the_plain_correlation_is_pointed_out():
    returns, features = noise(3, features=2)
    first, own = features.values()
    table = series(returns + 2 * first - own, first=first, second=first + own)

    for result in (mifs.select(table), mifs.run("sweep", table, vary="lag=0,1")):
        (finding,) = (one for one in result.findings() if "go the other way" in one)
        assert finding.endswith("values: 'second'.")


def test_included_features_are_not_findings():
    assert names(mifs.run("sweep", EXAMPLE, include="noise_1")) == ["momentum", "spread"]


@pytest.mark.parametrize(
    "vary",
    [
        {"Horizon": np.array([1, 5, 21]), "targetBins": (2, "3", 3)},
        ["horizon=1,5,21", "target-bins=2,3"],
        ["horizon:1", "target_bins=[2, 3]", "horizon = 5, 21,"],
        "horizon=1,5,21; targetBins=2,3",
        '{"horizon": [1, 5, 21], "target_bins": [2, 3]}',
    ],
)
def test_ways_to_write_the_grid(vary):
    assert SweepParameters.parse({"vary": vary}).vary == GRID


def test_parameters_need_only_go_together_in_each_setting():
    given = {"target": "Close", "vary": ["targetKind=nav,pnl", 'exclude=[[], ["a", "b"]]']}

    last = SweepParameters.parse(given).grid[-1]

    assert last == {"target_kind": "pnl", "exclude": ["a", "b"]}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"vary": "horizon"}, "should be a parameter with its values"),
        ({"vary": {}}, "vary is empty"),
        ({"vary": "horizon="}, "no value for horizon"),
        ({"vary": "horizn=1,2"}, "Did you mean horizon"),
        ({"vary": "target_bins=1,2"}, "target_bins is '1', but should be greater"),
        ({"vary": "sheet=a,b"}, "read once"),
        ({"vary": {"lag": range(10**9)}}, "the most is 100"),
        ({"vary": {"lag": range(11), "seed": range(10)}}, "the most is 100"),
        ({"horizon": 5}, "horizon is set, but it also varies"),
        ({"alpha": 1, "max_features": 2}, "rests on the test"),
        ({"target": "spread", "target_kind": "value"}, "the same at every horizon"),
        ({"permutations": 50}, "under 3/51"),
        ({"vary": "predict=any,size", "pairs": True}, 'With predict="size": '),
        ({"vary": "horizon=1,5000"}, "With horizon=5000: "),
        ({"vary": "target=StrategyNAV,Nav2", "target_kind": "nav"}, 'With target="Nav2": '),
    ],
)
def test_bad_input_names_its_cause(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.run("sweep", example(), **parameters)


def test_a_url_and_the_client_take_the_grid(embedded):
    expected = mifs.run("sweep", EXAMPLE, vary=GRID)

    answer = embedded.submit(model="sweep", vary=["horizon=1,5,21", "targetBins=2,3"], wait=60)
    with mifs.Client(embedded.url) as client:
        remote = client.submit("sweep", EXAMPLE, vary=GRID).result()

    assert answer.json() == expected.to_dict() == remote.to_dict()
    assert embedded.submit(model="sweep", vary="target=Close", targetKind="nav").status_code == 422
