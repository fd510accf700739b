"""Times that could be misread in silence, and rows that share one."""

import numpy as np
import pandas as pd
import pytest

import mifs
from mifs import InputError

VALUE = {"target": "y", "target_kind": "value"}


def rows(times, name="Date", **others):
    """y counts the rows as they are given."""
    count = np.arange(len(times))
    return pd.DataFrame({"y": count, "x": np.sin(count), name: times, **others})


@pytest.mark.parametrize(
    ("cell", "first"),
    [
        ("20230320 09:3{}:00 US/Eastern", "13:30:00"),
        ("2023-03-20 09:3{}:00 EDT", "13:30:00"),
        ("2023-03-20 09:3{} ET", "13:30:00"),
        ("2023-03-20 09:3{} CST", "09:30:00"),
        ("2023-03-20T09:3{}:00+01:00[Europe/Paris]", "08:30:00"),
        ("20.03.2023 09:3{}:00 GMT+2", "07:30:00"),
        ("20230320-09:3{}:00", "09:30:00"),
        ("20230320;093{}00", "09:30:00"),
        ("2023-03-20;09:3{}:00", "09:30:00"),
        ("20230320 093{}00250", "09:30:00"),
        ("20230320T093{}00Z", "09:30:00"),
        ("2023.03.20D09:3{}:00.000", "09:30:00"),
        ("03/20/2023 at 9:3{} PM", "21:30:00"),
        ("09:3{}:00 03/20/2023", "09:30:00"),
        ("20230320093{}", "09:30:00"),
    ],
)
def test_zones_and_joins(read, cell, first):
    found = read(rows([cell.format(minute) for minute in range(4)])[::-1], **VALUE)

    assert found.target.tolist() == [0, 1, 2, 3]
    assert found.report().first_date == f"2023-03-20T{first}"


def test_zones_order_the_hour_that_comes_twice(read):
    times = [f"2023-11-05 01:{time}" for time in ("15 EDT", "45 EDT", "15 EST", "45 EST")]

    assert read(rows(times), **VALUE).target.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("bar", ["10min", "h"])
@pytest.mark.parametrize("symbols", ["a", "ab"])
def test_the_file_orders_the_hour_that_comes_twice(read, step, bar, symbols):
    times = pd.date_range("2020-11-01 03:00", "2020-11-01 09:00", freq=bar, tz="UTC")
    local = times.tz_convert("US/Eastern").strftime("%Y%m%d %H:%M:%S US/Eastern")
    table = rows(local.repeat(len(symbols)), Symbol=list(symbols) * len(times))

    assert read(table[::step], **VALUE).target.tolist() == list(range(len(table)))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("pattern", ["%H:%M", "%H%M", "%H%M%S"])
@pytest.mark.parametrize("opening", [18, 24])
def test_a_trade_date_may_begin_the_evening_before(read, step, pattern, opening):
    times = pd.date_range("2024-01-01 20:00", periods=60, freq="h").repeat(2)
    dates = (times + pd.Timedelta(hours=24 - opening)).strftime("%Y-%m-%d")
    table = rows(dates, Time=times.strftime(pattern), Symbol=["a", "b"] * 60).drop(range(1, 12, 2))

    for ordered in (table, table.sort_values("Symbol", kind="stable")):
        assert read(ordered[::step], **VALUE).target.tolist() == table.y.tolist()


def test_a_shuffled_date_and_time_are_sorted(read):
    times = pd.date_range("2024-01-01", periods=60, freq="h")
    table = rows(times.strftime("%Y-%m-%d"), Time=times.strftime("%H:%M"))

    assert read(table.sample(frac=1, random_state=0), **VALUE).target.tolist() == list(range(60))


DAYS = pd.bdate_range("2009-11-02", periods=60)


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize(
    "dates", [DAYS.strftime("%y%m%d"), (DAYS - pd.Timestamp("1899-12-30")).days], ids=["ymd", "xl"]
)
def test_plain_numbers_that_fall_like_dates_are_refused(read, dates, as_csv):
    def saved(table):
        return table.to_csv(index=False) if as_csv else table

    table = rows(dates, "asof")

    with pytest.raises(InputError, match=r'newest first\. Set time_column="asof"'):
        read(saved(table[::-1]), **VALUE)
    assert read(saved(table[::-1]), time_column="asof", **VALUE).target.tolist() == list(range(60))
    assert read(saved(table), **VALUE).roles.time == []


def test_a_countdown_is_a_feature(read):
    assert "left" in read(rows(range(500, 440, -1), "left"), **VALUE).columns


@pytest.mark.parametrize("pattern", ["%d-%b", "%b-%d", "%a %d %B"])
def test_dates_without_a_year_are_refused(read, pattern):
    table = rows(DAYS.strftime(pattern), "asof")[::-1]

    with pytest.raises(InputError, match=r"looks like a date|has no year"):
        read(table, **VALUE)
    with pytest.raises(InputError, match="has no year"):
        read(table, time_column="asof", date_format=pattern, **VALUE)
    assert read(table[-40:], time_column="asof", date_format=pattern, **VALUE).target[0] == 0


