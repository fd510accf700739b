"""What the user says of a column beats every guess."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mifs
from mifs import InputError
from mifs.table.read.parquet import to_parquet
from tests.support.data import example, panel

VOLUME = 2 * 10**8 + np.random.default_rng(0).integers(1, 10**5, 1000).cumsum()


@pytest.fixture(params=["frame", "csv", "parquet"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "frame":
            return frame
        getattr(frame, f"to_{request.param}")(tmp_path / "saved", index=False)
        return tmp_path / "saved"

    return save


def in_front(frame, **columns):
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


@pytest.mark.parametrize("name", ["Asset", "Ticker", "Time", "Timestamp", "Id", "NAV"])
def test_an_included_column_is_a_feature_whatever_its_name(saved, name):
    expected = mifs.select(example(), include="spread", max_features=1).picks[0]
    frame = example().drop(columns="Symbol").rename(columns={"spread": name})

    pick = mifs.select(saved(frame), include=name, max_features=1).picks[0]

    assert (pick.feature, pick.score) == (name, expected.score)


@pytest.mark.parametrize("name", ["Date", "Time", "Year", "Symbol", "Id", "Unnamed: 0", "NAV"])
def test_a_named_feature_that_counts_the_rows_stays_one(read, saved, name):
    frame = pd.DataFrame({name: range(1, 9), "PortfolioValue": range(10, 18)})

    samples = read(saved(frame), features=name)

    assert samples.feature(name).tolist() == list(range(1, 8))
    assert (samples.roles.time, samples.roles.symbol) == ([], None)


def test_a_nav_that_is_named_as_a_feature_is_not_the_target(read):
    with pytest.raises(InputError, match="'StrategyNAV' is named as a feature"):
        read(example(), features=["StrategyNAV", "spread"])


@pytest.mark.parametrize("parameters", [{}, {"features": "Volume"}])
@pytest.mark.parametrize("dropped", [[], ["DateTime"]])
def test_a_running_total_in_front_is_no_date(read, saved, parameters, dropped):
    samples = read(saved(in_front(example().drop(columns=dropped), Volume=VOLUME)), **parameters)

    assert samples.feature("Volume").tolist() == VOLUME[:-1].tolist()
    assert "Volume" not in samples.roles.time


@pytest.mark.parametrize("times", [2 * 10**8 + 86_400 * np.arange(1000), VOLUME + 15 * 10**8])
def test_epochs_in_front_are_the_time_unless_they_are_named_as_a_feature(read, saved, times):
    table = saved(in_front(example().drop(columns="DateTime"), t=times))

    assert read(table).roles.time == ["t"]
    assert read(table, features="t").feature("t").tolist() == times[:-1].tolist()


def test_dates_that_are_named_as_a_feature_never_leave_the_rows_silently_unordered(read, saved):
    table, features = saved(example()), ["DateTime", "spread"]

    assert read(table, features=features).roles.time == ["DateTime"]
    with pytest.raises(InputError, match="include names 'DateTime', which puts the rows in order"):
        mifs.select(table, include="DateTime")
    assert list(read(table, features=features, time_column="DateTime").columns) == ["spread"]


def test_a_given_symbol_is_not_guessed_to_be_the_time(read):
    frame = panel().drop(columns="DateTime").rename(columns={"Symbol": "Time"})

    roles = read(frame, symbol_column="Time").roles

    assert (roles.time, roles.symbol) == ([], "Time")


def cycling(cells, kind=None):
    return pd.DataFrame({"NAV": range(1, 13), "x": pd.Series(np.resize(cells, 12), dtype=kind)})


@pytest.mark.parametrize("kind", ["str", "category"])
@pytest.mark.parametrize(
    "tenors", [["1M", "3M", "6M"], ["1M", "1Y", "3M", "6M"], ["13M", "17M", "1W"], ["18m", "24m"]]
)
def test_tenors_are_categories(read, saved, tenors, kind):
    samples = read(saved(cycling(tenors, kind)))

    assert [name for name in samples.categories["x"] if name != "None"] == tenors
    assert samples.feature("x")[: len(tenors)].tolist() == list(range(len(tenors)))


@pytest.mark.parametrize("kind", ["str", "category"])
@pytest.mark.parametrize(
    ("volumes", "numbers"),
    [
        (["91.8K", "1.5M"], [91_800, 1.5e6]),
        (["1M", "950K"], [1e6, 95e4]),
        (["3M", "17M"], [3e6, 17e6]),
    ],
)
def test_volumes_stay_numbers(read, saved, volumes, numbers, kind):
    assert read(saved(cycling(volumes, kind))).feature("x")[:2].tolist() == numbers


@pytest.mark.parametrize("codes", [["10", "20", "45"], [10, 20, 45]])
@pytest.mark.parametrize("kind", [None, "category", pd.CategoricalDtype(ordered=True)], ids=repr)
def test_codes_are_categories_if_their_type_says_so(read, tmp_path, codes, kind):
    frame = cycling(codes, kind)
    (folder := tmp_path / "folder").mkdir()
    frame.to_parquet(folder / "part-0.parquet")
    frame.to_feather(tmp_path / "feather")
    sources = [frame, folder, folder / "part-0.parquet", tmp_path / "feather"]

    for source in [*sources, *(to_parquet(mifs.read(source)) for source in sources)]:
        assert ("x" in read(source).categories) == isinstance(kind, str)


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_codes_in_polars(read, tmp_path, kind):
    frame = pl.from_pandas(cycling(["10", "20", "45"])).cast({"x": kind})
    frame.write_parquet(path := tmp_path / "codes")

    for source in (frame, path, to_parquet(mifs.read(path))):
        assert ("x" in read(source).categories) == (kind == pl.Categorical)


@pytest.mark.parametrize("code", [-5, -5.0, np.int64(-5), "-5"])
def test_one_missing_code_needs_no_list(read, code):
    assert np.isnan(read(cycling([-5, 1, 2]), missing=code).feature("x")[0])


def test_a_target_that_is_said_to_be_a_value_is_no_tenor(read):
    frame = cycling(["1M", "3M"])

    assert read(frame, target="x", target_kind="value").target[:2].tolist() == [1e6, 3e6]
    assert read(frame, target="x", target_kind="label").classes == ["1M", "3M"]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        ([10, 20, 45], ["10", "20", "45"]),
        ([1.0, 2.5], ["1", "2.5"]),
        (["007", "7"], ["007", "7"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
        (["2024-01-05", "2024-02-05"], ["2024-01-05", "2024-02-05"]),
    ],
)
def test_categorical_columns_are_categories_whatever_they_hold(read, saved, cells, names):
    samples = read(saved(cycling(cells)), categorical="X")

    assert (samples.categories, samples.report().text_columns) == ({"x": names}, ["x"])
    assert samples.feature("x")[: len(names)].tolist() == list(range(len(names)))


@pytest.mark.parametrize(
    ("name", "message"), [("z", "categorical names 'z'"), ("NAV", 'target_kind="label"')]
)
def test_categorical_must_name_a_column_that_can_be(read, name, message):
    with pytest.raises(InputError, match=message):
        read(cycling([1, 2]), target="NAV", categorical=name)
