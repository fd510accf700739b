"""The example file, saved again in the ways that people and programs save tables."""

import csv
import gzip
import io
import json
import random
from datetime import UTC, datetime
from decimal import Decimal

from tests.support.data import EXAMPLE

_HEADER, *_ROWS = csv.reader(EXAMPLE.read_text().splitlines())
_GAP_ROWS = range(40)

DATES = {
    "iso": "%Y-%m-%d",
    "iso with time": "%Y-%m-%d 16:00:00",
    "iso with offset": "%Y-%m-%dT09:30:00.000-05:00",
    "iso in utc": "%Y-%m-%dT00:00Z",
    "day first": "%d/%m/%Y",
    "month first": "%m/%d/%Y",
    "month first with clock": "%-m/%-d/%Y 4:00 PM",
    "two-digit year": "%d/%m/%y",
    "dots": "%d.%m.%Y",
    "year and dots": "%Y.%m.%d",
    "month name": "%b %d, %Y",
    "long": "%A, %-d %B %Y",
    "short name": "%d-%b-%y",
    "yyyymmdd": "%Y%m%d",
    "ddmmyyyy": "%d%m%Y",
    "epoch": 1,
    "epoch ms": 1000,
    "epoch ns": 10**9,
}
NUMBERS = {
    "plain": str,
    "thousands": lambda n: f"{n:,}",
    "spaces": lambda n: f"{n:,}".replace(",", "\N{NO-BREAK SPACE}"),
    "apostrophes": lambda n: f"{n:,}".replace(",", "'"),
    "percent": lambda n: f"{n.scaleb(2):f}%",
    "dollars": lambda n: f"{'-' if n < 0 else ''}${abs(n):,}",
    "euros": lambda n: f"{n} €",
    "scaled": lambda n: f"{n.scaleb(-3):f}K" if abs(n) > 1 else str(n),
    "brackets": lambda n: f"({-n:,})" if n < 0 else f"{n:,}",
    "scientific": lambda n: f"{n:E}",
    "padded": lambda n: f"  {n:+} ",
}
WAYS = {
    "separator": [",", ";", "\t", "|"],
    "encoding": ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
    "line_end": ["\n", "\r\n", "\r"],
    "title": [[], [["Strategy report"], [], ["Made on", "2025-01-05"], []], "padded", [["sep=;"]]],
    "footer": [[], [[], ["Source: our desk"]], "padded"],
    "empty_rows": [None, [], [" "], "padded"],
    "trailing": [None, "header", "rows", "both"],
    "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
    "row_numbers": [False, True],
    "names": [
        ("DateTime", "Symbol", "StrategyNAV"),
        (" DATE TIME ", "symbol", "strategy_nav"),
        ("<Date>", "Ticker", "NAV"),
        ("", "Symbol", "Strategy NAV"),
        ("Börsentag", "Symbol", "StrategyNAV"),
    ],
    "symbol": ["STRAT1", "NA", "7203"],
    "dates": list(DATES),
    "split_time": [False, True],
    "numbers": list(NUMBERS),
    "decimal": [".", ","],
    "missing": ["", "NaN", "null", "N/A", "#N/A", "#DIV/0!", ".", "-", " "],
    "order": ["oldest first", "newest first", "shuffled"],
    "wrapper": [None, "gzip", "string", "CsvContent"],
}
CLEAN = {way: options[0] for way, options in WAYS.items()}


def save(rows=None, columns=None, **changes):
    """The bytes of the example, with gaps at the start of its last column."""
    way = CLEAN | changes
    header = [*way["names"], *_HEADER[3:columns]]
    rows = [_row(way, number, *row[:columns]) for number, row in enumerate(_ROWS[:rows])]
    if way["order"] == "newest first":
        rows.reverse()
    if way["order"] == "shuffled":
        random.Random(0).shuffle(rows)
    if way["split_time"]:
        header, rows = [*header, "Time"], [[*row, "17:30"] for row in rows]
    if way["row_numbers"]:
        header, rows = ["", *header], [[number, *row] for number, row in enumerate(rows)]
    if way["trailing"] in ("header", "both"):
        header = [*header, ""]
    if way["trailing"] in ("rows", "both"):
        rows = [[*row, ""] for row in rows]

    def lines(option, text):
        return [[text] + [""] * (len(rows[0]) - 1)] if option == "padded" else option

    if way["empty_rows"] is not None:
        empty = (
            lines(way["empty_rows"], "")[0] if way["empty_rows"] == "padded" else way["empty_rows"]
        )
        rows = [*rows[:3], empty, *rows[3:700], empty, *rows[700:], empty]
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=way["separator"], lineterminator=way["line_end"], quoting=way["quoting"]
    )
    writer.writerows([*lines(way["title"], "Report"), header, *rows, *lines(way["footer"], "End")])
    return _wrap(text.getvalue(), way)


def _row(way, number, date, _symbol, *values):
    day, spelling = datetime.fromisoformat(date).replace(tzinfo=UTC), DATES[way["dates"]]
    date = day.strftime(spelling) if isinstance(spelling, str) else int(day.timestamp()) * spelling
    cells = [NUMBERS[way["numbers"]](Decimal(value)) for value in values]
    if way["decimal"] == ",":
        cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells]
    if number in _GAP_ROWS:
        cells[-1] = way["missing"]
    return [date, way["symbol"], *cells]


def _wrap(text, way):
    if way["wrapper"] in ("string", "CsvContent"):
        return json.dumps(text if way["wrapper"] == "string" else {"CsvContent": text}).encode()
    content = text.encode(way["encoding"])
    return gzip.compress(content, 1) if way["wrapper"] == "gzip" else content
