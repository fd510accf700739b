"""Workbooks, Feather and folders of Parquet give what a DataFrame gives, within the limits."""

import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mifs
from mifs.base.errors import LimitError
from mifs.table.read.parquet import to_parquet
from tests.support.data import panel
from tests.support.oversized import (
    boastful_feather,
    sparse_workbook,
    swollen_feather,
    swollen_workbook,
)

PANEL = panel(symbols=2, dates=40).iloc[:, :6].copy()
PANEL[PANEL.columns[2:]] = PANEL.iloc[:, 2:].round(3)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table").write_bytes(content)
        return tmp_path / "table"

    return save


def answer(source, **parameters):
    result = mifs.select(source, permutations=19, threads=1, **parameters)
    return result.candidates, result.data.symbols, result.data.rows_used, result.data.first_date


def written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


CELLS = [list(PANEL), *PANEL.to_numpy().tolist()]
FILES = {
    "workbook with a cover": lambda: workbook(
        Cover=[["Our strategy"], ["Made in", 2024]],
        Data=[
            [],
            [None, "Daily\nfigures"],
            [],
            *([None, *row] for row in CELLS),
            [],
            [None, "End"],
        ],
    ),
    "workbook with merged symbols": lambda: written(
        PANEL.set_index(["Symbol", "DateTime"]).sort_index().to_excel, engine="openpyxl"
    ),
    "feather": lambda: written(PANEL.to_feather, compression="zstd", chunksize=7),
    "feather with gzip": lambda: gzip.compress(written(PANEL.to_feather)),
    "feather with an index": lambda: written(PANEL.set_index(["DateTime", "Symbol"]).to_feather),
    "feather from polars": lambda: written(
        pl.from_pandas(PANEL).cast({"Symbol": pl.Categorical}).write_ipc, compression="lz4"
    ),
    "stream from polars": lambda: written(pl.from_pandas(PANEL).write_ipc_stream),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_the_answer_is_that_of_the_frame(saved, content):
    assert answer(saved(content())) == answer(PANEL)


def test_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(n + 0.5)}{cell(n)}</table:table-row>" for n in range(5))
    with zipfile.ZipFile(tmp_path / "table", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')

    assert mifs.read(tmp_path / "table").columns["column_2"].to_pylist() == [0, 1, 2, 3, 4]


def test_one_of_several_sheets_must_be_named(saved):
    path = saved(workbook(Old=CELLS[:20], New=CELLS))

    with pytest.raises(mifs.InputError, match=r"sheets 'Old', 'New'\. Name one in sheet"):
        mifs.read(path)
    with pytest.raises(mifs.InputError, match="'Newer', but the workbook has only 'Old', 'New'"):
        mifs.read(path, sheet="Newer")
    table = mifs.read(path, sheet="new")
    assert (table.rows, table.file.sheet, table.file.format) == (len(PANEL), "New", "workbook")


def test_a_sheets_cells_keep_their_values_and_their_rows(saved, read):
    times = pd.date_range("2024-01-01", periods=6, freq="12h")
    rows = [[time, 1 + n, 1.234, "1.234,5", n % 2 == 0] for n, time in enumerate(times)]
    content = workbook(Data=[[], [], ["Date", "NAV", "number", "text", "flag"], *rows])

    samples = read(content, decimal="comma")

    assert [samples.feature(name)[0] for name in ("number", "text", "flag")] == [1.234, 1234.5, 1]
    assert (samples.table.locate(0), samples.report().last_date) == (
        "line 4",
        "2024-01-03",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: swollen_workbook(2100), "MIFS_MAX_BYTES"),
        (sparse_workbook, "Delete any cells that lie far from the table"),
        (lambda: sparse_workbook("CA1048576"), "Delete any cells that lie far from the table"),
        (lambda: boastful_feather(50 << 30), "MIFS_MAX_BYTES"),
        (lambda: swollen_feather(5000, rows=100), "MIFS_MAX_BYTES"),
    ],
    ids=["a swollen workbook", "the last cell", "a far cell", "one large batch", "many batches"],
)
def test_a_server_refuses_what_would_not_fit_in_memory(embedded, saved, content, message):
    with (
        mifs.Client(embedded.url) as client,
        pytest.raises(mifs.InputError, match=message) as refusal,
    ):
        client.submit("mifs", saved(content())).result()

    assert refusal.value.http_status == 413


@pytest.mark.parametrize(
    ("limit", "allowed"), [("max_rows", len(PANEL)), ("max_columns", 6), ("max_cells", PANEL.size)]
)
@pytest.mark.parametrize("kind", ["workbook", "feather", "folder"])
def test_at_a_limit_and_past_it(set_limit, saved, tmp_path, kind, limit, allowed):
    path = tmp_path
    if kind == "folder":
        PANEL.to_parquet(path, partition_cols=["Symbol"], index=False)
    else:
        path = saved(workbook(Data=CELLS) if kind == "workbook" else FILES[kind]())

    set_limit(limit, allowed)
    assert mifs.read(path).rows == len(PANEL)

    set_limit(limit, allowed - 1)
    with pytest.raises(LimitError, match=f"MIFS_{limit.upper()}"):
        mifs.read(path)


