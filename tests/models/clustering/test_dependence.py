"""Each measure against scipy, scikit-learn, pandas or its definition."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

import mifs
from tests.support.data import blocks


def dependence(table, **parameters):
    square = mifs.run("clusters", table, **parameters).file("dependence.csv").to_frame()
    return square.set_index("Feature").loc[table.columns, table.columns]


def mixed(gaps):
    random = np.random.default_rng(0)
    table = blocks(600, [3, 2]).assign(
        square=lambda t: t.b0_0**2,
        negated=lambda t: 1e9 - 3 * t.b1_0,
        flag=lambda t: 1.0 * (t.b0_1 > 1),
    )
    if gaps:
        for name in ("b0_0", "b1_1", "square"):  # 500 rows are left, which ten bins divide.
            table.loc[random.choice(600, 100, replace=False), name] = np.nan
    return table


def variation(x, y):
    joint = entropy(pd.crosstab(x, y).to_numpy().ravel())
    return 1 - mutual_info_score(x, y) / joint


def distance_correlation(x, y):
    a, b = (squareform(pdist(values.to_numpy()[:, None])) for values in (x, y))
    a, b = (d - d.mean(axis=0) - d.mean(axis=1)[:, None] + d.mean() for d in (a, b))
    return np.sqrt((a * b).mean() / np.sqrt((a * a).mean() * (b * b).mean()))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    ("measure", "prepare", "expected"),
    [
        ("linear", pd.Series, lambda x, y: x.corr(y)),
        ("spearman", pd.Series.rank, lambda x, y: x.corr(y)),
        ("distance_correlation", pd.Series, distance_correlation),
        ("information_variation", None, lambda x, y: 1 - variation(x, y)),
        (
            "mutual_information",
            None,
            lambda x, y: normalized_mutual_info_score(x, y, average_method="min"),
        ),
    ],
)
def test_a_measure_agrees_on_the_rows_that_both_have(measure, prepare, expected, gaps):
    table = mixed(gaps)
    prepared = table.apply(prepare or (lambda c: c if c.name == "flag" else pd.qcut(c, 10, False)))

    found = dependence(table, dependence=measure)

    for x, y in combinations(table, 2):
        both = prepared[[x, y]].dropna()
        assert found[x][y] == found[y][x] == pytest.approx(expected(both[x], both[y]), abs=1e-7)


def test_information_across_several_tiles():
    table = blocks(500, [10] * 13)
    codes = table.apply(pd.qcut, q=10, labels=False)

    found = dependence(table, dependence="information_variation")

    for x, y in zip(table, table.columns[np.random.default_rng(0).permutation(130)], strict=True):
        assert 1 - found[x][y] == pytest.approx(variation(codes[x], codes[y]), abs=1e-9)


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "weighted", "ward"])
@pytest.mark.parametrize(
    ("distance", "formula"),
    [
        ("angular", lambda d: np.sqrt(d / 2)),
        ("abs_angular", lambda d: np.sqrt(1 - abs(1 - d))),
        ("squared_angular", lambda d: np.sqrt(1 - (1 - d) ** 2)),
    ],
)
def test_the_tree_and_its_cut_agree_with_scipy(distance, formula, linkage):
    table = blocks(200, [3, 2, 4]).assign(b1_1=lambda t: -t.b1_1)
    tree = hierarchy.linkage(formula(pdist(table.T, "correlation")), linkage)
    labels = hierarchy.fcluster(tree, 4, "maxclust")

    result = mifs.run("clusters", table, distance=distance, linkage=linkage, n_clusters=4)

    assert result.tree.merges == pytest.approx(tree)
    assert {frozenset(c.features) for c in result.clusters} == {
        frozenset(table.columns[labels == label]) for label in labels
    }


@pytest.mark.parametrize("measure", ["linear", "mutual_information", "distance_correlation"])
def test_shared_gaps_and_a_few_common_rows_are_no_likeness(measure):
    table = blocks(4000, [1, 1, 1])
    table.iloc[:2000, :2] = np.nan
    table.iloc[2003:, 2] = np.nan

    found = dependence(table, dependence=measure)

    assert abs(found.b0_0.b1_0) < 0.07
    assert found.b0_0.b2_0 == 0


@pytest.mark.parametrize("measure", ["linear", "distance_correlation"])
def test_an_outlier_in_the_others_gap_changes_nothing(measure):
    table = blocks(600, [2])
    table.loc[0] = 1e12, np.nan

    found = dependence(table, dependence=measure)

    assert found.b0_0.b0_1 == pytest.approx(dependence(table[1:], dependence=measure).b0_0.b0_1)


def test_a_feature_with_little_to_tell_shares_no_information_by_chance():
    table = blocks(600, [1, 1]).assign(
        once=lambda t: t.index == 5, few=lambda t: t.pop("b1_0")[:22]
    )

    found = dependence(table, dependence="mutual_information")

    assert found.b0_0.once == found.b0_0.few == 0
