import numpy as np
import pytest

import mifs
from benchmarks.scenarios.processes import autoregressive
from tests.support.data import EXAMPLE, blocks, example, noisy_copies, series


def importance(table, **parameters):
    return mifs.run("clustered-importance", table, **{"trees": 20} | parameters)


def test_the_noise_cluster_is_last_in_mdi_and_near_zero_in_mda():
    result = importance(noisy_copies(), target="y", target_kind="label")

    *signals, noise = result.clusters
    assert sorted(noise.features) == ["N0", "N1", "N2", "N3", "N4"]
    assert len(signals) == 5
    assert noise.mdi < min(cluster.mdi for cluster in signals)
    assert abs(noise.mda) < 0.001 < min(cluster.mda for cluster in signals) / 5
    assert sum(cluster.mdi for cluster in result.clusters) == pytest.approx(1)


def test_mda_is_twice_the_share_of_the_variance_that_a_cluster_explains():
    table = blocks(4000, [1, 1, 1], noise=0).assign(copy=lambda t: t.b0_0, twin=lambda t: t.b1_0)
    table["y"] = 3**0.5 * np.sign(table.b0_0) + np.sign(table.b1_0)

    result = importance(table, target="y", target_kind="value", clusters="b0_0,COPY; b1_0,twin")

    assert [c.features for c in result.clusters] == [["b0_0", "copy"], ["b1_0", "twin"], ["b2_0"]]
    assert [c.mda for c in result.clusters] == pytest.approx([1.5, 0.5, 0], abs=0.08)
    assert [c.mdi for c in result.clusters] == pytest.approx([0.75, 0.25, 0], abs=0.03)


def test_overlapping_returns_do_not_leak_into_the_score():
    random = np.random.default_rng(0)
    slow = {f"x{j}": values for j, values in enumerate(autoregressive(random, 0.99, (1500, 8)).T)}
    table = series(random.standard_normal(1500), **slow)
    forward = table.StrategyNAV.pct_change(40).shift(-40)
    undated = table.iloc[:, 2:].assign(y=forward).sample(frac=1, random_state=0)

    assert importance(undated, target="y", target_kind="value").score > 0.5
    assert importance(table, horizon=40).score < 0
    assert "no better than" in importance(table, horizon=40).findings()[0]


def test_a_class_that_some_folds_never_learn_and_gaps():
    table = blocks(300, [2, 2]).assign(y=lambda t: np.where(t.b0_0 > 0, "up", "down"))
    table.loc[0, "y"], table.loc[::7, "b0_1"] = "crash", np.nan

    result = importance(table, target="y", target_kind="label")

    assert sorted(result.clusters[0].features) == ["b0_0", "b0_1"]
    assert result.score > 0.8


def test_a_lone_signal_among_noise_is_named():
    assert importance(EXAMPLE).findings()[-1].endswith("the highest MDI is that of 'spread'.")


def test_categories_reach_the_forest():
    table = blocks(600, [2, 2]).assign(sector=list("abc") * 200, y=[0, 5, 1] * 200)

    result = importance(table, target="y", target_kind="value")

    assert result.clusters[0].features == ["sector"]


def test_threads_change_nothing_and_lists_may_hold_any_name():
    table = example().rename(columns={"momentum": 'mom, "fast"; 1'})
    given = [['mom, "fast"; 1', "spread"]]

    result = importance(table, clusters=given, threads=1)

    assert sorted(result.clusters[0].features) == given[0]
    assert result == mifs.run(
        "clustered-importance", table, threads=2, **result.parameters.to_dict()
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"clusters": ["momentum", "spread,momentum"]}, "names 'momentum' twice"),
        ({"clusters": "spread,StrategyNAV"}, "which is no feature"),
        ({"clusters": "momentom"}, "Did you mean 'momentum'"),
        ({"clusters": "momentum", "n_clusters": 2}, "Drop one"),
        ({"target": "spread", "target_kind": "value"}, "Set horizon"),
        ({"horizon": 400, "folds": 2}, "Fold 1 leaves 0 rows"),
    ],
)
def test_a_refusal_names_its_cause(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        importance(EXAMPLE, **parameters)
