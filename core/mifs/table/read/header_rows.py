"""Which of a text table's first records are its header, and where its rows begin."""

import re
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from mifs.base.errors import InputError
from mifs.table.cells.number_spellings import is_value
from mifs.table.read.pattern import RowPattern, is_label, kind_of
from mifs.table.read.records import Record

TIME_NAME = re.compile(
    r"date|time|datum|fecha|period|month|year|week|quarter|day\b|tag\b|zeit|jour|дата|日|时间"
    r"|^\W*(dt|ts|data|t)\W*$",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"\d[.,]\d|^\W*[.,]\d")
_MOST_LEVELS = 8
_MOST_RECORDS_ABOVE = 60
_MOST_ROWS_OF_FIGURES = 2


class HeaderRows(NamedTuple):
    """A header, and the rows below it."""

    main: Record | None
    """The row of names, or None if the table has no header."""
    levels: list[Record]
    """It and the rows beside it, such as tickers, units or codes, from the top."""
    index_row: Record | None
    """The row in which pandas names the index, and nothing else."""
    body: list[Record]
    is_given: bool = False


def find_header(records: list[Record], pattern: RowPattern) -> HeaderRows:
    """What stands above the header is a title, or figures that sum the table up."""
    at = _below_figures(records, _fullest_in_words(records, pattern.width), pattern)
    if _is_data(records[at], pattern):
        while at and pattern.fits(records[at - 1]):
            at -= 1
        if not at or not _has_numbers_for_names(records[at - 1], pattern):
            return HeaderRows(None, [], None, records[at:])
        at -= 1
    top = at
    while top and at - top < _MOST_LEVELS and _is_level(records[top - 1], records[top], pattern):
        top -= 1
    end, index = _end_of_header(records, top, at, pattern)
    levels = [record for record in records[top:end] if record is not index]
    return HeaderRows(records[at], levels, index, records[end:])


def header_on(lines: range, records: list[Record], pattern: RowPattern) -> HeaderRows:
    """The header that the user named. An empty range means that there is none."""
    if not lines:
        at = next(at for at, record in enumerate(records) if len(record.cells) == pattern.width)
        return HeaderRows(None, [], None, records[at:])
    levels = [record for record in records if record.line in lines]
    if not levels or levels[-1] is records[-1]:
        raise InputError(
            f"`header` names line {lines[-1]}, which is empty or has no rows below it. Lines count "
            "from 1."
        )
    end, index = _end_of_header(records, 0, len(levels) - 1, pattern)
    if len(levels) > 1 and _names_only_the_index(levels[-1], pattern):
        index = levels.pop()
    return HeaderRows(levels[0], levels, index, records[end:], is_given=True)


def _fullest_in_words(records: list[Record], width: int) -> int:
    filled = [len(record.filled) for record in records]
    usual = median_low(filled)
    first_data = next(
        (i for i, record in enumerate(records) if filled[i] >= usual and record.has_values),
        len(records),
    )
    in_words = [
        i
        for i, record in enumerate(records[:first_data])
        if filled[i] > usual / 2 and not record.is_mostly_values
    ]

    def fitness(at: int) -> tuple[bool, bool, int]:
        return not _is_comment(records[at]), len(records[at].cells) == width, filled[at]

    # With none in words, the names are numbers or dates, or there are none.
    return min(max(in_words, key=fitness, default=first_data), len(records) - 2)


def _below_figures(records: list[Record], at: int, pattern: RowPattern) -> int:
    """A better header further down, if no rows of the table lie above that."""
    rows_allowed = _MOST_ROWS_OF_FIGURES if pattern.dates is None else 0
    rows = 0
    for later in range(at + 1, min(len(records) - 2, _MOST_RECORDS_ABOVE)):
        above, record = records[later - 1], records[later]
        rows += pattern.fits(above)
        if rows > rows_allowed:
            break
        if not pattern.could_name(record) or record.cells == records[at].cells:
            continue
        is_set_apart = above.has_values and record.line > above.last_line + 1
        is_better = not _names_the_time(records[at], pattern) and (
            _names_the_time(record, pattern) or not pattern.could_name(records[at])
        )
        if is_set_apart or (is_better and not rows):
            at, rows = later, 0
    return at


