import gzip

import pandas as pd
import pytest

from mifs import InputError
from tests.support.data import example
from tests.support.saving import save

HEADER = "Date,NAV,x\n"
ROWS = "".join(f"2024-01-{day:02},{100 + day},{day % 3}\n" for day in range(1, 21))


def long_table(changed_lines):
    """3,000 lines, so that a late one is past the sample."""
    days = pd.date_range("2000-01-01", periods=2999).strftime("%Y-%m-%d")
    lines = ["Date,NAV,x,note", *(f"{day},{100 + n},{n % 7},up" for n, day in enumerate(days))]
    for number, line in changed_lines.items():
        lines[number - 1] = line
    return "\n".join(lines) + "\n"


def test_the_result_says_how_the_file_was_read(read):
    ways = {"separator": ";", "decimal": ",", "encoding": "cp1252", "numbers": "euros"}
    content = save(title="padded", footer=[["Source: us"]], wrapper="gzip", dates="dots", **ways)

    report = read(content).report()

    assert report.file.to_dict() == {
        "Format": "csv",
        "Wrappers": ["gzip"],
        "Sheet": None,
        "Encoding": "cp1252",
        "Separator": ";",
        "Decimal": "comma",
        "HeaderLine": 2,
        "FirstRowLine": 3,
        "FooterLines": 1,
    }
    assert (report.first_date, report.date_format) == ("2021-01-04", "day first")


def test_every_row_is_used_or_counted(read):
    rows = [
        *(f"2024-01-0{day},A,{day},{day}" for day in range(1, 7)),
        "2024-01-03,A,3,3",
        ",,,",
        ",A,9,9",
        "2024-01-07,,9,9",
        "2024-01-08,A,null,null",
    ]

    report = read("\n".join(["Date,Symbol,NAV,x", *rows])).report()

    reasons = ["empty", "no_date", "no_symbol", "no_target_value", "duplicate", "no_future_value"]
    assert report.rows_dropped == dict.fromkeys(reasons, 1)
    assert (report.rows_read, report.rows_used) == (11, 5)


@pytest.mark.parametrize(
    ("header", "target", "features"),
    [
        ("Price,Close,Volume\nTicker,SPY,SPY\nDate,,\n", "Close", ["Volume"]),
        ("Ticker,SPY,SPY\nPrice,Close,Volume\nDate,,\n", "Close", ["Volume"]),
        ("Price,Close,Close\nTicker,SPY,QQQ\nDate,,\n", "SPY", ["QQQ"]),
        ("Price,Close,Open\nTicker,SPY,QQQ\nDate,,\n", "Close_SPY", ["Open_QQQ"]),
        ("# made, by, me\n# today\nDate,Close,x\n", "Close", ["x"]),
        ("Date,Close,20\n", "Close", ["20"]),
        ('"Date","Close","two\nlines"\n', "Close", ["two\nlines"]),
        ("日付,終値,Δ μ📈\n", "終値", ["Δ μ📈"]),
        ("Daily prices, adjusted, in dollars, all of them\nDate,Close,x\n", "Close", ["x"]),
    ],
)
def test_headers(read, header, target, features):
    samples = read(header + ROWS, target=target, target_kind="nav")

    assert (list(samples.columns), samples.table.rows) == (features, 20)
    assert samples.report().first_date == "2024-01-01"


def test_repeated_names_are_numbered_as_pandas_numbers_them(read, tmp_path):
    samples = read("NAV,MA,MA,MA.1,MA\n" + "1,2,3,4,5\n" * 6)

    expected = pd.read_csv(tmp_path / "table").iloc[0, 1:].to_dict()
    assert {name: samples.feature(name)[0] for name in samples.columns} == expected


def test_row_numbers_and_other_dates_are_no_features(read):
    table = example().assign(Settled=lambda t: t.DateTime)

    assert read(table.to_csv()).columns_skipped == {
        "row_numbers": ["Unnamed: 0"],
        "dates": ["Settled"],
    }


@pytest.mark.parametrize("place", [0, 5])
@pytest.mark.parametrize("first", [1, 1.0])
def test_an_id_that_counts_the_rows_is_no_feature(read, place, first):
    table = example()
    table.insert(place, "ID", first + table.index)

    assert read(table.to_csv(index=False)).columns_skipped == {"row_numbers": ["ID"]}


