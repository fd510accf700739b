"""The header is told from what stands around it, and the rows from what stands below them."""

import numpy as np
import pandas as pd
import pytest

import mifs
from mifs.table.parameters import TableParameters
from mifs.table.preflight import check_head

ROWS = "".join(f"2024-01-{day:02},{100 + day}.5,{day % 3}.25\n" for day in range(1, 21))
UNDATED = "".join(line.partition(",")[2] for line in ROWS.splitlines(keepends=True))
NAMES = ["Date", "NAV", "x"]
BY_POSITION = ["column_1", "column_2", "column_3"]


@pytest.fixture
def table(tmp_path):
    def read(content, **options):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "table").write_bytes(content)
        found = mifs.read(tmp_path / "table", **options)
        check_head(content, TableParameters.parse(options))
        return found

    return read


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("", BY_POSITION),
        ("EURUSD daily bars\n\n", BY_POSITION),
        ("NAV,x\n", ["Unnamed: 0", "NAV", "x"]),
        ("Date,5,10\n", ["Date", "5", "10"]),
        (",5,10\n", ["Unnamed: 0", "5", "10"]),
        ("0,1,2\n", ["0", "1", "2"]),
        ("Date,NAV,x\nTransform:,5,2\n", NAMES),
        ("Date,NAV,x\nfactors,1,0\ntransform,5,2\n", NAMES),
        ("Date,NAV,x\n,USD,%\n", NAMES),
        ("Date,NAV,x\nyyyy-mm-dd,USD,%\n", NAMES),
        ("Ticker,AAA,BBB\nDate,NAV,x\n", NAMES),
        (",AAA,BBB\nDate,NAV,x\n", NAMES),
        (",AAA,BBB\nDate,Close,Close\n", ["Date", "AAA", "BBB"]),
        ("Date,Close,Close\n,AAA,BBB\n", ["Date", "AAA", "BBB"]),
        ("Report,made today,\nDate,MA,MA\n", ["Date", "MA", "MA.1"]),
        ("Ticker,AAA,BBB\nDate,,\n", ["Date", "AAA", "BBB"]),
        ("Kind,sma,ema\nWindow,5,10\nDate,,\n", ["Date", "sma_5", "ema_10"]),
        (",sma,ema\n,5,10\nDate,,\n", ["Date", "sma_5", "ema_10"]),
        ("Sharpe,1.2,\nTrades,40,51%\nDate,NAV,x\n", NAMES),
        ("Sharpe,Vol,Loss\n1.2,0.1,0.3\nDate,NAV,x\n", NAMES),
        ("Sharpe,Vol,Loss\n1.2,0.1,0.3\n\n,NAV,x\n", ["Unnamed: 0", "NAV", "x"]),
        ("Start date,2024-01-01,5\nDate,NAV,x\n", NAMES),
        ("Start date,End date,Sharpe\n2024-01-01,2024-01-20,1.2\n\nDate,NAV,x\n", NAMES),
    ],
)
def test_what_stands_above_dated_rows(table, above, names):
    found = table(above + ROWS)

    assert (list(found.columns), found.rows) == (names, 20)
    assert found.locate(0) == f"line {len(above.splitlines()) + 1}"


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("", BY_POSITION[:2]),
        ("0,1\n", ["0", "1"]),
        ("5,30\n", ["5", "30"]),
        ("NAV,x\nUSD,%\n", NAMES[1:]),
        ("Sharpe,Vol\n1.2,0.1\n\nNAV,x\n", NAMES[1:]),
    ],
)
def test_what_stands_above_rows_without_dates(table, above, names):
    found = table(above + UNDATED)

    assert (list(found.columns), found.rows) == (names, 20)


@pytest.mark.parametrize("first", ["about 5,Food", "oops,Tech"])
def test_a_first_row_with_a_bad_number_is_no_row_of_units(table, first):
    assert table(f"NAV,sector\n{first}\n" + "1.5,Tech\n" * 9).rows == 10


def test_rows_that_are_still_warming_up_are_no_title(table):
    assert table("2023-12-28,,\n2023-12-29,99.5,\n" + ROWS).rows == 22


@pytest.mark.parametrize("index_names", [["Symbol", "Date"], ["Date", "Symbol"], ["Date"]])
@pytest.mark.parametrize("levels", [2, 3])
def test_what_pandas_saves_has_the_names_of_its_frame(table, index_names, levels):
    keys = {"Symbol": ["A", "B"], "Date": pd.date_range("2024-01-01", periods=6)}
    index = pd.MultiIndex.from_product([keys[name] for name in index_names], names=index_names)
    columns = pd.MultiIndex.from_product([["a", "b"], ["x", "y"], [5, 10]][:levels])
    frame = pd.DataFrame(np.full((len(index), len(columns)), 1.5), index, columns)

    found = table(frame.to_csv())

    assert (list(found.columns), found.rows) == (list(mifs.read(frame).columns), len(frame))


def test_a_ticker_above_several_fields_is_written_once(table):
    rows = ROWS.replace("\n", ",1,2\n")

    found = table(",AAA,,BBB,\n,Last,Size,Last,Size\nDates,PX,VOL,PX,VOL\n" + rows)

    assert list(found.columns) == ["Dates", "AAA_PX", "AAA_VOL", "BBB_PX", "BBB_VOL"]