def _names_the_time(record: Record, pattern: RowPattern) -> bool:
    if pattern.dates is None or len(record.cells) < max(pattern.width - 1, pattern.dates + 1):
        return False
    has_dates = "date" in (kind_of(cell, 1) for cell in record.cells[:4])  # "Start date,2021-01-04"
    return bool(TIME_NAME.search(record.cells[pattern.dates])) and not has_dates


def _is_data(record: Record, pattern: RowPattern) -> bool:
    """Whether the likeliest header is itself a row. Names may be numbers: 0, 1, 2 or 5, 10, 30."""
    if not pattern.fits(record):
        return False
    if pattern.dates is not None:
        return True
    cells = [record.cells[place].strip() for place in pattern.values]
    if _count_upward([cell for cell in cells if cell], pattern):
        return False
    words_recur = all(pattern.recurs(record, place) for place in pattern.words)
    return words_recur or sum(bool(_FRACTION.search(cell)) for cell in cells) > 1


def _has_numbers_for_names(record: Record, pattern: RowPattern) -> bool:
    """Whether a record above the first row names every column but the index."""
    return len(record.cells) == pattern.width and all(map(str.strip, record.cells[1:]))


def _count_upward(cells: list[str], pattern: RowPattern) -> bool:
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {after - before for before, after in pairwise(map(int, cells))}
    has_fractions = any(_FRACTION.search(cell) for row in pattern.rows for cell in row.cells)
    return steps <= {1} or (min(steps) > 0 and has_fractions)


def _is_level(record: Record, below: Record, pattern: RowPattern) -> bool:
    """Whether a record right above the header says something of its columns."""
    return (
        record.last_line + 1 == below.line
        and len(record.cells) == len(below.cells)
        and any(map(str.strip, record.cells[1:]))
        and not (_is_comment(record) or record.is_mostly_values)
        and pattern.words_over_values(record) > 0
        and not any(kind_of(cell, 1) == "date" for cell in record.cells[:4])
    )


def _end_of_header(
    records: list[Record], top: int, at: int, pattern: RowPattern
) -> tuple[int, Record | None]:
    """Where the rows begin, and the row that names the index."""
    below = range(at + 1, min(at + _MOST_LEVELS, len(records) - 1))
    for place in below:
        if pattern.fits(records[place]) or is_value(records[place].cells[0].strip() or "x"):
            break
        # Below a single row of names, it may be a row that has nothing but its symbol.
        is_unlike_a_row = place - top > 1 or pattern.dates is not None or 0 in pattern.values
        if is_unlike_a_row and _names_only_the_index(records[place], pattern):
            return place + 1, records[place]
    ends = (place for place in below if not _describes_columns(records[place], pattern))
    return next(ends, max(below.stop, at + 1)), None


def _names_only_the_index(record: Record, pattern: RowPattern) -> bool:
    count = len(record.filled)
    is_in_front = record.filled == record.cells[:count] and (pattern.dates or 0) < count
    numbers = [place for place, kind in pattern.values.items() if place and kind == "number"]
    is_short = count < pattern.width and count <= min(numbers, default=1)
    return is_in_front and is_short and not record.has_values


def _describes_columns(record: Record, pattern: RowPattern) -> bool:
    """Whether a record right below the header holds units, tickers or codes."""
    if len(record.cells) != pattern.width:
        return False
    if pattern.dates is not None and is_label(record.cells[pattern.dates]):
        return True
    if 0 in pattern.values and record.cells[0].rstrip().endswith(":"):
        return True
    # Without dates, it may be a row whose numbers are mistyped.
    is_like_a_row = pattern.dates is None and (
        any(pattern.recurs(record, place) for place in pattern.words)
        or any(re.search(r"(?<![A-Za-z])\d", record.cells[place]) for place in pattern.values)
    )
    return pattern.could_name(record) and not record.is_mostly_values and not is_like_a_row


def _is_comment(record: Record) -> bool:
    return record.cells[0].startswith("# ")