def test_a_workbook_that_understates_its_size_is_not_unpacked(saved):
    with pytest.raises(mifs.InputError, match=r"damaged.*sheet1\.xml"):
        mifs.read(saved(swollen_workbook(100, admits_it=False)))


def test_views_of_one_long_text_count_each_time(set_limit):
    frame = pl.DataFrame({"x": ["x" * 1000]})[[0] * 100]
    set_limit("max_bytes", 99_999)

    with pytest.raises(LimitError, match="MIFS_MAX_BYTES"):
        mifs.read(frame)


def test_damaged_feather(saved):
    words = pa.table({"NAV": [1.0, 2.0], "x": ["abcdefg", "hi"]})
    content = written(words.to_pandas().to_feather, compression="uncompressed")
    offsets = [b"".join(n.to_bytes(8, "little") for n in (0, end, 9)) for end in (7, 1 << 40)]

    for damaged in (content[:-20], content.replace(*offsets)):
        with pytest.raises(mifs.InputError, match="Feather file is damaged"):
            mifs.read(saved(damaged))


@pytest.mark.parametrize("index", [[], ["DateTime"]])
def test_a_folder_with_partitions(tmp_path, index):
    coded = PANEL.assign(
        Symbol=PANEL.Symbol.map(dict(zip(PANEL.Symbol.unique(), ["007", "A/B"], strict=True)))
    )
    (coded.set_index(index) if index else coded).to_parquet(tmp_path, partition_cols=["Symbol"])
    (tmp_path / "_SUCCESS").touch()

    assert set(mifs.read(tmp_path).columns["Symbol"].to_pylist()) == {"007", "A/B"}
    assert answer(tmp_path) == answer(coded)


@pytest.mark.parametrize("index", [None, "DateTime"])
@pytest.mark.parametrize("columns", [[], ["DateTime"]])
def test_files_that_are_named_for_their_symbols(read, tmp_path, index, columns):
    whole = PANEL.drop(columns=[] if index else columns)
    for name, (_, part) in zip(["AAPL", "MSFT"], whole.groupby("Symbol"), strict=True):
        part = part.drop(columns="Symbol")
        (part.set_index(index) if index else part).to_parquet(tmp_path / f"{name}.parquet")

    for source in (tmp_path, to_parquet(mifs.read(tmp_path))):
        assert read(source).target.tolist() == read(whole).target.tolist()


@pytest.mark.parametrize(
    ("names", "symbols"),
    [
        ("A B", 2),
        ("MAR KO BRK-B BRK.A", 4),
        ("AAPL_2020 AAPL_2021 KO_2020", 2),
        ("AAPL/part-0 AAPL/part-1 KO/part-0", 2),
        ("2020/AAPL 2021/AAPL 2021/KO", 2),
        ("ESH24 ESH25 ESM24", 3),
        ("7203 6758", 2),
        ("600519.SH 600000.SH 000001.SZ", 3),
        ("AAPL", 0),
        ("part-0 part-1", 0),
        ("part0 part1", 0),
        ("00000 00001", 0),
        ("2019 2024", 0),
        ("2020-01-02 2020-01-03", 0),
        ("200102 200302", 0),
        ("spy_2020Q1 spy_2020Q2", 0),
        ("2020-Jan 2020-Feb", 0),
        ("x_train x_test", 0),
        ("0f8e1c0a9b7d4e55a1c2-0 b41d77aa90c34f0e8d12-0", 0),
    ],
)
def test_which_names_of_files_are_symbols(tmp_path, names, symbols):
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pl.DataFrame({"n": [1]}).write_parquet(tmp_path / f"{name}.parquet")

    assert len(set(mifs.read(tmp_path).columns.get("Symbol", []))) == symbols


def test_a_symbol_column_beats_the_names_of_the_files(tmp_path):
    for name in ("tech", "energy"):
        pl.DataFrame({"ticker": ["a"]}).write_parquet(tmp_path / f"{name}.parquet")

    assert list(mifs.read(tmp_path).columns) == ["ticker"]


def test_the_parts_keep_their_order_and_all_their_columns(tmp_path):
    pl.DataFrame({"n": [2]}).write_parquet(tmp_path / "part-2.parquet")
    pl.DataFrame({"n": [10.5], "later": ["x"]}).write_parquet(tmp_path / "part-10.parquet")

    columns = mifs.read(tmp_path).columns

    assert (columns["n"].to_pylist(), columns["later"].to_pylist()) == ([2, 10.5], [None, "x"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.csv", b"a,b", "holds 'notes.csv', which is not Parquet"),
        ("_delta_log", b"", "Delta table"),
        ("b.parquet", pd.DataFrame({"n": ["x"]}).to_parquet(), "not parts of one table"),
    ],
    ids=range(3),
)
def test_a_folder_that_is_not_one_table(tmp_path, name, content, message):
    pd.DataFrame({"n": [1]}).to_parquet(tmp_path / "a.parquet")
    (tmp_path / name).write_bytes(content)

    with pytest.raises(mifs.InputError, match=message):
        mifs.read(tmp_path)
