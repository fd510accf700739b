"""How people and programs write dates and times. Each function takes distinct cells."""

import re
from collections.abc import Iterable
from typing import Literal, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mifs.table.cells.columns import to_flags
from mifs.table.cells.time_zones import ZONE_NAME

Instants = NDArray[np.datetime64]
SAMPLE_CELLS = 1000
MONTH_NAME = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Patterns for a date whose parts are joined by dashes and whose month name has three letters.
SPELLINGS = {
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
MONTH_AND_YEAR = r"^\d\d?\.(19|20)\d\d$"
_CLOCK = (
    r"^(?P<date>.*?)(?:(?:^|[ t_,;@|]+|:)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d{1,9}))?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?"
    rf" ?[\[(]?(?P<zone>{ZONE_NAME})?[\])]?)?$"
)
# Brokers' ways to join a date and a time, and what they become.
_JOINS = (
    (r"^(\d{8})[ t_;:,-]+(\d\d)(\d\d)(\d\d)\.?(\d{3,9})\b", r"\1 \2:\3:\4.\5"),
    (r"^(\d{8}|\d{4}-\d\d-\d\d)[ t_;:,-]+(\d\d)(\d\d)(\d\d)($|[ z+-])", r"\1 \2:\3:\4\5"),
    (r"^(\d{8})[ t_;:,-]+(\d\d)(\d\d)$", r"\1 \2:\3"),
    (r"^([^:]*\d)(?: at | - |[-d/])(\d\d?:\d\d)", r"\1 \2"),
    (r"^(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?),? (\d+[-/.]\w+[-/.]\d+)$", r"\2 \1"),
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
_EpochUnit = Literal["s", "ms", "us", "ns"]
EPOCH_UNITS: dict[_EpochUnit, int] = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EPOCH_SECONDS = (10**8, 5 * 10**9)  # From 1973 to 2128.


def as_numbers(cells: pa.Array) -> NDArray[np.number] | None:
    """Integers if all are whole, so that no digit is lost. None unless all are numbers."""
    if not re.fullmatch(r"[-+]?[0-9.]+(e[-+]?[0-9]+)?", cells[0].as_py()):
        return None  # A cast that fails takes long to say so.
    if pc.all(pc.match_substring_regex(cells, MONTH_AND_YEAR)).as_py():
        return None
    for kind in (pa.int64(), pa.float64()):
        try:
            whole = pc.replace_substring_regex(cells, r"\.0$", "")
            return cast(NDArray[np.number], whole.cast(kind).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            continue
    return None


def as_digits(numbers: NDArray[np.number]) -> pa.Array:
    """As six or eight digits, with the leading zeros that a spreadsheet drops."""
    digits = pa.array(numbers).cast(pa.string())
    if numbers.max() < 10**5:
        return digits
    return pc.utf8_lpad(digits, 6 if numbers.max() < 10**6 else 8, "0")


def epoch_unit(numbers: NDArray[np.number]) -> _EpochUnit | None:
    """The unit in which the numbers would be plausible times since 1970."""
    size = max(abs(float(numbers.min())), abs(float(numbers.max())))
    low, high = _EPOCH_SECONDS
    return next((unit for unit, scale in EPOCH_UNITS.items() if low <= size / scale < high), None)


def read_epochs(numbers: NDArray[np.number]) -> Instants | None:
    """Times since 1970. A feed may change its unit partway, which each number's size shows."""
    low, high = _EPOCH_SECONDS
    units = {
        unit: (low <= numbers / scale) & (numbers / scale < high)
        for unit, scale in EPOCH_UNITS.items()
    }
    if not np.any(list(units.values()), axis=0).all():
        unit = epoch_unit(numbers)
        return pd.to_datetime(pd.Index(numbers), unit=unit).to_numpy() if unit else None
    instants = np.empty(len(numbers), "M8[ns]")
    for unit, rows in units.items():
        if rows.any():
            instants[rows] = pd.to_datetime(pd.Index(numbers[rows]), unit=unit).to_numpy()
    return instants


def split_clock(cells: pa.Array) -> dict[str, pa.Array]:
    """The date, and the parts of the time of day and of its offset, each as text."""
    for pattern, replacement in _JOINS:
        if pc.any(pc.match_substring_regex(cells[:SAMPLE_CELLS], pattern)).as_py():
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    parts = pc.extract_regex(cells, "(?s)" + _CLOCK)
    return {field.name: parts.field(field.name) for field in parts.type}


def are_blank(cells: pa.Array) -> bool:
    return bool(pc.all(pc.equal(cells, "")).as_py())


def tidy(dates: pa.Array) -> pa.Array:
    """As SPELLINGS has them: with dashes, short month names and no weekday."""
    encoded = dates.dictionary_encode()
    distinct = encoded.dictionary
    for pattern, replacement in _TIDYING:
        distinct = pc.replace_substring_regex(distinct, pattern, replacement)
    return distinct.take(encoded.indices)


def are_mostly_dates(dates: pa.Array, patterns: Iterable[str]) -> bool:
    """Mostly, so that a bad cell is reported, and does not hide that the others are dates."""
    sample = dates[:SAMPLE_CELLS]
    return any(np.isnat(parse_dates(sample, pattern)).mean() < 0.5 for pattern in patterns)


def parse_dates(dates: pa.Array, pattern: str) -> Instants:
    """NaT where the pattern does not fit."""
    shape = re.sub("%.", lambda code: _field_shape(code[0], "-" in pattern), pattern)
    shaped = to_flags(pc.match_substring_regex(dates, f"^{shape}$"))
    days = np.full(len(dates), np.datetime64("NaT", "us"))
    if shaped.any():
        parsed = pd.to_datetime(dates.filter(shaped).to_pandas(), format=pattern, errors="coerce")
        days[shaped] = (in_one_span(parsed) if "%y" in pattern else parsed).to_numpy("M8[us]")
    return days


def _field_shape(code: str, is_separated: bool) -> str:
    shapes = {"%Y": r"(?:1[6-9]|2[01])\d\d", "%y": r"\d\d", "%b": "[a-z]{3}"}
    return shapes.get(code, r"\d\d?" if is_separated else r"\d\d")


def in_one_span(days: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    """Two-digit years start at 1969. Move those after a long gap back, so that 1955 comes first."""
    years = np.unique(days.dt.year.dropna())
    gaps = np.diff(years, append=years[:1] + 100)
    if not len(years) or gaps[-1] == gaps.max():
        return days
    return days.where(days.dt.year <= years[gaps.argmax()], days - pd.DateOffset(years=100))
