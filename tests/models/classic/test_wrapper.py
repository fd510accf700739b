import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.tree import DecisionTreeRegressor

import mifs
from mifs.base.runtime import Runtime
from mifs.models.classic import searches
from mifs.models.classic.scorers import Scorer
from tests.support.data import EXAMPLE, blocks, names

SEARCHES = [
    {"method": method}
    for method in ("forward", "backward", "bidirectional", "plus_l_minus_r", "rgss", "exhaustive")
] + [{"method": "plus_l_minus_r", "plus": 1, "minus": 3}]
PLANTED = ["x02", "x05", "x09"]
SQUARED = "neg_mean_squared_error"


class TakesGaps(Pipeline):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def prepared(model):
    return TakesGaps([("fill", SimpleImputer()), ("scale", StandardScaler()), ("fit", model)])


@pytest.mark.parametrize(
    "parameters",
    [
        *SEARCHES,
        *({**search, "max_features": None} for search in SEARCHES),
        {"method": "branch_and_bound"},
        {"learner": "logistic"},
        {"learner": "tree"},
        {"learner": "tree", "method": "plus_l_minus_r", "plus": 4, "minus": 9, "folds": 2},
    ],
    ids=str,
)
def test_the_planted_features_are_found(planted, parameters):
    result = mifs.run("wrapper", planted(), **{"max_features": 3} | parameters)

    assert sorted(names(result)) == PLANTED


@pytest.mark.parametrize("search", SEARCHES, ids=str)
@pytest.mark.parametrize("size", [1, 3, 10, 12])
def test_no_search_scores_more_subsets_than_it_was_checked_for(planted, search, size):
    result = mifs.run("wrapper", planted(rows=200), max_features=size, **search)

    assert result.evaluations <= result.parameters.most_subsets(12, size)


@pytest.mark.parametrize("size", [2, 4, 5])
def test_exhaustive_finds_the_best_of_all(planted, for_scikit_learn, size):
    table = planted(rows=100, shared=2).iloc[:, :8]
    features, target, folds = for_scikit_learn(table)

    def score(subset):
        model, chosen = LinearRegression(), features[list(subset)]
        return cross_val_score(model, scale(chosen), target, cv=folds, scoring=SQUARED).mean()

    result = mifs.run("wrapper", table, method="exhaustive", max_features=size)

    assert tuple(sorted(names(result))) == max(combinations(features, size), key=score)


def test_backward_finds_the_size_of_a_pair_that_forward_cannot_see():
    table = blocks(1000, [2, 1, 1], noise=0.02).assign(y=lambda t: t.b0_0 - t.b0_1)

    result = mifs.run("wrapper", table, target="y", target_kind="value", method="backward")

    assert sorted(names(result)) == ["b0_0", "b0_1"]


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(("learner", "rows"), [("linear", 301), ("linear", 22), ("logistic", 301)])
def test_it_agrees_with_the_sequential_selector(
    planted, for_scikit_learn, direction, learner, rows
):
    table = planted(seed=1, rows=rows, shared=1).drop(columns=["x00", "x01", "x03", "x04"])
    table.loc[20:90, "x05"] = table.loc[::3, "x07"] = np.nan
    features, target, folds = for_scikit_learn(table, folds=3)
    model, scoring = prepared(LinearRegression()), SQUARED
    if learner == "logistic":
        target = target > np.median(target)
        model, scoring = prepared(LogisticRegression()), "neg_brier_score"
    theirs = SequentialFeatureSelector(
        model, n_features_to_select=5, direction=direction, scoring=scoring, cv=folds
    ).fit(features, target)

    result = mifs.run("wrapper", table, method=direction, learner=learner, max_features=5, folds=3)

    assert sorted(names(result)) == theirs.get_feature_names_out().tolist()
    for size, feature in enumerate(result.features, start=1):
        scores = cross_val_score(
            model, features[names(result)[:size]], target, cv=folds, scoring=scoring
        )
        assert feature.score == pytest.approx(1 + scores.mean() / target.var(), abs=1e-6)


