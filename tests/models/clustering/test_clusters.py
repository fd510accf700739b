import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples

import mifs
from mifs.base.runtime import Runtime
from mifs.models.clustering.kmeans import Points, k_means, silhouettes
from mifs.models.clustering.onc import best_partition, onc, quality
from tests.support.data import EXAMPLE, blocks, example, noisy_copies

MEASURES = [
    "linear", "spearman", "mutual_information", "information_variation", "distance_correlation",
]  # fmt: skip


def clusters(table, **parameters):
    found = mifs.run("clusters", table, **parameters).clusters
    return sorted(sorted(cluster.features) for cluster in found)


@pytest.mark.parametrize("seed", [0, 1, 32])  # Quality alone fails on 1 and 32.
@pytest.mark.parametrize("measure", ["linear", "information_variation"])
def test_onc_finds_the_five_signals_and_the_noise(measure, seed):
    found = clusters(noisy_copies(seed), exclude="y", dependence=measure, seed=seed)

    sources = [{re.match(r"N|I\d", name)[0] for name in cluster} for cluster in found]
    assert sources == [{"I0"}, {"I1"}, {"I2"}, {"I3"}, {"I4"}, {"N"}]


@pytest.mark.parametrize("measure", MEASURES[:4])
@pytest.mark.parametrize("company", [[], [1], [3, 3], [3, 3, 1, 1]])
def test_only_information_joins_a_feature_and_its_square(measure, company):
    x, *noise = np.random.default_rng(1).standard_normal((3, 5000))
    table = blocks(5000, company).assign(x=x, square=x**2)
    if len(company) > 2:  # Or the two would be among what is left over.
        table = table.assign(x_again=x + noise[0] / 20, square_again=x**2 + noise[1] / 20)

    together = any({"x", "square"} <= set(one) for one in clusters(table, dependence=measure))

    assert together == ("information" in measure)


@pytest.mark.parametrize("measure", MEASURES)
def test_binary_constant_and_duplicated_columns(measure):
    table = blocks(500, [2, 1]).assign(
        flag=lambda t: t.b1_0 > 0, twin=lambda t: t.flag, copy=lambda t: t.b0_0, same=7, void=np.nan
    )

    result = mifs.run("clusters", table, dependence=measure)

    cluster_of = result.to_frame().set_index("Feature").Cluster
    assert cluster_of.flag == cluster_of.twin != cluster_of.b0_0 == cluster_of["copy"]
    assert result.data.columns_skipped == {"constant": ["same"], "empty": ["void"]}


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("sizes", [[1], [2], [1, 1], [3], [2, 1], [1, 1, 1], [1] * 8])
def test_a_few_features(measure, noise, sizes):
    table = blocks(3000, sizes, noise=noise)
    expected = [[f"b{block}_{j}" for j in range(size)] for block, size in enumerate(sizes)]

    assert clusters(table, dependence=measure) == expected
    for count in range(1, sum(sizes) + 1):
        assert len(clusters(table, dependence=measure, n_clusters=count)) == count


def test_pairs_stay_apart_among_hundreds_of_strangers():
    found = mifs.run("clusters", blocks(1000, [2] * 5 + [1] * 300, noise=0.1))

    assert [len(cluster.features) for cluster in found.clusters] == [2] * 5 + [300]
    assert found.clusters[-1].is_loose
    assert found.residuals == []


def test_a_negation_is_near_unless_the_sign_counts():
    table = blocks(300, [2, 2]).assign(b0_1=lambda t: -t.b0_1)

    assert ["b0_0", "b0_1"] in clusters(table)
    assert not any({"b0_0", "b0_1"} <= set(one) for one in clusters(table, distance="angular"))


