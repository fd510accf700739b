import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import mifs
from mifs.models.stepwise.parameters import SelectionParameters
from tests.support.data import EXAMPLE, example, panel

CASES = Path(__file__).parent / "table" / "cases"


def features_and_return(table, index):
    table = table.assign(DateTime=pd.to_datetime(table.DateTime))
    table["y"] = table.groupby("Symbol").StrategyNAV.shift(-1) / table.StrategyNAV - 1
    table = table.dropna().set_index(index).drop(columns=["StrategyNAV", "Symbol"], errors="ignore")
    return table.drop(columns="y"), table.y


@pytest.mark.filterwarnings("ignore:No features were selected")  # Its checks fit pure noise.
def test_scikit_learns_own_checks():
    outcomes = check_estimator(mifs.MIFS(), on_skip=None)

    assert len(outcomes) > 40
    assert {o["check_name"] for o in outcomes if o["status"] != "passed"} <= {
        "check_array_api_input"
    }


def test_its_defaults_are_the_schemas():
    defaults = mifs.MIFS().get_params()
    del defaults["threads"], defaults["min_features"]
    defaults["predict"] = defaults.pop("predicts")

    assert SelectionParameters.parse(defaults).to_dict() == SelectionParameters().to_dict()


@pytest.mark.parametrize(
    ("table", "index"), [(example(), "DateTime"), (panel(), ["DateTime", "Symbol"])]
)
def test_an_index_of_dates_gives_the_test_of_a_dated_table(table, index):
    features, y = features_and_return(table, index)
    order = np.random.default_rng(0).permutation(len(y))

    selector = mifs.MIFS().fit(features.iloc[order], y.iloc[order])

    assert selector.result_.parameters.permutation == "segments"
    assert selector.result_.candidates == mifs.select(table).candidates


def test_in_a_pipeline_under_grid_search():
    features, y = features_and_return(example(), "DateTime")
    pipeline = make_pipeline(mifs.MIFS().set_output(transform="pandas"), LinearRegression())
    grid = {"mifs__max_features": [1, 2]}

    search = GridSearchCV(pipeline, grid, cv=TimeSeriesSplit(2)).fit(features, y)

    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert list(best[0].transform(features)) == ["momentum", "spread"]
    assert best[0].result_.features[0].score == pytest.approx(
        mifs.select(EXAMPLE).features[0].score
    )


def test_arrays_with_gaps_and_classes_in_text():
    iris = load_iris()
    features = iris.data.copy()
    features[::20, 0] = np.nan

    selector = mifs.MIFS(feature_bins_or_tails=3).fit(features, iris.target_names[iris.target])

    assert selector.result_.parameters.permutation == "within"
    assert selector.get_feature_names_out().tolist() == ["x2", "x3"]


def test_the_support_of_noise_is_empty():
    random = np.random.default_rng(0)

    assert not mifs.MIFS().fit(random.random((300, 5)), random.random(300)).get_support().any()


def test_no_name_makes_a_column_anything_but_a_feature():
    values = np.random.default_rng(0).random((300, 4))
    features = pd.DataFrame(values, columns=["time", "symbol", "y", " NAV "])

    for column in range(4):
        assert mifs.MIFS(max_features=1).fit(features, values[:, column]).get_support(True) == [
            column
        ]


def test_a_feature_that_is_screened_out_is_not_in_the_support():
    selector = mifs.MIFS(permutations=0, max_features=2, min_cramers_v=90)

    assert not selector.fit(*features_and_return(example(), "DateTime")).get_support().any()


def test_y_in_another_order_of_dates_is_refused():
    features, y = features_and_return(example(), "DateTime")

    with pytest.raises(mifs.InputError, match="different indexes"):
        mifs.MIFS().fit(features, y[::-1])


def test_numbers_can_be_named_as_categories():
    codes = np.random.default_rng(0).integers(4, size=400)

    selector = mifs.MIFS(categorical=["code"]).fit(pd.DataFrame({"code": codes}), codes % 2)

    assert selector.result_.picks[0].score == pytest.approx(mifs.entropy(codes % 2))


@pytest.mark.parametrize("kind", ["index", "columns", "polars", "named"])
def test_time_and_symbol_are_found_as_select_finds_them(kind):
    path = CASES / "selector_text_dates.csv"
    table = pd.read_csv(path)
    y, named = table.pop("y"), {"time_column": "a", "symbol_column": "b"}
    features = {
        "index": table.set_index(["asset", "date"]),
        "columns": table,
        "polars": pl.read_csv(path, try_parse_dates=True).drop("y"),
        "named": table.rename(columns={"date": "a", "asset": "b"}),
    }[kind]

    selector = mifs.MIFS(min_features=1, **(named if kind == "named" else {})).fit(features, y)

    data = selector.result_.data
    assert (data.symbols, data.first_date, data.last_date) == (10, "2021-01-04", "2021-02-12")
    assert selector.result_.picks == []
    top = selector.result_.candidates[0].feature
    np.testing.assert_allclose(selector.transform(features), table[[top]])


@pytest.mark.parametrize("index", ["id", None])
def test_y_with_the_labels_of_x_in_another_order_is_refused(index):
    features = pd.read_csv(CASES / "selector_y_order.csv", index_col=index)
    y = features.pop("y")
    selector = mifs.MIFS(feature_bins_or_tails=2)

    with pytest.raises(mifs.InputError, match="different indexes"):
        selector.fit(features, y.sample(frac=1, random_state=0))
    fresh = y.reset_index(drop=True)
    assert selector.fit(features, fresh).result_.picks[0].score == pytest.approx(0.289235, abs=1e-6)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_categories_beside_flags_are_transformed(library):
    path = CASES / "selector_category_and_bool.csv"
    table = pd.read_csv(path, dtype={"sector": "category"})
    features = table.drop(columns="y")
    if library == "polars":
        features = pl.read_csv(path, schema_overrides={"sector": pl.Categorical}).drop("y")
    selector = mifs.MIFS(feature_bins_or_tails=2)

    kept = selector.fit_transform(features, table.y)

    assert (kept.dtype, kept.shape) == (np.float64, (len(table), 1))
    assert selector.result_.picks[0].score == pytest.approx(0.357374, abs=1e-6)
    assert selector.set_params(min_features=3).fit_transform(features, table.y).shape[1] == 3
    frame = selector.set_output(transform=library).transform(features)
    assert list(frame.dtypes) == list(features.dtypes)


def test_min_features_cannot_pass_max_features():
    with pytest.raises(mifs.InputError, match=r"min_features is .* from 0 to 2"):
        mifs.MIFS(min_features=3, max_features=2).fit(np.eye(5), np.arange(5))
