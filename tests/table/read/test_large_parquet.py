import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mifs
from mifs.base.errors import LimitError
from mifs.table.read import parquet
from tests.support.data import panel

PANEL = panel(symbols=4, dates=400).assign(
    single=lambda t: t.other.astype("float32").where(t.signal > -1),
    count=lambda t: (3 * t.other).astype("int8"),
    coded=lambda t: t.other.where(t.index % 50 > 0, -999.0),
    sector=lambda t: np.where(t.other > 0, "banks", "mines"),
)
TIME, SYMBOL = PANEL.columns[:2]
ARROW = pa.table(dict(PANEL.items()))
TWICE = ARROW.append_column("other", ARROW["signal"]).append_column("last", ARROW["sector"])
WRITERS = {
    "pandas": PANEL.to_parquet,
    "with an index": PANEL.set_index([SYMBOL, TIME]).to_parquet,
    "dates as numbers": PANEL.assign(**{TIME: pd.factorize(PANEL[TIME])[0]}).to_parquet,
    "a name twice": lambda path: pq.write_table(TWICE, path),
    "polars": lambda path: pl.from_pandas(PANEL).write_parquet(path, row_group_size=300),
}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_CELLS_READ_AT_ONCE", 0)
    PANEL.to_parquet(tmp_path / "panel.parquet")
    return tmp_path / "panel.parquet"


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("model", ["mifs", "clusters"])
def test_columns_that_stay_in_the_file_give_the_same_result(path, writer, model):
    WRITERS[writer](path)

    assert mifs.run(model, path, threads=2) == mifs.run(model, mifs.read(path), threads=2)


def test_a_table_that_was_read_does_not_need_its_file(path):
    table, expected = mifs.read(path), mifs.select(path)
    path.write_bytes(b"")

    assert mifs.select(table) == expected


def test_only_the_cells_that_are_held_count_toward_the_usual_limit(path, set_limit):
    set_limit("max_cells", PANEL.size // 2)
    with pytest.raises(LimitError, match="MIFS_MAX_CELLS"):
        mifs.select(path)

    set_limit("max_parquet_cells", PANEL.size)
    assert mifs.select(path).features[0].feature == "signal"
    with pytest.raises(LimitError, match="MIFS_MAX_CELLS"):
        mifs.run("embedded", path)

    set_limit("max_parquet_cells", PANEL.size - 1)
    with pytest.raises(LimitError, match="MIFS_MAX_PARQUET_CELLS"):
        mifs.select(path)
