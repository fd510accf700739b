import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.feature_selection import f_classif, mutual_info_classif, mutual_info_regression
from sklearn.metrics import mutual_info_score

import mifs
from benchmarks.scenarios.panels import own_momentum
from benchmarks.scenarios.processes import clustered_noise
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE, blocks, example, names, panel, series

METHODS = MODELS["filter"].parameters.describe()["method"]["enum"]


def by_name(result, key="score"):
    return {feature.feature: getattr(feature, key) for feature in result.features}


def test_on_iris_the_neighbours_keep_the_petals():
    iris = load_iris(as_frame=True).frame

    result = mifs.run(
        "filter",
        iris,
        target="target",
        target_kind="label",
        method="mutual_information_knn",
        max_features=2,
    )

    assert by_name(result) == pytest.approx(
        {"petal length (cm)": 0.98, "petal width (cm)": 1.00}, abs=0.05
    )


def halves(x):
    return pd.qcut(x, 2, labels=False).fillna(2)


def between_over_within(x, thirds):
    return f_classif(x.to_frame(), thirds)[0][0] * 2 / (len(x) - 3)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("pearson", lambda x, y, _: x.corr(y) ** 2),
        ("spearman", lambda x, y, _: stats.spearmanr(x, y, nan_policy="omit")[0] ** 2),
        ("kendall", lambda x, y, _: stats.kendalltau(x, y, nan_policy="omit")[0] ** 2),
        ("mutual_information", lambda x, _, thirds: mutual_info_score(halves(x), thirds)),
        ("chi_square", lambda x, _, t: stats.chi2_contingency(pd.crosstab(halves(x), t), False)[0]),
        ("class_distance", lambda x, _, t: between_over_within(x.dropna(), t[x.notna()])),
        (
            "mutual_information_knn",
            lambda x, y, _: mutual_info_regression(x.dropna().to_frame(), y[x.notna()])[0],
        ),
    ],
)
def test_a_score_agrees_with_scipy_or_scikit_learn(method, expected):
    table = blocks(300, [4, 2]).assign(b0_1=lambda t: -(t.b0_1**3), b0_2=lambda t: t.b0_2.shift(40))
    y = table.pop("b0_0")

    result = mifs.run("filter", table.assign(y=y), target="y", target_kind="value", method=method)

    scores = {name: expected(table[name], y, pd.qcut(y, 3, labels=False)) for name in table}
    assert by_name(result) == pytest.approx(scores, abs=1e-9)
    assert names(result) == sorted(scores, key=lambda name: -scores[name])
    if method in ("pearson", "spearman", "kendall"):
        assert by_name(result, "correlation")["b0_1"] == pytest.approx(-(scores["b0_1"] ** 0.5))


def test_the_neighbours_of_classes_agree_with_scikit_learn():
    table = blocks(300, [3, 1])
    y = table.pop("b0_0") > 0
    given = {"target": "y", "target_kind": "label", "method": "mutual_information_knn"}

    result = mifs.run("filter", table.assign(y=y), neighbors=7, **given)

    expected = mutual_info_classif(table, y, n_neighbors=7)
    assert by_name(result) == pytest.approx(dict(zip(table, expected, strict=True)))


@pytest.mark.parametrize(
    ("table", "parameters"),
    [
        (example(), {}),
        (example(), {"permutation": "within", "target_grouping": "sign"}),
        (panel(), {"feature_grouping": "tails"}),
        (panel(holes=0).query("DateTime > '2000-06'"), {"seed": 5}),
    ],
)
def test_mutual_information_has_the_p_values_of_the_first_step_of_mifs(table, parameters):
    candidates = mifs.select(table, permutations=200, **parameters).candidates
    expected = {c.feature: c.p_value for c in candidates}

    assert by_name(mifs.run("filter", table, **parameters), "p_value") == expected


@pytest.mark.parametrize("test", ["combined", "information"])
@pytest.mark.parametrize("method", METHODS)
def test_each_can_be_tested(method, test):
    table = panel(symbols=3, dates=400).assign(
        sparse=lambda t: t.other[:3], flag=lambda t: t.other > 0
    )

    result = mifs.run("filter", table, method=method, test=test, permutations=19, threads=2)

    p_values = by_name(result, "p_value")
    assert p_values.pop("signal") == 0.05 < min(p_values.values())
    assert result == mifs.run("filter", table, threads=1, **result.parameters.to_dict())
    is_tested = mifs.run("filter", table, method=method, test=test).features[0].p_value is not None
    assert is_tested == (test == "combined" or method not in ("kendall", "mutual_information_knn"))


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_neither_a_price_level_nor_shared_volatility_passes_for_a_correlation(method):
    def finds(seed):
        returns = clustered_noise(np.random.default_rng(seed), 1000)
        past = pd.Series(returns).shift(1)
        table = series(returns, level=past.cumsum(), **{f"r{n}": past.shift(n) for n in range(3)})
        return min(by_name(mifs.run("filter", table, method=method), "p_value").values()) <= 0.05

    assert sum(map(finds, range(150))) <= stats.binom.ppf(0.995, 150, 0.05)


