"""The reader does not know which column is the time or the symbol, so none may lose its meaning."""

import pyarrow as pa
import pytest

import mifs

VALUE = {"target": "y", "target_kind": "value"}


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("rows_above", [2, 30_000])
@pytest.mark.parametrize(
    ("usual", "other"), [("7", "007"), ("100000", "1E5"), (str(2**53), str(2**53 + 1))]
)
def test_symbols_that_are_equal_as_floats_stay_apart(read, usual, other, rows_above, quote):
    symbols = ["5"] * rows_above + [usual, other] * 2
    rows = (f"1.5,2.5,{quote}{symbol}{quote}" for symbol in symbols)

    samples = read("\n".join(["y,x,code", *rows]), symbol_column="code", **VALUE)

    assert samples.timeline.symbol_count == 3


@pytest.mark.parametrize(
    ("times", "date_format", "first"),
    [
        ([1_700_000_000 * 10**9 + n for n in range(4)], None, "2023-11-14T22:13:20"),
        (["11.2019", "12.2019", "1.2020", "2.2020"], None, "2019-11-01"),
        (["2020.01", "2020.09", "2020.10", "2020.11"], "%Y.%m", "2020-01-01"),
        (["991231", "000103", "000104", "000105"], "%y%m%d", "1999-12-31"),
        ([202401020930 + n for n in range(4)], "%Y%m%d%H%M", "2024-01-02T09:30:00"),
    ],
)
def test_times_that_look_like_numbers(read, times, date_format, first):
    rows = [f"{place},0.5,{time}" for place, time in enumerate(times)]
    content = "\n".join(["y,x,when", *reversed(rows)])

    samples = read(content, time_column="when", date_format=date_format, **VALUE)

    assert (samples.target.tolist(), samples.report().first_date) == ([0, 1, 2, 3], first)


def test_an_exchange_rate_that_looks_like_a_month_is_a_feature(read):
    rates = ["1.2020", "1.2021", "1.1999", "1.2010"]

    samples = read("\n".join(["y,rate", *(f"1,{rate}" for rate in rates)]), **VALUE)

    assert samples.feature("rate").tolist() == list(map(float, rates))


@pytest.mark.parametrize("code", ["7", "007"])
def test_counts_are_parsed_at_once_even_beside_codes(tmp_path, code):
    (tmp_path / "table").write_text("y,code,count\n" + f"1,{code},10\n1,{code},NA\n" * 3)

    counts = mifs.read(tmp_path / "table").columns["count"]

    assert (counts.type != pa.string(), counts[:2].to_pylist()) == (True, [10, None])


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        *[("0", 0), ("-70", -70), ("NA", None), (str(2**53 + 1), 2**53 + 1)],
        *((text, text) for text in ("007", "-07", "0x7", "+7", "1E5", "1.5")),
    ],
)
def test_one_whole_column_in_a_large_file_loses_nothing(tmp_path, last, expected):
    (tmp_path / "table").write_text("y,a,b,n\n" + "1.5,1.5,1.5,7\n" * 20_000 + f"1,1,1,{last}\n")

    assert mifs.read(tmp_path / "table").columns["n"][-1].as_py() == expected
