"""A program that turns a workbook on standard input into one line of JSON and a sheet as CSV.

calamine holds a sheet as a full rectangle and aborts if memory runs out, so a file of 2 kB with
one far cell could end the caller. Here it runs apart, with only the memory and the time that the
file's size explains. It imports nothing of MIFS, in order to start quickly.
"""

import csv
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import python_calamine as calamine

_LEAST_MEMORY, _MEMORY_PER_BYTE = 384 << 20, 40
_LEAST_SECONDS, _BYTES_PER_SECOND = 3, 2 << 20
_FEWEST_ROWS_OF_FIGURES = 4
_ROWS_JUDGED = 200


def main(wanted: str | None, max_bytes: int) -> None:
    """The JSON has the `sheet` and its shape, or else what stands in the way."""
    _confine(_LEAST_MEMORY, seconds=None)
    size = _unpacked_size(max_bytes)
    if size > max_bytes:
        return _tell(bytes=size)
    memory = _LEAST_MEMORY + min(_MEMORY_PER_BYTE * size, 4 * max_bytes)
    _confine(memory, _LEAST_SECONDS + size // _BYTES_PER_SECOND)

    book = calamine.CalamineWorkbook.from_filelike(sys.stdin.buffer)
    kept = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in kept]
    if wanted is None:
        shown = [sheet.name for sheet in kept if sheet.visible == calamine.SheetVisibleEnum.Visible]
        found = shown if len(shown) == 1 else [n for n in shown if _has_table(_load(book, n))]
    else:
        found = [name for name in names if name.casefold() == wanted.casefold()]
    if len(found) != 1:
        return _tell(sheets=found or names, tables=len(found))

    sheet = _load(book, found[0])
    _confine(memory, seconds=None)
    _tell(sheet=sheet.name, rows=max(sheet.height - 1, 0), columns=sheet.width)
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as output:
        csv.writer(output, lineterminator="\n").writerows(_rows(sheet))
    return None


def _confine(memory: int, seconds: int | None) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_DATA: memory, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, amount in limits.items():
        _, hard = resource.getrlimit(kind)
        with suppress(ValueError):  # The caller's own limit is lower.
            resource.setrlimit(kind, (hard if amount is None else amount, hard))


def _unpacked_size(most: int) -> int:
    file = sys.stdin.buffer
    is_zip = file.read(2) == b"PK"
    size = file.seek(0, io.SEEK_END)
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist() if size <= most else []:
                _check_size(archive, member)
    file.seek(0)
    return size


def _check_size(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """calamine would read on past the size that is claimed."""
    claimed = member.file_size
    member.file_size += 1
    with archive.open(member) as content:
        if sum(map(len, iter(lambda: content.read(1 << 20), b""))) > claimed:
            raise zipfile.BadZipFile(f"{member.filename} is larger than it claims")


def _tell(**facts: object) -> None:
    print(json.dumps(facts), flush=True)


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _has_table(sheet: calamine.CalamineSheet) -> bool:
    """Whether several rows hold two or more cells, not all of them words."""
    rows = ([cell for cell in row if cell != ""] for row in sheet.to_python(nrows=_ROWS_JUDGED))
    with_figures = (len(row) > 1 and not all(map(_is_word, row)) for row in rows)
    return sum(with_figures) >= _FEWEST_ROWS_OF_FIGURES


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
    """One for each row of the sheet from its first, so that lines and rows have the same number."""
    if not sheet.start:
        return
    merged = _merged_down(sheet, first_column=sheet.start[1])
    carried: dict[int, tuple[str, int]] = {}
    for at, row in enumerate(sheet.iter_rows()):
        cells = list(map(_text, row))
        carried = {place: kept for place, kept in carried.items() if kept[1] >= at}
        for place, (cell, _) in carried.items():
            cells[place] = cell
        carried |= {place: (cells[place], bottom) for place, bottom in merged.get(at, [])}
        yield cells if any(cells) else []


def _merged_down(
    sheet: calamine.CalamineSheet, first_column: int
) -> dict[int, list[tuple[int, int]]]:
    """By top row, the place and last row of each. pandas writes a symbol once, in such a cell."""
    merged: dict[int, list[tuple[int, int]]] = {}
    with suppress(calamine.MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
            if left == right and 0 <= left - first_column < sheet.width:
                merged.setdefault(top, []).append((left - first_column, bottom))
    return merged


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is in doubt.
    return " ".join(cell.splitlines()) if isinstance(cell, str) else str(cell)


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    except MemoryError:
        sys.exit(1)
    except BaseException as error:  # A panic in Rust is no Exception.
        _tell(fault=str(error))
        sys.exit(1)