@pytest.mark.parametrize(
    "content",
    [
        "Date,NAV\n" + ROWS,
        "Stamp,NAV\n" + ROWS.replace(".5,", ",").replace(".25", ""),
        "Stamp,NAV\n" + "2024-01-01,1,234.5\n" * 9,
    ],
    ids=["a name is missing", "decimal commas", "thousands"],
)
def test_long_rows_do_not_always_start_with_an_index(table, content):
    with pytest.raises(mifs.InputError, match="Line 2 has 3 cells, but the header has 2"):
        table(content)


@pytest.mark.parametrize(
    ("above", "header", "names", "rows"),
    [
        ("", 1, ["2024-01-01", "101.5", "1.25"], 19),
        ("0,1,2\n", "None", BY_POSITION, 21),
        ("Ticker,AAA,BBB\nDate,NAV,x\n", "1", ["Ticker", "AAA", "BBB"], 20),
        ("Title\n,AAA,BBB\nDate,NAV,x\n", "2-3", ["Date", "AAA_NAV", "BBB_x"], 20),
        ("a,b,c\n" + "1,2,3\n" * 300 + "Date,NAV,x\n", 302, NAMES, 20),
    ],
    ids=range(5),
)
def test_header_settles_it(table, above, header, names, rows):
    found = table(above + ROWS, header=header)

    assert (list(found.columns), found.rows) == (names, rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": 0}, "counted from 1"),
        ({"header": "5-3"}, "such as 3-5"),
        ({"header": 1}, "line 1, which is empty"),
        ({"header": 99}, "no rows lie below it"),
        ({"sheet": "Data"}, "sheet is for a workbook, but the table is a text file"),
        ({"encoding": "zlib"}, "should be an encoding such as"),
        ({"encoding": "punycode"}, "should be an encoding such as"),
        ({"encoding": "ascii"}, "not text in ascii"),
    ],
)
def test_options_that_do_not_fit(table, options, message):
    with pytest.raises(mifs.InputError, match=message):
        table("\nDate,NAV,é\n" + ROWS, **options)


def test_a_table_is_not_read_again(table):
    found = table("Date,NAV,x\n" + ROWS, header=1)

    assert mifs.select(found, header=1).parameters.header == 1
    assert mifs.select(found).parameters.header == 1
    with pytest.raises(mifs.InputError, match="header comes too late"):
        mifs.select(found, header="none")


def test_the_user_learns_that_there_was_no_header(table):
    with pytest.raises(mifs.InputError, match="named by position; header=1 makes it the header"):
        mifs.select(table(ROWS))

    notes = mifs.select(table(ROWS), target="column 2", target_kind="nav").notes("command")
    assert any("--header 1 makes it the header" in note for note in notes)


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-be", "utf-32", "utf-8-sig"])
def test_a_character_may_hold_the_byte_of_a_separator(table, encoding):
    content = "日付,NAV,ポ\n" + ROWS.replace("1.25", "ポ")

    found = table(content.replace(",", "|").encode(encoding), encoding=encoding)

    assert (list(found.columns), found.columns["ポ"][0].as_py()) == (["日付", "NAV", "ポ"], "ポ")


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    ("below", "lines"),
    [
        ("Total,2210,25\n", 1),
        ("Mean,110.5,1.2\nSkew,0.1,0.2", 2),
        (",,\nCAGR,5%,\n", 1),
        ("\nStatistic,Value\nSharpe,1.2\n\n", 2),
        ('"Source: us, 2024",,\n,Past results say nothing,\n', 2),
    ],
)
def test_notes_and_totals_below_the_rows(table, copies, below, lines):
    found = table("Date,NAV,x\n" + ROWS * copies + below)

    assert (found.rows, found.file.footer_lines) == (20 * copies, lines)
    assert found.columns["NAV"][-1].as_py() == 120.5
    assert found.locate(found.rows - 1) == f"line {found.rows + 1}"


@pytest.mark.parametrize("date", ["soon", "2O24-01-21"])
def test_a_last_row_with_a_bad_date_is_no_note(table, date):
    with pytest.raises(mifs.InputError, match=f"Line 22, column 'Date': '{date}'"):
        mifs.select(table(f"Date,NAV,x\n{ROWS}{date},5,1\n"))


FRAME = pd.DataFrame(
    {"Adj Close": 100.5 + np.arange(9), "x": -0.25 * np.arange(9)},
    pd.date_range("2024-01-01 09:30", periods=9, name="Date"),
)
SPACED = {
    "single spaces": FRAME.to_csv(sep=" "),
    "an index without a name": FRAME.rename_axis(None).to_string(),
    "an index named below": FRAME.to_string(),
    "decimal commas": FRAME.to_string(decimal=","),
    "a title and a credit": f"Monthly value returns\n{FRAME.to_string()}\n\nCopyright 2024 Us\n",
}


@pytest.mark.parametrize("content", SPACED.values(), ids=SPACED)
def test_spaces_between_the_cells(table, content):
    found = table(content)

    last = [column[-1].as_py() for column in found.columns.values()]
    assert (list(found.columns)[1:], last) == (list(FRAME), ["2024-01-09 09:30:00", 108.5, -2])
    assert (found.rows, found.file.separator) == (9, " ")


def test_a_blank_among_spaces_shifts_nothing(table):
    with pytest.raises(mifs.InputError, match=r"Line 5 has 2 cells.* write NaN"):
        table(FRAME.to_string().replace("102.5", "     "))


@pytest.mark.parametrize("row", ["Jan 2020,100", "2024-01-01, 100", "2024-01-01 09:30,100"])
def test_spaces_in_a_csv_file_part_nothing(table, row):
    assert table("Date,NAV\n" + f"{row}\n" * 6).file.separator == ","
