import pandas as pd
import pytest

from mifs import InputError

VALUE = {"target": "y", "target_kind": "value"}


def table(times, name="Date"):
    """The times are given oldest first, and written newest first but for the last."""
    rows = [f"{time}\t{place}\t{place % 2}" for place, time in enumerate(times)]
    return "\n".join([f"{name}\ty\tx", *rows[-2::-1], rows[-1]])


@pytest.mark.parametrize("name", ["Date", "", "when"])
@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["199911", "199912", "200001", "200002"], "1999-11-01"),
        (["1999-11", "1999-12", "2000-01", "2000-02"], "1999-11-01"),
        (["Nov 1999", "Dec 1999", "Jan 2000", "May 2000"], "1999-11-01"),
        (["1999Q3", "1999Q4", "2000Q1", "2000-Q2"], "1999-07-01"),
        (["1999M9", "1999M10", "2000M1", "2000M2"], "1999-09-01"),
        (["30/1/2024", "1/2/2024", "2/2/2024", "1/3/2024"], "2024-01-30"),
        (["1/30/2024", "2/1/2024", "2/1/2024 9:05", "3/1/2024"], "2024-01-30"),
        (["1/1/2020", "1/2/2020", "1/3/2020", "1/1/2021"], "2020-01-01"),
        (["31/12/55", "31/12/75", "31/12/99", "31/12/15"], "1955-12-31"),
        (["Sept 1st, 2024", "Sept 2nd, 2024", "Oct 3rd, 2024", "Nov 4th, 2024"], "2024-09-01"),
        (["2024年1月9日", "2024年1月10日", "2024年2月1日", "2024年11月1日"], "2024-01-09"),
        (
            [f"1/13/2024 {t}" for t in ("12:30 AM", "9:00 AM", "12:30 PM", "1:00 PM")],
            "2024-01-13T00:30:00",
        ),
        (
            [f"2024-10-27 02:{t}" for t in ("15+02:00", "45+02:00", "15+01:00", "45+01:00")],
            "2024-10-27T00:15:00",
        ),
        (
            [f"27.10.2024 02:{t}" for t in ("15 +0200", "45 +0200", "15 +0100", "45 +0100")],
            "2024-10-27T00:15:00",
        ),
        ([f"20240102 09:30:00.{part}" for part in ("05", "1", "25", "9")], "2024-01-02T09:30:00"),
    ],
)
def test_spellings_under_any_name(read, name, times, first):
    samples = read(table(times, name), **VALUE)

    assert samples.target.tolist() == [0, 1, 2, 3]
    assert samples.report().first_date == first


@pytest.mark.parametrize(
    ("name", "times"),
    [
        (
            "Date\tTime",
            ["2024.01.02\t9:30", "2024.01.02\t10:00", "2024.01.03\t8:00", "2024.01.03\t9:30"],
        ),
        (
            "Datum\tZeit",
            ["13.01.2024\t9:30", "13.01.2024\t10:00", "14.01.2024\t8:00", "14.01.2024\t9:30"],
        ),
        (
            "<DATE>\t<TIME>",
            ["20240102\t93000", "20240102\t100000", "20240103\t0", "20240103\t93000"],
        ),
        ("Year\tMonth", ["1999\t9", "1999\t10", "2000\t1", "2000\t2"]),
        ("Year\tMonth", ["1999\tSep", "1999\tOctober", "2000\tJan", "2000\tFeb"]),
        ("time", ["9", "10", "10.5", "100"]),
        ("Date", ["45290", "45293", "45294", "45295"]),
        ("Date", ["991230", "991231", "000103", "000131"]),
        ("Date", ["1999", "2000", "2001", "2002"]),
    ],
)
def test_other_ways_to_give_the_time(read, name, times):
    samples = read(table(times, name), **VALUE)

    assert samples.target.tolist() == [0, 1, 2, 3]
    assert list(samples.columns) == ["x"]


AMBIGUOUS = ["01/02/2024", "03/02/2024", "02/03/2024", "04/03/2024"]


def test_two_readings_that_order_the_rows_differently_are_refused(read):
    with pytest.raises(InputError, match='date_format="dayFirst" or date_format="monthFirst"'):
        read(table(AMBIGUOUS), **VALUE)


@pytest.mark.parametrize(
    ("date_format", "order"),
    [("dayFirst", [0, 1, 2, 3]), ("MONTHFIRST", [0, 2, 1, 3]), ("%d/%m/%Y", [0, 1, 2, 3])],
)
def test_date_format_settles_it(read, date_format, order):
    assert read(table(AMBIGUOUS), date_format=date_format, **VALUE).target.tolist() == order