def test_a_nav_is_no_feature_and_no_row_is_lost_to_it():
    result = mifs.run("clusters", example().assign(StrategyNAV=lambda t: t.StrategyNAV.shift(9)))

    assert result.data.columns_skipped == {"nav": ["StrategyNAV"]}
    assert (result.data.rows_used, result.data.target) == (1000, None)
    assert mifs.run("clusters", EXAMPLE, features="StrategyNAV,spread").data.rows_used == 1000


def test_categories_are_counted_but_not_correlated():
    table = blocks(900, [2, 2], noise=0.1).assign(
        word=lambda t: pd.qcut(t.b0_0, 3, ["low", "mid", "high"])
    )

    assert ["b0_0", "b0_1", "word"] in clusters(table, dependence="mutual_information")
    assert mifs.run("clusters", table).data.columns_skipped == {"unordered_categories": ["word"]}


def test_threads_and_the_order_of_columns_change_nothing():
    table = blocks(300, [5] * 40, noise=2)

    result = mifs.run("clusters", table, threads=1, critical_threshold=0.1)

    assert result == mifs.run("clusters", table.iloc[:, ::-1], threads=2, critical_threshold=0.1)
    assert result == mifs.run("clusters", table, **result.parameters.to_dict())
    assert np.shape(result.heat_map) == (150, 150)


@pytest.mark.parametrize("k", [2, 7, 30])
def test_k_means_and_silhouettes_agree_with_scikit_learn(k):
    coordinates = np.random.default_rng(k).random((60, 4))
    points = Points.of(coordinates, Runtime())
    expected = KMeans(k, init=coordinates[:k], tol=0).fit_predict(coordinates)

    labels = k_means(points.squares, np.arange(k))

    assert labels.tolist() == expected.tolist()
    assert silhouettes(points.distances, labels) == pytest.approx(
        silhouette_samples(coordinates, labels), abs=1e-7
    )


def test_clustering_the_weak_clusters_again_can_raise_the_quality():
    gains = []
    for seed in range(30):
        sizes = np.random.default_rng(seed).integers(1, 8, 12)
        distances = np.sqrt(1 - blocks(60, sizes, seed, noise=1).corr().abs().to_numpy().clip(0, 1))
        points = Points.of(distances, Runtime())
        both = best_partition(points, 0, Runtime()), onc(distances, points, 0, Runtime())
        first, final = (quality(silhouettes(points.distances, labels)) for labels in both)
        gains.append(final - first)

    assert min(gains) == 0 < max(gains)


def with_residuals(table, threshold=1):
    result = mifs.run("clusters", table, n_clusters=3, critical_threshold=threshold)
    return result, result.file("residuals.csv").to_frame()


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_residuals_are_those_of_least_squares_on_the_earlier_clusters(gaps):
    random = np.random.default_rng(5)
    table = blocks(400, [3, 3, 2]).add(0.4 * random.standard_normal(400), axis=0) * 30 + 1000
    table = table.assign(copy=table.b0_0).mask(random.random((400, 9)) < gaps)

    result, transformed = with_residuals(table)

    earlier = result.clusters[0].features
    pd.testing.assert_frame_equal(transformed[earlier], table[earlier])
    for cluster in result.clusters[1:]:
        regressors = table[earlier].fillna(table.mean()).assign(one=1)
        for name in cluster.features:
            rows = table[name].notna()
            weights = np.linalg.lstsq(regressors[rows], table[name][rows])[0]
            expected = table[name] - regressors @ weights
            assert transformed[name].to_numpy() == pytest.approx(expected, abs=1e-7, nan_ok=True)
            assert transformed[name][rows] @ regressors[rows].to_numpy() == pytest.approx(
                0, abs=1e-5
            )
        earlier = earlier + cluster.features
    assert {residual.regressors for residual in result.residuals} == {"features"}


