"""A table gives the same result as CSV, Parquet and DataFrame, whatever its columns are called."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mifs
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.preflight import check_head

ROWS = 40
_RANDOM = np.random.default_rng(0)
TARGET = (100 + _RANDOM.normal(size=ROWS).cumsum()).round(2)
CONTENTS = {
    "floats": _RANDOM.normal(size=ROWS).round(3),
    "gaps": np.where(np.arange(ROWS) % 7, _RANDOM.normal(size=ROWS).round(3), np.nan),
    "codes": _RANDOM.integers(8, 12, ROWS),
    "long ids": 2**60 + np.arange(ROWS) % 2,
    "count": np.arange(ROWS),
    "volume": 2 * 10**8 + _RANDOM.integers(1, 10**5, ROWS).cumsum(),
    "words": _RANDOM.choice(["up", "down"], ROWS),
    "tenors": _RANDOM.choice(["1M", "3M", "6M"], ROWS),
    "dates": pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d")[::-1],
    "paired dates": pd.date_range("2024-01-01", periods=ROWS // 2).repeat(2).strftime("%Y-%m-%d"),
}
TELLING_NAMES = [
    *("Asset", "asset", "Strategy", "Symbol", "Ticker", "Id", "index", "Row", "NAV", "Close"),
    *("Date", "Time", "Timestamp", "Year", "Month", "update", "Unnamed: 0", "nan", "true"),
    *("0", "1", "20", "1.5", "1M", "2024-01-01", "a,b", "a;b", 'say "x"', "-x", "%", "#", "Δ μ"),
]
names = st.sampled_from(TELLING_NAMES) | st.text("aé日_ .,;|'\"(1", min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)


@st.composite
def requests(draw):
    columns = draw(st.lists(names, min_size=3, max_size=5, unique=True))
    target = draw(st.sampled_from(columns))
    others = [name for name in columns if name != target]
    contents = {name: CONTENTS[draw(st.sampled_from(list(CONTENTS)))] for name in others}
    parameters = {"target": target, "target_kind": draw(st.sampled_from(["nav", "value"]))}
    for parameter in draw(st.sets(st.sampled_from(["include", "features", "categorical"]))):
        parameters[parameter] = draw(st.lists(st.sampled_from(others), min_size=1, max_size=2))
    return pd.DataFrame(contents | {target: TARGET})[columns], parameters | {"permutations": 19}


def outcome(source, parameters):
    try:
        result = mifs.select(source, threads=1, **parameters).to_dict()
    except mifs.InputError:
        return "refused"
    del result["Data"]["File"]
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("names")


@settings(max_examples=120, derandomize=True, deadline=None)
@given(requests())
@example(
    (
        pd.DataFrame({"Asset": CONTENTS["words"], "1.5": TARGET, ".": CONTENTS["floats"]}),
        {"target": "1.5", "target_kind": "nav"},
    )
)
def test_csv_parquet_and_frame_agree(folder, request_):
    frame, parameters = request_
    frame.to_csv(folder / "csv", index=False)
    frame.to_parquet(folder / "parquet")

    expected = outcome(frame, parameters)

    assert outcome(folder / "csv", parameters) == expected
    assert outcome(folder / "parquet", parameters) == expected
    if expected != "refused":
        check_head((folder / "csv").read_bytes(), SelectionParameters.parse(parameters))
        assert outcome(frame, expected["Parameters"]) == expected
