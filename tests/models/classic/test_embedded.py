import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, MultiTaskLasso, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.tree import DecisionTreeClassifier

import mifs
from tests.support.data import blocks, names, series


def column(result, features, key="score"):
    found = {feature.feature: getattr(feature, key) for feature in result.features}
    return [found.get(name, 0) for name in features]


@pytest.mark.parametrize(
    "parameters",
    [
        *({"method": method} for method in ("lasso", "ridge", "tree", "forest")),
        {"method": "tree", "criterion": "gini"},
        {"method": "tree", "criterion": "entropy"},
        {"method": "forest", "criterion": "entropy"},
    ],
    ids=str,
)
def test_the_planted_features_are_found(planted, parameters):
    table = planted().assign(x09=lambda t: t.x09.mask(t.index % 10 == 0))

    result = mifs.run("embedded", table, max_features=3, threads=2, **parameters)

    assert sorted(names(result)) == ["x02", "x05", "x09"]
    assert result == mifs.run("embedded", table, threads=1, **result.parameters.to_dict())


@pytest.mark.parametrize("method", ["lasso", "ridge"])
def test_the_fit_and_its_penalty_agree_with_scikit_learn(planted, for_scikit_learn, method):
    table = planted(rows=201, shared=1)
    features, target, folds = for_scikit_learn(table)

    def model(penalty, rows):
        linear = Lasso(penalty, tol=1e-9) if method == "lasso" else Ridge(penalty * rows)
        return make_pipeline(StandardScaler(), linear)

    def validated(penalty):
        errors = [
            cross_val_score(
                model(penalty, len(fold.train)), features, scale(target), cv=[fold],
                scoring="neg_mean_squared_error",
            )
            for fold in folds
        ]  # fmt: skip
        return 1 + np.mean(errors)

    result = mifs.run("embedded", table, method=method)

    expected = model(result.penalty, 200).fit(features, scale(target))[-1].coef_
    assert column(result, features, "coefficient") == pytest.approx(expected, abs=1e-3)
    assert result.validation_score == pytest.approx(validated(result.penalty), abs=1e-3)
    assert validated(result.penalty / 3) < result.validation_score > validated(result.penalty * 3)


@pytest.mark.parametrize("method", ["lasso", "ridge"])
def test_more_features_than_rows(method):
    table = blocks(40, [1] * 100)
    y = scale(3 * table.b7_0 + table.b8_0)

    result = mifs.run("embedded", table.assign(y=y), target="y", target_kind="value", method=method)

    model = Lasso(result.penalty, tol=1e-8) if method == "lasso" else Ridge(result.penalty * 40)
    expected = model.fit(scale(table), y).coef_
    assert column(result, table, "coefficient") == pytest.approx(expected, abs=1e-3)


def with_classes():
    table = blocks(400, [2, 2, 1])
    return table, pd.qcut(table.b0_0 + table.b1_1 + table.pop("b2_0"), 3, labels=False)


def test_several_classes_share_one_lasso():
    table, y = with_classes()

    result = mifs.run("embedded", table.assign(y=y), target="y", target_kind="label")

    weights = MultiTaskLasso(result.penalty, tol=1e-9).fit(scale(table), np.eye(3)[y]).coef_
    assert column(result, table) == pytest.approx(np.linalg.norm(weights, axis=0), abs=1e-3)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_tree_agrees_with_scikit_learn(criterion):
    table, y = with_classes()
    given = {"target": "y", "target_kind": "label", "method": "tree", "criterion": criterion}

    result = mifs.run("embedded", table.assign(y=y), **given)

    tree = DecisionTreeClassifier(criterion=criterion, min_samples_leaf=4, random_state=0)
    # Small nodes have splits that tie, and the seed decides between them.
    assert column(result, table) == pytest.approx(tree.fit(table, y).feature_importances_, abs=0.02)


@pytest.mark.parametrize("method", ["lasso", "ridge"])
def test_one_wild_cell_does_not_choose_the_penalty(planted, method):
    table = planted()
    clean = mifs.run("embedded", table, method=method)
    table.loc[500, "x00"] = 99_999

    result = mifs.run("embedded", table, method=method)

    assert column(result, names(clean)[:3]) == pytest.approx(
        column(clean, names(clean)[:3]), rel=0.05
    )


def test_the_lasso_may_keep_nothing():
    random = np.random.default_rng(0)
    result = mifs.run("embedded", series(random.standard_normal(500), x=random.random(500)))

    assert result.features == []
    assert result.to_csv() == "Feature,Score\r\n"
    assert "keeps none of 1 candidate" in result.to_html()