def test_with_few_rows_each_cluster_gives_its_combination_of_least_variance():
    table = blocks(30, [8, 8, 8])
    turned = table.assign(b0_3=-table.b0_3, b1_3=-table.b1_3, b2_3=-table.b2_3)
    standard = (table - table.mean()) / table.std()

    result, transformed = with_residuals(turned)

    *earlier, last = (cluster.features for cluster in result.clusters)
    combinations = [standard[c] @ np.linalg.solve(standard[c].cov(), np.ones(8)) for c in earlier]
    regressors = np.column_stack([np.ones(30), *combinations])
    expected = turned[last] - regressors @ np.linalg.lstsq(regressors, turned[last])[0]
    assert transformed[last].to_numpy() == pytest.approx(expected.to_numpy())
    assert {residual.regressors for residual in result.residuals} == {"combinations"}


def test_only_a_feature_that_straddles_clusters_is_replaced():
    table = blocks(1000, [4, 4, 4], noise=0.2).assign(mix=lambda t: t.b0_0 + t.b1_0)

    result, transformed = with_residuals(table, threshold=0.3)

    assert [residual.feature for residual in result.residuals] == ["mix"]
    assert transformed.drop(columns="mix").equals(table.drop(columns="mix"))
    assert mifs.run("clusters", table.drop(columns="mix")).file_names == ["dependence.csv"]


def test_what_is_explained_in_full_leaves_just_zero():
    table = blocks(300, [3, 3], noise=0.3)
    gap = table.b0_0 - table.b0_1 + table.b1_0 - table.b1_1
    noise = 0.5 * np.random.default_rng(1).standard_normal((2, 300))
    table = table.assign(gap=gap, near=gap + noise[0], also=gap + noise[1])

    result, transformed = with_residuals(table)

    assert [residual.feature for residual in result.residuals if residual.explained == 1] == ["gap"]
    assert not transformed.gap.any()


def test_numbers_that_were_text_keep_their_value_in_the_transformed_table(tmp_path):
    written = {"NAV": ["990", "1.002", "1.010", "998"] * 10, "pnl": ["-2,7 €", "3 €"] * 20}
    blocks(40, [2, 2, 2]).assign(**written).to_csv(tmp_path / "in", sep=";", decimal=",")

    result = mifs.run("clusters", tmp_path / "in", exclude="pnl", critical_threshold=1)

    transformed = result.file("residuals.csv").to_frame()
    assert transformed.NAV.tolist() == [990, 1002, 1010, 998] * 10
    assert transformed.pnl.tolist() == [-2.7, 3] * 20


def test_the_transformed_table_can_go_to_another_model_and_holds_no_formula(tmp_path):
    table = example().assign(Symbol="=1+1", note=["-3,5", "@x", "+cmd()", "ok"] * 250)
    result, _ = with_residuals(table.rename(columns={"spread": "=spread"})[::-1])

    result.file("residuals.csv").save(tmp_path / "residuals.csv")

    saved = pd.read_csv(tmp_path / "residuals.csv")
    assert set(saved.note) == {"-3,5", "'@x", "'+cmd()", "ok"}
    assert set(saved.Symbol) == {"'=1+1"}
    assert "'=spread" in saved
    assert "=spread" in [pick.feature for pick in mifs.select(tmp_path / "residuals.csv").picks]
    square = pd.read_csv(io.BytesIO(b"".join(result.file("dependence.csv").blocks())))
    assert square.Feature.tolist() == square.columns[1:].tolist()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 13}, "n_clusters is 13, but the table has at most 12"),
        ({"bins": 4}, 'dependence="linear" uses no bins'),
        ({"dependence": "information_variation", "distance": "angular"}, "is a distance itself"),
        ({"target": "spread"}, "Unknown parameter 'target'"),
    ],
)
def test_a_refusal_names_its_cause(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.run("clusters", EXAMPLE, **parameters)


def test_too_many_features_are_refused(set_limit):
    set_limit("max_compared_features", 5)

    with pytest.raises(mifs.InputError, match="MIFS_MAX_COMPARED_FEATURES"):
        mifs.run("clusters", EXAMPLE)