@pytest.mark.parametrize("cell", ["{}/1/{}", "1/{}/{}"])
@pytest.mark.parametrize("years", [[2019], [2018, 2019]])
def test_the_first_of_each_month(read, cell, years):
    times = [cell.format(month, year) for year in years for month in range(1, 13)]

    assert read(rows(times), **VALUE).report().last_date == "2019-12-01"


@pytest.mark.parametrize("scales", [(10**3, 10**6), (10**3, 1)])
@pytest.mark.parametrize("name", ["Date", "opened"])
def test_epochs_whose_unit_changes(read, scales, name):
    times = (1_735_516_800 + 86_400 * np.arange(6)) * np.repeat(scales, 3)

    found = read(rows(times, name)[[name, "y", "x"]][::-1], **VALUE)

    assert found.target.tolist() == list(range(6))
    assert (found.report().first_date, found.report().last_date) == ("2024-12-30", "2025-01-04")


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("pattern", ["%H:%M", "%H%M%S"])
@pytest.mark.parametrize("hours", [6, 60])
def test_a_lone_time_crosses_midnight(read, step, pattern, hours):
    times = pd.date_range("2024-01-01 21:45", periods=hours, freq="h").strftime(pattern)

    assert read(rows(times, "Time")[::step], **VALUE).target.tolist() == list(range(hours))


def test_shuffled_times_of_one_day_are_sorted(read):
    times = pd.date_range("2024-01-01 09:00", periods=50, freq="min").strftime("%H:%M")
    table = rows(times, "Time").sample(frac=1, random_state=0)

    assert read(table, **VALUE).target.tolist() == list(range(50))


@pytest.mark.parametrize("cell", ["2{} févr. 2022", "2022-W4{}", "2{}-Okt-22", "le 1{} mai 2022"])
def test_dates_in_an_unknown_spelling_are_refused_in_any_column(read, cell):
    table = rows([cell.format(day) for day in range(6)], "when")

    with pytest.raises(InputError, match=r"column 'when'.*looks like a date"):
        read(table, **VALUE)
    assert read(table, time_column="", **VALUE).roles.time == []


@pytest.mark.parametrize(
    "time",
    [
        {"Date": [f"2024-01-0{day}" for day in range(1, 7)]},
        {"Date": range(20240101, 20240107)},
        {"Date": range(45290, 45296)},
        {"Year": [2023] * 3 + [2024] * 3, "Month": [10, 11, 12, 1, 2, 3]},
    ],
)
def test_a_time_that_is_listed_in_features_keeps_its_role(read, time):
    table = pd.DataFrame(time | {"y": range(6), "x": [0, 1] * 3})[::-1]

    found = read(table, features=[*time, "x"], **VALUE)

    assert found.target.tolist() == list(range(6))
    assert found.columns_skipped == {"dates": list(time)}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("unit", ["s", "D"])
def test_ticks_and_trades_keep_the_order_of_the_file(read, step, unit):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta([0, 0, 1, 2, 2, 2, 3, 4, 4], unit)

    found = read(rows(times)[::step], target="y", target_kind="pnl")

    assert (found.feature("x") == np.sin(range(8))).all()
    assert (found.report().shared_times, found.timeline.date_count) == ("file_order", 8)


def test_a_panel_whose_symbols_have_an_unusual_name_is_not_taken_for_ticks(read):
    table = rows(pd.date_range("2024", periods=6, freq="min").repeat(3), pair=list("abc") * 6)

    with pytest.raises(InputError, match='set symbol_column="pair"'):
        read(table, **VALUE)
    with pytest.raises(InputError, match="differ, but have the same time"):
        read(table.drop(columns="pair"), target="y", target_kind="pnl")


@pytest.mark.parametrize("word", ["", "era"])
def test_eras_are_cross_sections(read, word):
    eras = [f"{word}{era}" for era in (10, 9, 11) for _ in range(era - 7)]

    found = read(rows(eras, "era"), **VALUE)

    assert found.target.tolist() == [3, 4, 0, 1, 2, 5, 6, 7, 8]
    assert found.timeline.symbols.tolist() == [0, 1, 0, 1, 2, 0, 1, 2, 3]
    assert (found.report().symbols, found.report().shared_times) == (1, "cross_sections")


@pytest.mark.parametrize("dates", [1, 20, 200])
def test_symbols_that_mostly_have_one_row_hide_no_feature(dates):
    times = pd.date_range("2024", periods=dates).repeat(200 // dates)
    table = rows(times, Symbol=np.arange(200) % (200 if dates == 1 else 190))
    table["y"] = table.x = np.random.default_rng(0).random(200)

    result = mifs.select(table, permutation="within", **VALUE)

    assert [pick.feature for pick in result.picks] == ["x"]
