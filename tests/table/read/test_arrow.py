"""polars, and whatever else speaks Arrow, reads as pandas does."""

from datetime import time
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest

import mifs
from mifs.base.errors import LimitError
from mifs.table.read.parquet import to_parquet
from tests.support.data import panel

PANEL = panel(symbols=3, dates=40)
POLARS = pl.from_pandas(PANEL)


def answer(source):
    result = mifs.select(source, permutations=19, threads=1).to_dict()
    return result["Candidates"], result["Data"]["Symbols"], result["Data"]["FirstDate"]


FRAMES = {
    "polars": lambda: POLARS,
    "categorical": lambda: POLARS.cast({"Symbol": pl.Categorical}),
    "enum": lambda: POLARS.cast({"Symbol": pl.Enum(PANEL.Symbol.unique().tolist())}),
    "chunks": lambda: pl.concat(
        [part.cast({"Symbol": pl.Categorical}) for part in (POLARS[:50], POLARS[50:])]
    ),
    "pyarrow": lambda: POLARS.to_arrow(),
    "an index from pandas": lambda: pa.Table.from_pandas(PANEL.set_index(["DateTime", "Symbol"])),
    "a stream": lambda: POLARS.to_arrow().to_reader(max_chunksize=7),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_the_answer_is_that_of_pandas(frame):
    assert answer(frame()) == answer(PANEL)


def test_every_type_of_column_here_and_on_the_way_to_a_server(read):
    frame = pl.DataFrame(
        {
            "NAV": [1.0, 2, 3, 4, 5, 6],
            "flag": [True, False, None] * 2,
            "word": ["up", "down", None] * 2,
            "sector": pl.Series(["x", "y", None] * 2, dtype=pl.Categorical),
            "money": [Decimal("1.25"), Decimal("2.50"), None] * 2,
            "small": pl.Series([1, 2, None] * 2, dtype=pl.UInt8),
            "nothing": [None] * 6,
            "opens": [time(9), time(10), None] * 2,
        }
    )

    for source in (frame, to_parquet(mifs.read(frame))):
        samples = read(source, time_column="", exclude="opens")
        numbers = {name: samples.feature(name)[:2].tolist() for name in ("flag", "money", "small")}

        assert numbers == {"flag": [1, 0], "money": [1.25, 2.5], "small": [1, 2]}
        assert set(samples.categories) == {"word", "sector"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (POLARS.lazy(), r"LazyFrame.*collect\(\)"),
        (POLARS["Symbol"], "is a Series"),
        (PANEL.Symbol, "is a Series"),
        (
            POLARS.with_columns(both=pl.struct("Symbol")),
            "'both' holds lists or records. Drop it",
        ),
        (POLARS[:0], "Too few rows"),
    ],
    ids=range(5),
)
def test_what_is_no_table(source, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.select(source)


def test_a_stream_without_end_stops_at_the_limit(set_limit):
    batch = pa.record_batch({"NAV": [1.0] * 10, "x": [2.0] * 10})
    set_limit("max_rows", 100)

    with pytest.raises(LimitError, match="MIFS_MAX_ROWS"):
        mifs.read(pa.RecordBatchReader.from_batches(batch.schema, iter(lambda: batch, None)))