def test_a_name_with_a_comma_can_be_excluded(read):
    samples = read(example().rename(columns={"spread": "a,b"}), exclude=["a,b", "NOISE 1,noise_2"])

    assert samples.columns_skipped == {"excluded": ["a,b", "noise_1", "noise_2"]}


def test_windows_1252_that_first_shows_far_down_the_file(read):
    content = "NAV,x\n" + "1.5,up\n" * 700_000 + "1.5,hausse légère"

    assert read(content.encode("cp1252")).table.file.encoding == "cp1252"


@pytest.mark.parametrize("line", [5, 2500])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1999-01-01,5,1", "Line {} has 3 cells, but the header has 4"),
        ("1999-01-01", "Line {} has 1 cell"),
        (
            "1999-01-01,5,1,5,up",
            "Line {} has 5 cells.* comma is both the separator and the decimal",
        ),
        ("Holiday", "Line {} has 1 cell"),
        ("1999-01-01,5,oops,up", "Line {}, column 'x': 'oops' is not a number"),
        ("1999-01-01,0,1,up", "Line {}, column 'NAV': .* target_kind=\"pnl\""),
        ("1999-01-01,inf,1,up", "Line {}, column 'NAV': .* is infinite"),
        ("soon,5,1,up", "Line {}, column 'Date': 'soon' is not a date"),
        ("1999-02-30,5,1,up", "Line {}, column 'Date': '1999-02-30' is not a date"),
        ("2000-01-01,5,1,up", "Line 2 and line {} differ.* set symbol_column"),
        ("Date,NAV,x,note", "A second table starts at line {}"),
        ("Annual\nDate,NAV,x,note", "A second table starts at line {}"),
        ('1999-01-01,5,1,"up', "Line {} has a quote that is not closed"),
    ],
)
def test_a_fault_names_its_line(read, line, text, message):
    with pytest.raises(InputError, match=message.format(line)):
        read(long_table({line: text}))


def test_line_numbers_count_titles_empty_lines_and_line_ends_in_cells(read):
    content = "Title\n\n" + long_table({3: "", 4: '1999-01-01,5,1,"a\nb"', 9: "1999-01-02,5,?!,up"})

    with pytest.raises(InputError, match="Line 12, column 'x'"):
        read(content)


def test_a_last_row_that_is_cut_short_is_no_footer(read):
    with pytest.raises(InputError, match="Line 3000 has 2 cells"):
        read("Symbol,NAV,x,y\n" + "A,1,2,3\n" * 2998 + "A,1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n\n", "is empty"),
        (HEADER, "no rows below its header"),
        ((HEADER + ROWS).replace(",", "~"), "one column"),
        (
            "Date,Open,Adj Close\n" + ROWS,
            "target=\"Adj Close\" and target_kind=\"nav\".*'Date', 'Open'",
        ),
        ("Date,NAV,nav\n" + ROWS, "could be any of 'NAV', 'nav'"),
        ("Date,NAV,Symbol\n" + ROWS, "no feature columns"),
        (b"PK\x03\x04" + bytes(50), "Save the table as CSV"),
        (bytes(range(256)), "not text"),
        (gzip.compress((HEADER + ROWS).encode(), mtime=0)[:-20], "cut short"),
        (example().to_parquet()[:-20], "Parquet file is damaged"),
        ('{"CsvContent": "a,b', "starts as JSON"),
        ('[{"NAV": 1}]', "JSON of another shape"),
    ],
    ids=range(12),
)
def test_what_is_no_usable_table(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_rs_header_has_no_cell_for_the_row_numbers(read):
    rows = "".join(f"{number},{row}\n" for number, row in enumerate(ROWS.split(), start=1))

    assert list(read(HEADER + rows).columns) == ["x"]


def test_cells_that_are_not_text_are_read_as_they_print(read):
    odd = example()[:6].assign(
        raw=[b"\xff", b"\xfe"] * 3, lone=pd.Series(["\udc80", "a"] * 3, dtype=object)
    )

    assert set(read(odd).categories) == {"raw", "lone"}
    assert set(read(odd.drop(columns="lone").to_parquet()).categories) == {"raw"}
