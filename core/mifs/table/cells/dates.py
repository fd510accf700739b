"""A column of dates or times as keys that put its rows in order."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mifs.base.arrays import Flags, Integers
from mifs.base.errors import quote
from mifs.base.parameters import fold
from mifs.table.cells.columns import Text, as_text, to_flags
from mifs.table.cells.date_spellings import (
    SPELLINGS,
    Instants,
    are_blank,
    are_mostly_dates,
    as_digits,
    as_numbers,
    in_one_span,
    parse_dates,
    read_epochs,
    split_clock,
    tidy,
)
from mifs.table.cells.time_zones import to_utc
from mifs.table.notation import DATE_ORDERS

_STAMP = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])[0-5]\d([0-5]\d)?$"
_NO_YEAR = "has no year, so the rows cannot be put in order. Write the dates with their years."


class DateFault(Exception):
    """A row's cell cannot be read with certainty. The message goes on from its value."""

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.row = row


@dataclass(frozen=True)
class Times:
    """A column of times as keys that sort, and how it was written, in words."""

    keys: NDArray[np.generic]
    """For each row, an instant, or a number where that is all that the column holds."""
    spelling: str
    in_winter: Instants | None = None
    """The other reading, if some times lie in the hour that comes twice in their zone."""

    def show(self, row: int) -> str:
        key = self.keys[row]
        if not isinstance(key, np.datetime64):
            return str(key)
        date, clock = np.datetime_as_string(key, "s").split("T")
        if self.spelling == "time of day":
            return str(clock)
        return str(date if clock == "00:00:00" else f"{date}T{clock}")


def read_times(column: pa.ChunkedArray, date_format: str | None, are_dates: bool) -> Times:
    """Read a column that has no gaps. Times with an offset become UTC.

    Without `are_dates`, numbers are only numbers: 100512 is then a time of day.
    """
    if pa.types.is_temporal(column.type):
        return Times(column.to_numpy(), "typed")
    if date_format and "%" in date_format:
        return Times(_read_pattern(column, date_format), date_format)
    text = Text.of(column)
    # Only the values that occur, in the order in which they first do.
    codes, occurring = pd.factorize(text.codes)
    try:
        distinct = _read_distinct(text.values.take(occurring), date_format, are_dates)
    except DateFault as fault:
        fault.row = int(np.argmax(codes == fault.row))
        raise
    in_winter = None if distinct.in_winter is None else distinct.in_winter[codes]
    return Times(distinct.keys[codes], distinct.spelling, in_winter)


