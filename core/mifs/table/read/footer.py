"""Notes and totals below a table whose rows start with a date."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mifs.table.read.pattern import is_label, kind_of
from mifs.table.read.records import Record, read_records

_MOST_LINES = 200
_TAIL_BYTES = 1 << 16
_SUMMARY = re.compile(
    r"\W*((grand |sub)?totals?|sum(me)?|mean|average|avg|median|min(imum)?|max(imum)?|count"
    r"|st(d|dev)?|standard|high(est)?|low(est)?|sharpe|notes?|source)\b",
    re.IGNORECASE,
)


class Footer(NamedTuple):
    """The end of a file, which is not parsed."""

    size: int = 0
    line_ends: int = 0
    filled_lines: int = 0


def find_footer(path: Path, encoding: str, separator: str) -> Footer:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = file.read().splitlines(keepends=True)[1:][-_MOST_LINES:]  # The first may be cut.
    lines = [line.decode(encoding, errors="replace") for line in tail]
    footer = tail[footer_start(lines, separator) :]
    return Footer(
        size=sum(map(len, footer)),
        line_ends=sum(line.endswith((b"\n", b"\r")) for line in footer),
        filled_lines=sum(bool(line.strip(b' "\r\n' + separator.encode())) for line in footer),
    )


def footer_start(lines: Sequence[str], separator: str) -> int:
    """The place of the first line below the last row, or their number if there is no footer.

    A row with a mistyped date is no footer: that starts with prose, with a word such as Total, or
    after an empty line.
    """
    start, below = len(lines), None
    for at in range(len(lines) - 1, max(len(lines) - _MOST_LINES, 0) - 1, -1):
        if lines[at].count('"') % 2:  # It is part of a cell of several lines.
            break
        record = next(read_records([lines[at]], separator), None)
        if not record or not record.filled:
            start = at if below else start
            continue
        if kind_of(record.cells[0], 0) == "date" or not _may_be_in_footer(record):
            return start
        below = record
        if _opens_footer(record):
            start = at
    return len(lines)


def _may_be_in_footer(record: Record) -> bool:
    first = record.cells[0]
    return not first.strip() or is_label(first) or _is_prose(record)


def _opens_footer(record: Record) -> bool:
    return bool(_SUMMARY.match(record.filled[0])) or _is_prose(record)


def _is_prose(record: Record) -> bool:
    return record.is_note or not record.has_values