@pytest.mark.parametrize("method", METHODS)
def test_a_feature_with_two_values_does_not_come_first(method):
    table = example().assign(sparse=lambda t: t.StrategyNAV.pct_change().shift(-1).nlargest(1))
    table.loc[table.StrategyNAV.pct_change().shift(-1).idxmin(), "sparse"] = -1

    assert names(mifs.run("filter", table, method=method, max_features=1)) != ["sparse"]


@pytest.mark.parametrize("method", ["pearson", "class_distance"])
def test_features_with_a_few_values_come_last(method):
    table = example().join(blocks(1000, [1] * 5)[-7:])

    result = mifs.run("filter", table, method=method)

    assert [feature.rows for feature in result.features] == [999] * 12 + [6] * 5


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_a_rare_class_can_be_predicted(method):
    y = np.where(np.random.default_rng(0).permutation(1000) < 15, "crash", "calm")
    table = blocks(1000, [1] * 30).assign(y=y, leak=y == "crash")

    result = mifs.run("filter", table, target="y", target_kind="label", method=method)

    assert (result.features[0].correlation, result.features[0].is_significant) == (
        pytest.approx(1),
        True,
    )
    assert result.scored_by.endswith("points to the class 'crash'")


def test_an_id_that_counts_the_rows_is_no_feature():
    iris = load_iris(as_frame=True).frame
    given = {"target": "target", "target_kind": "label"}

    result = mifs.run("filter", iris.set_axis(range(1, 151)).reset_index(names="Id"), **given)

    assert result.features == mifs.run("filter", iris, **given).features
    assert result.data.columns_skipped == {"row_numbers": ["Id"]}
    assert "Id" in names(
        mifs.run("filter", (iris.index % 7).to_frame(False, "Id").join(iris), **given)
    )


def test_it_says_what_it_guessed_and_what_it_ignored():
    by_length = load_iris(as_frame=True).frame.sort_values("petal length (cm)")
    given = {"target": "target", "target_kind": "label", "neighbors": 9}

    assert mifs.run("filter", by_length, **given).cautions() == [
        'The rows\' order was taken for time. If they are independent, set permutation="within".',
        'With method="mutual_information", this has no effect: neighbors.',
    ]


def test_classes_without_an_order_have_no_correlation():
    table = example().assign(y=list("abcd") * 250)

    with pytest.raises(mifs.InputError, match="have no order"):
        mifs.run("filter", table, target="y", target_kind="label", method="pearson")
    assert len(mifs.run("filter", EXAMPLE, method="PEARSON", max_features=99).features) == 12


def test_the_public_quantities():
    x, y = list("aabbbccc"), [1, 1, 1, 2, 2, None, None, None]

    assert mifs.entropy(x) == pytest.approx(stats.entropy([2, 3, 3]))
    assert mifs.conditional_entropy(x, y) == pytest.approx(3 / 8 * stats.entropy([2, 1]))
    assert mifs.mutual_information(x, y) == pytest.approx(mutual_info_score(x, list("11122nnn")))
    assert mifs.entropy(np.arange(100.0), bins=4) == pytest.approx(np.log(4))
    assert mifs.mutual_information([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]) == np.log(2)
    assert mifs.entropy(pd.Series(np.arange(100.0), dtype=object), bins=2) == np.log(2)
    with pytest.raises(mifs.InputError, match="Give bins"):
        mifs.entropy(np.arange(100) / 7)
    for wrong in ([], 3, x[:2]):
        with pytest.raises(mifs.InputError):
            mifs.mutual_information(wrong, y)


@pytest.mark.parametrize("method", ["spearman", "mutual_information"])
def test_momentum_is_found_in_a_cross_section(method):
    trial = own_momentum(np.random.default_rng(0))

    p_values = by_name(
        mifs.run("filter", trial.table, method=method, **trial.parameters), "p_value"
    )

    assert p_values.pop("x0") == 1 / 201 < 0.05 < min(p_values.values())


def test_a_correlation_is_not_passed_for_telling_of_size():
    x, noise = np.random.default_rng(0).standard_normal((2, 2000))
    table = series(np.exp(0.5 * x) * noise, x=x)

    p_values = [
        mifs.run("filter", table, method=m).features[0].p_value for m in ("pearson", "chi_square")
    ]

    assert p_values[0] > 0.05 > p_values[1]


def test_a_rank_correlation_is_tested_on_the_ranks_of_the_target():
    def finds(seed):
        x, noise = np.random.default_rng(seed).standard_normal((2, 1000))
        table = pd.DataFrame({"x": x, "y": np.sinh(3 * (0.15 * x + noise))})
        result = mifs.run("filter", table, method="spearman", target="y", target_kind="value")
        return result.features[0].is_significant

    assert sum(map(finds, range(15))) >= 14