def _read_distinct(cells: pa.Array, date_format: str | None, are_dates: bool) -> Times:
    if (numbers := as_numbers(cells)) is not None:
        if not are_dates:
            return Times(numbers, "numbers")
        return _read_numbers(numbers, date_format)
    for kind in (pa.timestamp("us"), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return Times(pc.utf8_upper(cells).cast(kind).to_numpy(zero_copy_only=False), "ISO")
        except pa.ArrowInvalid:
            continue
    parts = split_clock(cells)
    clock = _read_clock(parts)
    if are_blank(parts["date"]):
        return Times(np.datetime64(0, "us") + clock, "time of day")
    dates = tidy(parts["date"])
    if (eras := _read_eras(cells)) is not None and not are_mostly_dates(dates, SPELLINGS):
        return Times(eras, "numbers")
    local, spelling = _read_dates(dates, clock, date_format)
    zones = pc.if_else(pc.equal(parts["sign"], ""), parts["zone"], "")
    instants = to_utc(local, zones, in_summer=True)
    _refuse(np.isnat(instants), "names a time zone that is not known. Write its offset instead.")
    in_winter = instants if are_blank(zones) else to_utc(local, zones, in_summer=False)
    return Times(instants, spelling, in_winter if (in_winter != instants).any() else None)


def _read_eras(cells: pa.Array) -> Integers | None:
    """The numbers of cells such as era7 and era10, which all start with one word."""
    word = re.fullmatch(r"([a-z]+[ _-]?)\d+", cells[0].as_py())
    if not word or not pc.all(pc.match_substring_regex(cells, rf"^{word[1]}\d{{1,5}}$")).as_py():
        return None
    return cast(Integers, pc.utf8_slice_codeunits(cells, len(word[1])).cast(pa.int64()).to_numpy())


def _read_pattern(column: pa.ChunkedArray, pattern: str) -> Instants:
    cells = pc.utf8_trim_whitespace(as_text(column))
    try:
        instants = pd.to_datetime(cells.to_pandas(), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise DateFault(0, f"cannot be read: `date_format` is wrong ({error}).") from None
    _refuse(instants.isna().to_numpy(), f"does not fit `date_format` {quote(pattern)}. Change one.")
    instants = instants.dt.tz_localize(None)
    if not re.search("%[yYGcx]", pattern):
        _refuse(instants.dt.month.diff().abs().eq(11).to_numpy(), _NO_YEAR)
    return cast(Instants, (in_one_span(instants) if "%y" in pattern else instants).to_numpy())


def _read_numbers(numbers: NDArray[np.number], date_format: str | None) -> Times:
    digits = as_digits(numbers)
    if are_mostly_dates(digits, SPELLINGS):
        return Times(*_read_dates(digits, np.zeros(len(digits), "m8[us]"), date_format))
    if pc.all(pc.match_substring_regex(digits, _STAMP)).as_py():
        stamps = pc.replace_substring_regex(digits, r"^\d{8}", r"\0 ")
        return _read_distinct(stamps, date_format, are_dates=True)
    if (instants := read_epochs(numbers)) is not None:
        return Times(instants, "epoch")
    return Times(numbers, "numbers")


def _read_clock(parts: dict[str, pa.Array]) -> NDArray[np.timedelta64]:
    def number(name: str, pad: Callable[..., pa.Array] = pc.utf8_lpad) -> Integers:
        return cast(Integers, pad(parts[name], 9, "0").cast(pa.int64()).to_numpy())

    def says(name: str, word: str) -> Flags:
        return to_flags(pc.equal(parts[name], word))

    hour, minute, second = number("hour"), number("minute"), number("second")
    _refuse((hour > 24) | (minute > 59) | (second > 60), "is not a time of day. Mend the cell.")
    hour = np.where(says("half", ""), hour, hour % 12 + 12 * says("half", "pm"))
    zone = (60 * number("zone_hour") + number("zone_minute")) * np.where(says("sign", "-"), -1, 1)
    seconds = 60 * (60 * hour + minute - zone) + second
    return np.array(seconds * 10**6 + number("fraction", pc.utf8_rpad) // 1000, "m8[us]")


def _read_dates(
    dates: pa.Array, clock: NDArray[np.timedelta64], date_format: str | None
) -> tuple[Instants, str]:
    """Read the whole column one way: the only way that fits, or any if all give the same order."""
    readings = {
        pattern: parse_dates(dates, pattern) + clock
        for pattern, spelling in SPELLINGS.items()
        if not date_format
        or fold(spelling) not in DATE_ORDERS
        or fold(spelling) == fold(date_format)
    }
    fitting = {pattern: days for pattern, days in readings.items() if not np.isnat(days).any()}
    if not fitting:
        nearest = min(readings.values(), key=lambda days: np.isnat(days).sum())
        _refuse(
            np.isnat(nearest),
            "is not a date written like the others. Mend the cell, or set `date_format` or "
            "`time_column` (empty for none).",
        )
    (pattern, instants), *others = fitting.items()
    if pattern == "%b-%y" and not _in_order(instants):  # Oct-27 may be a day, and not a month.
        months = pd.DatetimeIndex(instants).month
        _refuse(np.array([np.mean(months[1:] == months[:-1]) > 0.7]), _NO_YEAR)
    ranks = instants.argsort(kind="stable")
    for other_pattern, other in others:
        # Nearly any day can be a two-digit year, so that reading needs the file's order behind it.
        is_credible = not other_pattern.startswith("%y") or _in_order(other)
        if is_credible and pattern != "%Y%m%d" and (other.argsort(kind="stable") != ranks).any():
            first, second = (SPELLINGS[p].replace(" f", "F") for p in (pattern, other_pattern))
            raise DateFault(
                int(np.argmax(other != instants)),
                f"can be read {SPELLINGS[pattern]} or {SPELLINGS[other_pattern]}, and the two "
                f"order the rows differently. Set `date_format={first}` or "
                f"`date_format={second}`.",
            )
    for other_pattern, other in others:
        if SPELLINGS[other_pattern] == "month first" and _are_monthly(other - clock, instants):
            return other, SPELLINGS[other_pattern]
    return instants, SPELLINGS[pattern]


def _are_monthly(month_first: Instants, day_first: Instants) -> bool:
    """Whether 2/1/2010 and 3/1/2010 are one day of each month, and not some days of January."""
    ours, theirs = pd.DatetimeIndex(month_first), pd.DatetimeIndex(day_first)
    if (ours.day.nunique(), ours.day.max()) >= (theirs.day.nunique(), theirs.day.max()):
        return False
    could_be_trading_days = (theirs.day_of_week < 5).all() or (theirs != theirs.normalize()).any()
    return theirs.year.nunique() > 1 or not could_be_trading_days


def _in_order(keys: NDArray[np.generic]) -> bool:
    index = pd.Index(keys)
    return bool(index.is_monotonic_increasing or index.is_monotonic_decreasing)


def _refuse(is_bad: Flags, complaint: str) -> None:
    if is_bad.any():
        raise DateFault(int(np.argmax(is_bad)), complaint)
