"""A table is read once, and serves many runs."""

import gzip
import pickle
from dataclasses import FrozenInstanceError

import pytest

import mifs
from mifs.table.read.parquet import to_parquet
from tests.support.data import EXAMPLE, example

RUNS = [
    {"horizon": horizon, "permutations": 39, **target}
    for horizon in (1, 5, 21)
    for target in ({}, {"target": "spread", "target_kind": "pnl"})
]
GERMAN = "NAV;x;y\n" + "".join(f"10{n},5;1.{200 + n * 7 % 9};{n % 3}\n" for n in range(9))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.mark.parametrize(
    "content",
    [EXAMPLE.read_bytes(), gzip.compress(EXAMPLE.read_bytes()), example().to_parquet()],
    ids=["csv", "gzip", "parquet"],
)
def test_three_horizons_and_two_targets_equal_fresh_runs(path, content):
    path.write_bytes(content)
    fresh = [mifs.select(path, **run).to_dict() for run in RUNS]

    table = mifs.read(path)
    path.unlink()

    assert [mifs.select(table, **run).to_dict() for run in RUNS] == fresh
    assert len({result["Data"]["Target"] for result in fresh}) == 6


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("closing", [[], [""], ["", "", ""], ["Source: us"], ["", "Source: us"]])
@pytest.mark.parametrize("between", [[], [""], [" ", ","], ['1,2,"a', 'b"']])
def test_an_error_names_its_line_after_the_file_is_gone(path, line_end, closing, between):
    above = ["Title", "", "NAV,x,note", *["1,2,up"] * 4, *between]
    path.write_bytes(line_end.join([*above, "-1,2,up", "1,2,up", *closing]).encode())
    table = mifs.read(path)
    path.unlink()

    with pytest.raises(mifs.InputError, match=f"Line {len(above) + 1}, column 'NAV': '-1'"):
        mifs.select(table)


def test_a_table_cannot_be_changed_even_through_its_frame():
    frame = example()
    table, before = mifs.read(frame), frame.momentum[0]

    frame.loc[0, "momentum"] = 99.0

    assert table.columns["momentum"][0].as_py() == before
    with pytest.raises(TypeError):
        del table.columns["momentum"]
    with pytest.raises(FrozenInstanceError):
        table.rows = 1


def test_a_table_can_be_sent_to_another_process():
    table = mifs.read(EXAMPLE)

    copy = pickle.loads(pickle.dumps(table))

    assert (dict(copy.columns), copy.locate(7)) == (dict(table.columns), "line 9")


def test_a_decimal_mark_may_be_given_to_the_reader_or_to_the_run(path):
    path.write_text(GERMAN.replace(",5", ""))
    fresh = mifs.select(path, decimal="comma").to_dict()

    assert mifs.select(mifs.read(path, decimal="comma")).to_dict() == fresh
    assert mifs.select(mifs.read(path), decimal="comma").to_dict() == fresh


def test_numbers_that_were_read_with_another_mark_are_refused():
    with pytest.raises(mifs.InputError, match='again with decimal="comma"'):
        mifs.select(mifs.read(EXAMPLE), decimal="comma")


def test_a_table_keeps_its_decimal_mark_on_the_way_to_a_server(path, read):
    path.write_text(GERMAN)

    assert read(to_parquet(mifs.read(path))).feature("x")[:2].tolist() == [1200, 1207]