def test_the_tree_agrees_with_cross_validation(planted, for_scikit_learn):
    table = planted()[["DateTime", "StrategyNAV", "x02"]]
    features, target, folds = for_scikit_learn(table, folds=2, embargo=0)
    tree = DecisionTreeRegressor(min_samples_leaf=599 // 30)

    result = mifs.run("wrapper", table, learner="tree", folds=2, embargo=0)

    scores = cross_val_score(tree, features, target, cv=folds, scoring=SQUARED)
    assert result.features[0].score == pytest.approx(1 + scores.mean() / target.var())


@pytest.mark.parametrize("search", SEARCHES, ids=str)
@pytest.mark.parametrize("size", [1, 4, 7, 99])
def test_copies_and_three_classes_and_every_size(search, size):
    table = blocks(300, [1] * 5).assign(copy=lambda t: t.b0_0, both=lambda t: t.b0_0 + t.b1_0)
    table["y"] = pd.qcut(table.b0_0, 3, ["low", "mid", "high"])
    given = {"target": "y", "target_kind": "label", "learner": "linear", "max_features": size}

    result = mifs.run("wrapper", table, **given, **search)

    assert len(result.features) == min(size, 7)
    assert max(feature.score for feature in result.features) == pytest.approx(0.39, abs=0.04)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["planted", "hidden pair", "noise"])
def test_branch_and_bound_finds_the_optimum(kind, seed):
    random = np.random.default_rng(seed)
    bits = random.integers(2, size=(12, 1500))
    signal = {"planted": bits[[2, 5, 9]].sum(0) > 1, "hidden pair": bits[3] ^ bits[7], "noise": 0}
    y = signal[kind] ^ (random.random(1500) < 0.15)
    table = pd.DataFrame(bits.T).add_prefix("x").assign(y=y)
    given = {"target": "y", "target_kind": "label", "max_features": 3}
    optimum = max(
        mutual_info_score([4, 2, 1] @ bits[list(c)], y) for c in combinations(range(12), 3)
    )

    result = mifs.run("wrapper", table, method="branch_and_bound", **given)

    assert result.features[-1].score == pytest.approx(optimum)
    if kind == "planted":
        assert result.evaluations < math.comb(12, 3)


class Table(Scorer):
    """Scores that a function gives."""

    def __init__(self, features, score):
        super().__init__(list("abcdefgh")[:features], Runtime())
        self.score, self.asked = score, []

    def _score(self, subset, toggles, runtime):
        subsets = [frozenset(subset) ^ {toggle} for toggle in toggles]
        self.asked += subsets
        return np.array([self.score(subset) for subset in subsets], float)


def test_searches_that_step_back_escape_a_decoy_and_score_nothing_twice():
    def score(subset):
        return 10 if {1, 2} <= subset else 5 * (0 in subset) + 0.1 * (1 in subset)

    scorer = Table(6, score)

    assert searches.forward(scorer, 2) == {0, 1}
    assert searches.plus_l_minus_r(scorer, 2, plus=2, minus=1) == {1, 2}
    assert searches.rgss(scorer, 2, starts=3, seed=0) == {1, 2}
    assert searches.exhaustive(scorer, 2) == {1, 2}
    assert len(scorer.asked) == len(set(scorer.asked)) == scorer.evaluations


def test_a_score_that_is_no_number_is_an_error():
    with pytest.raises(mifs.InputError, match="The score of 'c' is not a number"):
        searches.forward(Table(4, lambda subset: np.nan if 2 in subset else 1), 1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"method": "exhaustive", "max_features": 10}, "may score 10,272,278,225 subsets"),
        ({"method": "branch_and_bound", "max_features": 6}, "may score 15,890,721 subsets"),
        ({"method": "exhaustive", "max_features": 4, "learner": "tree"}, "230,310 .* is 20,000"),
        ({"method": "branch_and_bound"}, "Set max_features"),
        ({"plus": 1}, "plus and minus are both 1"),
    ],
)
def test_a_refusal_names_its_cause(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.run("wrapper", blocks(50, [50]).assign(NAV=1), **parameters)


def test_it_says_when_more_features_did_harm():
    result = mifs.run("wrapper", EXAMPLE, max_features=12)

    assert "alone score higher than all" in result.findings()[-1]
    assert result == mifs.run("wrapper", EXAMPLE, threads=1, **result.parameters.to_dict())