def test_a_pattern_may_hold_letters_of_its_own(read):
    times = [f"Day {day} of 2024" for day in (9, 10, 99, 100)]

    assert read(table(times), date_format="Day %j of %Y", **VALUE).target.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("times", "parameters", "message"),
    [
        (["13/01/2024", "14/01/2024", "01/15/2024", "16/01/2024"], {}, "Line 2.*not a date"),
        (["20240113", "20240114", "20241315", "20240116"], {}, "Line 2.*not a date"),
        (AMBIGUOUS, {"date_format": "%Y-%m-%d"}, "does not fit date_format"),
        (AMBIGUOUS, {"date_format": "%Q"}, "date_format is wrong"),
        (AMBIGUOUS, {"date_format": "dd/mm/yyyy"}, "should be dayFirst"),
    ],
)
def test_dates_that_do_not_fit(read, times, parameters, message):
    with pytest.raises(InputError, match=message):
        read(table(times), **parameters, **VALUE)


def test_a_column_named_time_need_not_be_the_time(read):
    samples = read(table([5, 5, 7, 7], "time"), time_column="", **VALUE)

    assert (list(samples.columns), samples.roles.time) == (["time", "x"], [])


def test_large_numbers_in_front_are_not_taken_for_dates(read):
    samples = read(table([192059000, 144761800, 1161817700, 110002500], "Volume"), **VALUE)

    assert samples.roles.time == []


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("Date", ["11.2020", "12.2020", "01.2021", "02.2021"]),
        ("Zeit", ["20210116 090000", "20210116 110000", "20210117 080000", "20210117 090000"]),
        ("stamp", ["20210116090000", "20210116110000", "20210117080000", "20210117090000"]),
        ("Datum", ["45290", "45293", "45294", "45295"]),
        ("Year", ["1999", "2000", "2001", "2002"]),
        ("Date\tTime", [f"20240102\t{time}" for time in (100112, 100131, 100201, 100559)]),
        ("Date\tTime", ["2024-01-02\t", "2024-01-03\t9:00", "2024-01-03\t10:00", "2024-01-04\t"]),
        ("gvkey\tdatadate", ["7\t20231229", "7\t20240102", "7\t20240103", "7\t20240104"]),
        ("Time\tTraded", ["5\t2024-01-02", "3\t2024-01-03", "4\t2024-01-04", "1\t2024-01-05"]),
    ],
)
def test_dates_are_found_where_their_name_does_not_say_so(read, name, times):
    assert read(table(times, name), **VALUE).target.tolist() == [0, 1, 2, 3]


def test_an_unnamed_index_of_packed_dates(read):
    frame = pd.DataFrame(
        {"y": [3, 2, 1, 0], "x": 1}, index=[20240105, 20240104, 20240103, 20240102]
    )

    assert read(frame, **VALUE).target.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("name", "times", "parameters", "message"),
    [
        ("When", [f"2021-01-16 1{h}:00 Mars" for h in range(4)], {}, "not a date"),
        ("When", [f"2026-W4{week}" for week in range(4)], {}, "not a date"),
        ("When", [f"2{day}-févr.-2022" for day in range(4)], {}, "not a date"),
        ("When", list("abcd"), {"date_format": "%a"}, "Set time_column"),
        (
            "AsOf\tTimestamp",
            [f"2024-01-0{d}\t2024-02-0{9 - d}" for d in (1, 2, 3, 4)],
            {},
            "to one",
        ),
        (
            "Date\tDate",
            [f"2024-01-0{d}\t2024-01-0{d + 5}" for d in (1, 2, 3, 4)],
            {},
            "different dates",
        ),
    ],
)
def test_a_table_with_dates_is_never_silently_unordered(read, name, times, parameters, message):
    with pytest.raises(InputError, match=message):
        read(table(times, name), **parameters, **VALUE)


def test_a_doubtful_name_is_the_symbol_only_where_dates_repeat(read):
    days = [f"2024-01-0{day}" for day in (1, 2, 3, 4)]
    series = [f"{day}\t{side}" for day, side in zip(days, ["long", "short"] * 2, strict=True)]
    panel = [f"{day}\t{side}" for day in days for side in ("long", "short")]

    assert read(table(series, "Date\tStrategy"), **VALUE).roles.symbol is None
    assert read(table(panel, "Date\tStrategy"), **VALUE).roles.symbol == "Strategy"
