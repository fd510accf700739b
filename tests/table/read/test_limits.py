import gzip
import http.client
import json

import pandas as pd
import pytest

import mifs
from mifs.base.errors import LimitError
from tests.support.data import EXAMPLE, example

CSV = EXAMPLE.read_bytes()
LONG_CELL = example().assign(Symbol="x" * 51)


@pytest.mark.parametrize(
    ("limit", "allowed", "table"),
    [
        ("max_bytes", len(CSV), CSV),
        ("max_bytes", len(CSV), gzip.compress(CSV)),
        *(
            (limit, allowed, saved)
            for limit, allowed, frame in [
                ("max_columns", 15, example()),
                ("max_rows", 1000, example()),
                ("max_cells", 15_000, example()),
                ("max_cell_length", 51, LONG_CELL),
                ("max_permuted_gains", 200 * 12, example()),
            ]
            for saved in (frame, frame.to_csv(index=False).encode(), frame.to_parquet())
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_at_a_limit_is_accepted_and_past_it_is_not(set_limit, tmp_path, limit, allowed, table):
    if not isinstance(table, pd.DataFrame):
        (tmp_path / "table").write_bytes(table)
        table = tmp_path / "table"

    set_limit(limit, allowed)
    assert mifs.select(table).features

    set_limit(limit, allowed - 1)
    with pytest.raises(LimitError, match=f"MIFS_{limit.upper()}"):
        mifs.select(table)


@pytest.mark.parametrize("rows_above", [1, 3000])
def test_a_row_without_end_is_refused(read, rows_above):
    with pytest.raises(LimitError, match="MIFS_MAX_CELL_LENGTH"):
        read("NAV,x\n" + "1,2\n" * rows_above + "1," + "9" * 5_000_000)


@pytest.mark.parametrize(
    ("size", "expect", "start", "limit"),
    [
        (17 << 30, {}, b"", "MIFS_MAX_PARQUET_BYTES"),
        (17 << 30, {"Expect": "100-continue"}, b"", "MIFS_MAX_PARQUET_BYTES"),
        (3 << 30, {}, b"1,2\n" * (1 << 20), "MIFS_MAX_BYTES"),
    ],
    ids=["any format", "asked first", "text"],
)
def test_too_long_a_body_is_refused_before_it_is_sent(embedded, size, expect, start, limit):
    connection = http.client.HTTPConnection("127.0.0.1", embedded.port, timeout=30)
    connection.request("POST", "/models/v1/mifs", start, {"Content-Length": str(size), **expect})

    with connection.getresponse() as answer:
        problem = json.load(answer)

    assert problem["status"] == 413
    assert limit in problem["detail"]
