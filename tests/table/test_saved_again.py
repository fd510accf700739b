"""However the example is saved, it gives the same answer."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mifs
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.preflight import check_head
from mifs.table.read.body import HEAD_BYTES
from tests.support.data import panel
from tests.support.saving import WAYS, save


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "table"

    def answer_to(table):
        if isinstance(table, bytes):
            check_head(table[:HEAD_BYTES], SelectionParameters())
            path.write_bytes(table)
            table = path
        result = mifs.select(table)
        assert result.data.first_date
        return result.features, result.candidates

    return answer_to


@pytest.fixture(scope="module")
def clean(answer):
    return answer(save())


@pytest.mark.parametrize(
    ("way", "option"), [(way, option) for way in WAYS for option in WAYS[way][1:]], ids=str
)
def test_one_change(answer, clean, way, option):
    assert answer(save(**{way: option})) == clean


@settings(max_examples=150)
@given(st.fixed_dictionaries({way: st.sampled_from(options) for way, options in WAYS.items()}))
def test_any_mix_of_changes(answer, clean, ways):
    assert answer(save(**ways)) == clean


FRAMES = {
    "as read": lambda t: t,
    "date index": lambda t: t.set_index(pd.DatetimeIndex(t.DateTime)).drop(columns="DateTime"),
    "date index beside its column": lambda t: t.set_index(pd.DatetimeIndex(t.DateTime)),
    "unnamed index": lambda t: t.set_index("DateTime").rename_axis(None),
    "periods": lambda t: t.assign(DateTime=pd.PeriodIndex(t.DateTime, freq="D")),
    "time zone": lambda t: t.assign(
        DateTime=pd.to_datetime(t.DateTime).dt.tz_localize("Asia/Tokyo")
    ),
    "date objects": lambda t: t.assign(DateTime=pd.to_datetime(t.DateTime).dt.date),
    "nullable": lambda t: t.convert_dtypes(),
    "arrow": lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda t: t.astype(object),
    "mixed objects": lambda t: t.assign(noise_9=t.noise_9.astype(object).fillna("n/a")),
    "text": lambda t: t.astype("str"),
    "categories": lambda t: t.astype("category"),
    "two column levels": lambda t: pd.concat({"SPY": t}, axis=1).swaplevel(axis=1),
    "saved row numbers": lambda t: pd.read_csv(io.StringIO(t.to_csv())),
    "parquet": lambda t: t.to_parquet(),
    "parquet with an index": lambda t: t.set_index(["DateTime", "Symbol"]).to_parquet(),
    "parquet of a sample": lambda t: t.sample(frac=1, random_state=0).to_parquet(),
}


@pytest.mark.parametrize("change", FRAMES.values(), ids=FRAMES)
def test_data_frames_and_parquet(answer, clean, change):
    assert answer(change(pd.read_csv(io.BytesIO(save())))) == clean


@pytest.mark.parametrize("levels", [["DateTime", "Symbol"], ["Symbol", "DateTime"]])
@pytest.mark.parametrize("names", [[None, None], ["one", "two"]])
def test_an_index_of_dates_and_symbols(answer, levels, names):
    assert answer(panel().set_index(levels).rename_axis(names)) == answer(panel())
