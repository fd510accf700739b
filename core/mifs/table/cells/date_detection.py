"""Whether a column that is not named as the time holds dates."""

import re
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mifs.table.cells.columns import Text, is_text, to_flags
from mifs.table.cells.date_spellings import (
    MONTH_AND_YEAR,
    MONTH_NAME,
    SAMPLE_CELLS,
    SPELLINGS,
    are_blank,
    are_mostly_dates,
    as_digits,
    as_numbers,
    parse_dates,
    read_epochs,
    split_clock,
    tidy,
)
from mifs.table.cells.number_spellings import NUMBER, marks_that_fit

_LIKE_A_DATE = (
    r"^(19|20)\d\d([-/._ ]?[a-z]{0,2}\d|[-/._ ][^0-9])|^\d{1,2}\W.*(19|20)\d\d|^[1-4]q\d\d"
)
_LIKE_ANY_DATE = (
    r"(^|\D)(19|20)\d\d(\D{1,12}\d|\W{1,2}\pL)|(\d\D{1,16}|\pL\W{1,2})(19|20)\d\d($|\D)"
    r"|^\d\d?\W{0,2}\pL{3,9}\W{0,2}\d\d($|\D)|^\d{1,4}([-/]\d\d?[-/]|\.\d\d?\.)\d\d?($|\D)"
    r"|^(\d\d[qwh]\d\d?|[qh][1-4]\W\d\d)$|\d年\d|^/date\(\d"
    rf"|^(\pL+\W+)?\d\d?(st|nd|rd|th)?\W{{0,2}}({MONTH_NAME})\pL*($|\W)"
)
_SHORT_NUMBER = re.compile(r" *(\d{3,6}(\.0+)?|\d{5}\.\d+) *")
_SERIALS = (20_000, 60_000)  # A spreadsheet's days, from 1954 to 2064.
_RECENT_SECONDS = (946_684_800, 2_208_988_800)  # From 2000 to 2040.


def kind_of_time(column: pa.ChunkedArray, is_first: bool) -> Literal["date", "clock"] | None:
    """Whether a column holds dates or times of day, judged by its first cells and not its name.

    In a table's first column it takes less: dates that cannot be read must be refused there, or
    the rows would silently keep the order of the file.
    """
    if not is_text(column) and not _may_be_packed_dates(column):
        return "date" if pa.types.is_temporal(column.type) else None
    text = Text.of(column.slice(0, SAMPLE_CELLS))
    cells = text.values.filter(~text.are_gaps())
    if not len(cells):
        return None
    if (numbers := as_numbers(cells)) is not None:
        is_date = are_mostly_dates(as_digits(numbers), [p for p in SPELLINGS if "%Y" in p])
        is_epoch = is_first and _are_epochs(numbers)
        is_stamp = is_first and _mostly_match(cells, r"^(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})$")
        return (
            "date" if (is_date and (is_first or len(cells) > 3)) or is_epoch or is_stamp else None
        )
    dates = split_clock(cells)["date"]
    if are_blank(dates):
        return "clock"
    is_date = are_mostly_dates(tidy(dates), set(SPELLINGS) - {"%b"})
    return "date" if is_date or (is_first and _mostly_match(cells, _LIKE_A_DATE)) else None


def may_be_unknown_dates(column: pa.ChunkedArray) -> bool:
    """Whether a column of text has many values with the parts of a date, in whatever language."""
    if not is_text(column):
        return False
    first = Text.of(column.slice(0, SAMPLE_CELLS))
    cells = first.values.filter(~first.are_gaps())
    if not len(cells) or (_mostly_match(cells, NUMBER) and marks_that_fit(cells[0].as_py())):
        return False
    return _mostly_match(cells, _LIKE_ANY_DATE) and len(column.unique()) > 3


def may_be_falling_dates(column: pa.ChunkedArray) -> bool:
    """Whether a column of plain numbers runs backwards like dates: as yymmdd, or as serials."""
    if not len(column) or not _SHORT_NUMBER.fullmatch(str(column[0].as_py())):
        return False
    text = Text.of(column.slice(0, SAMPLE_CELLS))
    distinct = pd.unique(text.codes)  # In the order of the file.
    cells = text.values.take(distinct[~text.are_gaps()[distinct]])
    if len(cells) < 4 or (numbers := as_numbers(cells)) is None:
        return False
    steps = np.diff(numbers)
    if np.mean(steps < 0) < 0.9:
        return False
    low, high = _SERIALS
    if low <= numbers.min() and numbers.max() < high and np.median(steps) >= -366:
        return bool(numbers.dtype.kind == "i" or np.median(steps) >= -1)
    return not np.isnat(parse_dates(as_digits(numbers), "%y%m%d")).any()


def _may_be_packed_dates(column: pa.ChunkedArray) -> bool:
    """A quick look at one cell, since a table has thousands of numeric columns."""
    first = column[0].as_py() if len(column) else None
    return isinstance(first, int | float) and first >= 10**5 and first % 1 == 0


def _are_epochs(numbers: NDArray[np.number]) -> bool:
    """A running total rises too. Times are also recent, or else whole minutes apart."""
    instants = read_epochs(numbers)
    if instants is None:
        return False
    seconds = instants.astype("M8[ms]").astype(np.int64) / 1000
    if not _mostly_in_order(seconds):
        return False
    seconds = seconds.round()
    low, high = _RECENT_SECONDS
    is_recent = low <= seconds.min() and seconds.max() < high
    steps = np.diff(seconds)
    return bool(is_recent or np.mean((steps != 0) & (steps % 60 == 0)) > 0.9)


def are_months_or_prices(column: pa.ChunkedArray) -> bool:
    """Whether a column of text starts like 1.2020, which is a month and an exchange rate."""
    cells = column.slice(0, SAMPLE_CELLS).cast(pa.large_string())
    return bool(pc.any(pc.match_substring_regex(cells, MONTH_AND_YEAR)).as_py())


def _mostly_match(cells: pa.Array, pattern: str) -> bool:
    return bool(to_flags(pc.match_substring_regex(cells, pattern)).mean() > 0.5)


def _mostly_in_order(numbers: NDArray[np.number]) -> bool:
    return (
        bool(abs(np.mean(numbers[1:] > numbers[:-1]) - 0.5) >= 0.45) if len(numbers) > 1 else False
    )
