"""A column of dates or times as keys that put its rows in order."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mifs.compiled import Flags, Integers
from mifs.errors import quote
from mifs.parameters import fold
from mifs.table.columns import Text, is_text, to_flags
from mifs.table.schema import DATE_ORDERS

Instants = NDArray[np.datetime64]

# Patterns for a date whose parts are joined by dashes and whose month name has three letters.
_SPELLINGS = {
    "%Y-%m-%d": "year first",
    "%Y%m%d": "yyyymmdd",
    "%Y%m": "yyyymm",
    **dict.fromkeys(["%d-%m-%Y", "%d-%m-%y", "%d%m%Y", "%d-%b-%y"], "day first"),
    **dict.fromkeys(["%m-%d-%Y", "%m-%d-%y", "%m%d%Y"], "month first"),
    **dict.fromkeys(["%y-%m-%d", "%y%m%d", "%y-%b-%d"], "year first"),
    **dict.fromkeys(["%Y-%m", "%m-%Y"], "months"),
    **dict.fromkeys(["%d-%b-%Y", "%b-%d-%Y", "%Y-%b-%d", "%b-%d-%y"], "month names"),
    **dict.fromkeys(["%b-%Y", "%Y-%b", "%b-%y", "%b"], "month names"),
}
_CLOCK = (
    r"^(?P<date>.*?)(?:(?:^|[ t_,]+|:)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d{1,9}))?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)
_TIDYING = (
    (r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", ""),
    (r"(\d)(?:st|nd|rd|th)\b", r"\1"),
    (r"(\d{4})\W?m(\d\d?)$", r"\1-\2"),
    (r"^q([1-4])\W?(\d{4})$", r"\2q\1"),
    *((rf"(\d{{4}})\W?q{quarter}$", rf"\1-{3 * quarter - 2}") for quarter in range(1, 5)),
    (r"([a-z]{3})[a-z]*", r"-\1-"),
    (r"[-/.,_' 年月日]+", "-"),
    (r"^-|-$", ""),
)
_LIKE_A_DATE = (
    r"^(19|20)\d\d([-/._ ]?[a-z]{0,2}\d|[-/._ ][^0-9])|^\d{1,2}\W.*(19|20)\d\d|^[1-4]q\d\d"
)
_EpochUnit = Literal["s", "ms", "us", "ns"]
_EPOCH_UNITS: dict[_EpochUnit, int] = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SAMPLE_CELLS = 1000
_EPOCH_SECONDS = (10**8, 5 * 10**9)  # From 1973 to 2128.


class DateFault(Exception):
    """A row's cell cannot be read with certainty. The message goes on from its value."""

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.row = row


@dataclass(frozen=True)
class Times:
    keys: NDArray[np.generic]
    """For each row, an instant, or a number where that is all that the column holds."""
    spelling: str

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
        keys, spelling = _read_distinct(text.values.take(occurring), date_format, are_dates)
    except DateFault as fault:
        fault.row = int(np.argmax(codes == fault.row))
        raise
    return Times(keys[codes], spelling)


def kind_of_time(column: pa.ChunkedArray, is_first: bool) -> Literal["date", "clock"] | None:
    """Whether a column holds dates or times of day, judged by its first cells and not its name.

    In a table's first column it takes less: dates that cannot be read must be refused there, or
    the rows would silently keep the order of the file.
    """
    if not is_text(column) and not _may_be_packed_dates(column):
        return "date" if pa.types.is_temporal(column.type) else None
    text = Text.of(column.slice(0, _SAMPLE_CELLS))
    cells = text.values.filter(~text.are_gaps())
    if not len(cells):
        return None
    if (numbers := _as_numbers(cells)) is not None:
        is_date = _are_mostly_dates(_as_digits(numbers), [p for p in _SPELLINGS if "%Y" in p])
        is_epoch = is_first and _epoch_unit(numbers) and _mostly_in_order(numbers)
        is_stamp = is_first and _mostly_match(cells, r"^(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})$")
        return (
            "date" if (is_date and (is_first or len(cells) > 3)) or is_epoch or is_stamp else None
        )
    dates = _split_clock(cells)["date"]
    if _are_blank(dates):
        return "clock"
    is_date = _are_mostly_dates(_tidy(dates), set(_SPELLINGS) - {"%b"})
    return "date" if is_date or (is_first and _mostly_match(cells, _LIKE_A_DATE)) else None


