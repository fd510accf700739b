"""The names of a text table's columns, from its header's rows."""

import re
from itertools import accumulate, chain, pairwise
from statistics import mode

from mifs.base.spreadsheet_guard import GUARD
from mifs.table.read.header_rows import TIME_NAME, HeaderRows
from mifs.table.read.names import join_levels, name_columns
from mifs.table.read.pattern import RowPattern
from mifs.table.read.records import Record

_GUARD = re.compile(GUARD)
_SPLIT_AT_THOUSANDS = re.compile(r",-?\d{1,3},\d{3}(?!\d)")


def name_by_header(header: HeaderRows, pattern: RowPattern) -> tuple[list[str], dict[str, str]]:
    """The names, and the column meant by each name in the main row that gave way to another."""
    if header.main is None:
        return name_columns([[f"column_{place + 1}" for place in range(pattern.width)]]), {}
    main = _cells(header.main)
    plain = name_columns([_fit_to_rows(main, header.body, pattern)])
    levels = [_cells(level) for level in header.levels if len(level.cells) == len(main)]
    if len(plain) != len(main) or (len(levels) == 1 and not header.index_row):
        return plain, {}

    if header.index_row:
        keys = _cells(header.index_row)[: len(header.index_row.filled)]
    else:
        count = 0 if pattern.dates is None else min(pattern.dates + 1, len(main))
        keys = [main[at] or next((row[at] for row in levels if row[at]), "") for at in range(count)]
    rows = [row[len(keys) :] for row in levels]
    rows = [*map(_spread, rows[:-1]), rows[-1]]
    if not header.index_row and not header.is_given:
        rows = _needed_rows(rows, levels.index(main), main[len(keys) :])
    names = name_columns([keys + join_levels(rows)])
    if header.index_row:
        return names, {}
    taken = set(names)
    return names, {old: new for old, new in zip(plain, names, strict=True) if old not in taken}


def _cells(record: Record) -> list[str]:
    return [_GUARD.sub(r"\1", cell) for cell in record.cells]


def _spread(row: list[str]) -> list[str]:
    """A name above several columns is written once, as in a spreadsheet's merged cells."""
    return list(accumulate(map(str.strip, row), lambda left, cell: cell or left, initial=""))[1:]


def _needed_rows(rows: list[list[str]], at: int, main: list[str]) -> list[list[str]]:
    """The main row, and those nearest to it that tell more columns apart."""
    filled = [cell for cell in main if cell.strip()]
    if len(set(filled)) == len(filled) and 2 * len(filled) > len(main):
        return [main]
    taken, distinct = [at], len(set(rows[at]))
    for other in sorted(range(len(rows)), key=lambda other: abs(other - at)):
        more = len(set(zip(*(rows[place] for place in [*taken, other]), strict=True)))
        if more > distinct:
            taken, distinct = sorted([*taken, other]), more
    return [rows[place] for place in taken]


def _fit_to_rows(names: list[str], body: list[Record], pattern: RowPattern) -> list[str]:
    """The header, the rows or both may end with a separator, and the index may have no cell."""
    width = mode(len(record.cells) for record in body)
    surplus = chain(names[width:], *(record.cells[len(names) :] for record in body))
    if not any(map(str.strip, surplus)):
        return (names + [""] * width)[:width]
    if width == len(names) + 1 and _starts_with_an_index(names, body, pattern):
        return ["", *names]
    return names


def _starts_with_an_index(names: list[str], body: list[Record], pattern: RowPattern) -> bool:
    """R gives row names no cell in the header. But a stray comma also makes rows too long."""
    firsts = [record.cells[0].strip() for record in body]
    if firsts[:3] == ["1", "2", "3"]:
        return True
    if not names[0].strip() or any(len(row.cells) == len(names) for row in body):
        return False
    rows = [",".join(row.cells) for row in pattern.rows]
    has_fractions = any("." in cell or "," in cell for row in body for cell in row.cells[1:])
    if not has_fractions or all(map(_SPLIT_AT_THOUSANDS.search, rows)):
        return False
    if pattern.dates == 0:
        return not TIME_NAME.search(names[0])
    is_short = all(cell.isdecimal() and len(cell) < 10 for cell in firsts)
    return is_short and all(b - a == 1 for a, b in pairwise(map(int, firsts)))
