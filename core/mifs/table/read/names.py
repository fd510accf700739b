"""One distinct name for each column. They match those that pandas.read_csv gives."""

import re
from collections import Counter
from collections.abc import Sequence

from mifs.base.limits import enforce

_UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d+)?")
SYMBOL_NAMES = ("permno", "gvkey", "symbol", "ticker", "isin", "cusip")
# These may as well be features, so they count only where a date has several rows.
DOUBTFUL_SYMBOL_NAMES = ("sym", "tic", "ric", "instrument", "security", "asset", "strategy")


def name_columns(header_rows: Sequence[Sequence[str]]) -> list[str]:
    """Join the header rows that tell columns apart, name the nameless and number repeats."""
    written = [name or f"Unnamed: {at}" for at, name in enumerate(join_levels(header_rows))]
    enforce("max_columns", len(written))
    enforce("max_cell_length", max(map(len, written), default=0))
    taken = set(written)
    if len(taken) == len(written):
        return written
    seen: Counter[str] = Counter()
    names = []
    for name in written:
        numbered = name
        while seen[name] and numbered in taken:
            numbered = f"{name}.{seen[name]}"
            seen[name] += numbered in taken
        seen[name] += 1
        taken.add(numbered)
        names.append(numbered)
    return names


def join_levels(header_rows: Sequence[Sequence[str]]) -> list[str]:
    """A row that says the same of every column is left out."""
    telling = [row for row in header_rows if len(set(filter(None, row))) > 1] or header_rows[:1]
    return ["_".join(filter(None, map(str.strip, parts))) for parts in zip(*telling, strict=True)]


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))