def _may_be_packed_dates(column: pa.ChunkedArray) -> bool:
    """A quick look at one cell, since a table has thousands of numeric columns."""
    first = column[0].as_py() if len(column) else None
    return isinstance(first, int | float) and first >= 10**5 and first % 1 == 0


def _mostly_match(cells: pa.Array, pattern: str) -> bool:
    return bool(to_flags(pc.match_substring_regex(cells, pattern)).mean() > 0.5)


def _mostly_in_order(numbers: NDArray[np.number]) -> bool:
    return (
        bool(abs(np.mean(numbers[1:] > numbers[:-1]) - 0.5) >= 0.45) if len(numbers) > 1 else False
    )


def _read_distinct(
    cells: pa.Array, date_format: str | None, are_dates: bool
) -> tuple[NDArray[np.generic], str]:
    if (numbers := _as_numbers(cells)) is not None:
        if not are_dates:
            return numbers, "numbers"
        return _read_numbers(numbers, date_format)
    for kind in (pa.timestamp("us"), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return pc.utf8_upper(cells).cast(kind).to_numpy(zero_copy_only=False), "ISO"
        except pa.ArrowInvalid:
            continue
    parts = _split_clock(cells)
    clock = _read_clock(parts)
    if _are_blank(parts["date"]):
        return np.datetime64(0, "us") + clock, "time of day"
    return _read_dates(_tidy(parts["date"]), clock, date_format)


def _read_pattern(column: pa.ChunkedArray, pattern: str) -> Instants:
    cells = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    try:
        instants = pd.to_datetime(cells.to_pandas(), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise DateFault(0, f"cannot be read: dateFormat is wrong ({error}).") from None
    _refuse(instants.isna().to_numpy(), f"does not fit dateFormat {quote(pattern)}. Change one.")
    instants = instants.dt.tz_localize(None)
    return cast(Instants, (_in_one_span(instants) if "%y" in pattern else instants).to_numpy())


def _as_numbers(cells: pa.Array) -> NDArray[np.number] | None:
    if pc.all(pc.match_substring_regex(cells, r"^\d\d?\.(19|20)\d\d$")).as_py():
        return None  # Month and year.
    for kind in (pa.int64(), pa.float64()):
        try:
            whole = pc.replace_substring_regex(cells, r"\.0$", "")
            return cast(NDArray[np.number], whole.cast(kind).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            continue
    return None


def _read_numbers(
    numbers: NDArray[np.number], date_format: str | None
) -> tuple[NDArray[np.generic], str]:
    digits = _as_digits(numbers)
    if _are_mostly_dates(digits, _SPELLINGS):
        return _read_dates(digits, np.zeros(len(digits), "m8[us]"), date_format)
    if unit := _epoch_unit(numbers):
        return pd.to_datetime(pd.Index(numbers), unit=unit).to_numpy(), "epoch"
    return numbers, "numbers"


def _as_digits(numbers: NDArray[np.number]) -> pa.Array:
    """As six or eight digits, with the leading zeros that a spreadsheet drops."""
    digits = pa.array(numbers).cast(pa.string())
    if numbers.max() < 10**5:
        return digits
    return pc.utf8_lpad(digits, 6 if numbers.max() < 10**6 else 8, "0")


def _epoch_unit(numbers: NDArray[np.number]) -> _EpochUnit | None:
    size = max(abs(float(numbers.min())), abs(float(numbers.max())))
    low, high = _EPOCH_SECONDS
    return next((unit for unit, scale in _EPOCH_UNITS.items() if low <= size / scale < high), None)


def _are_mostly_dates(dates: pa.Array, patterns: Iterable[str]) -> bool:
    """Mostly, so that a bad cell is reported, and does not hide that the others are dates."""
    sample = dates[:_SAMPLE_CELLS]
    return any(np.isnat(_parse(sample, pattern)).mean() < 0.5 for pattern in patterns)


def _are_blank(cells: pa.Array) -> bool:
    return bool(pc.all(pc.equal(cells, "")).as_py())


def _split_clock(cells: pa.Array) -> dict[str, pa.Array]:
    cells = pc.replace_substring_regex(cells, r"^(\d{8})[ t](\d\d)(\d\d)(\d\d)$", r"\1 \2:\3:\4")
    parts = pc.extract_regex(cells, "(?s)" + _CLOCK)
    return {field.name: parts.field(field.name) for field in parts.type}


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


def _tidy(dates: pa.Array) -> pa.Array:
    encoded = dates.dictionary_encode()
    distinct = encoded.dictionary
    for pattern, replacement in _TIDYING:
        distinct = pc.replace_substring_regex(distinct, pattern, replacement)
    return distinct.take(encoded.indices)


def _read_dates(
    dates: pa.Array, clock: NDArray[np.timedelta64], date_format: str | None
) -> tuple[Instants, str]:
    """Read the whole column one way: the only way that fits, or any if all give the same order."""
    readings = {
        pattern: _parse(dates, pattern) + clock
        for pattern, spelling in _SPELLINGS.items()
        if not date_format
        or fold(spelling) not in DATE_ORDERS
        or fold(spelling) == fold(date_format)
    }
    fitting = {pattern: days for pattern, days in readings.items() if not np.isnat(days).any()}
    if not fitting:
        nearest = min(readings.values(), key=lambda days: np.isnat(days).sum())
        _refuse(
            np.isnat(nearest),
            "is not a date written like the others. Mend the cell, or set dateFormat or "
            "timeColumn (empty for none).",
        )
    (pattern, instants), *others = fitting.items()
    ranks = instants.argsort(kind="stable")
    for other_pattern, other in others:
        # Nearly any day can be a two-digit year, so that reading needs the file's order behind it.
        is_credible = not other_pattern.startswith("%y") or _in_order(other)
        if is_credible and pattern != "%Y%m%d" and (other.argsort(kind="stable") != ranks).any():
            first, second = (_SPELLINGS[p].replace(" f", "F") for p in (pattern, other_pattern))
            raise DateFault(
                int(np.argmax(other != instants)),
                f"can be read {_SPELLINGS[pattern]} or {_SPELLINGS[other_pattern]}, and the two "
                f"order the rows differently. Set dateFormat={first} or dateFormat={second}.",
            )
    return instants, _SPELLINGS[pattern]


def _parse(dates: pa.Array, pattern: str) -> Instants:
    """NaT where the pattern does not fit."""
    shape = re.sub("%.", lambda code: _field_shape(code[0], "-" in pattern), pattern)
    shaped = to_flags(pc.match_substring_regex(dates, f"^{shape}$"))
    days = np.full(len(dates), np.datetime64("NaT", "us"))
    if shaped.any():
        parsed = pd.to_datetime(dates.filter(shaped).to_pandas(), format=pattern, errors="coerce")
        days[shaped] = (_in_one_span(parsed) if "%y" in pattern else parsed).to_numpy("M8[us]")
    return days


def _field_shape(code: str, is_separated: bool) -> str:
    shapes = {"%Y": r"(?:1[6-9]|2[01])\d\d", "%y": r"\d\d", "%b": "[a-z]{3}"}
    return shapes.get(code, r"\d\d?" if is_separated else r"\d\d")


def _in_one_span(days: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    """Two-digit years start at 1969. Move those after a long gap back, so that 1955 comes first."""
    years = np.unique(days.dt.year.dropna())
    gaps = np.diff(years, append=years[:1] + 100)
    if not len(years) or gaps[-1] == gaps.max():
        return days
    return days.where(days.dt.year <= years[gaps.argmax()], days - pd.DateOffset(years=100))


def _in_order(keys: NDArray[np.generic]) -> bool:
    index = pd.Index(keys)
    return bool(index.is_monotonic_increasing or index.is_monotonic_decreasing)


def _refuse(is_bad: Flags, complaint: str) -> None:
    if is_bad.any():
        raise DateFault(int(np.argmax(is_bad)), complaint)
