"""The symbols that the names of a folder's files stand for."""

import re
from pathlib import Path

from mifs.table.cells.date_spellings import MONTH_NAME

_RANDOM_ID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}"
_DATE = r"(19|20)\d\d(\d\d){0,2}"
# The dates and counters beside a symbol, as in AAPL_2020 and AAPL/part-0.
_OF_A_PART = re.compile(rf"{_RANDOM_ID}|(^{_DATE}(?![\w.])|^{_DATE}(?=_)|[-_/ ]\d+(?![^\W_]))")
_PART_WORD = re.compile(
    rf"(({MONTH_NAME})[a-z]*|train(ing)?|test|val(id(ation)?)?|holdout|[\W\d_])*"
)
_EXCHANGE_CODE = re.compile(r"(\d{4,6})(\.[a-z]{1,2})?")
_DATE_OR_OFFSET = re.compile(rf"{_DATE}|\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])|\d+00")


def symbols_of_files(paths: list[Path]) -> list[str] | None:
    """For paths within a folder. None if they are parts of one table, such as years."""
    names = [
        "/".join([*(part for part in path.parent.parts if "=" not in part), path.stem])
        for path in paths
    ]
    if _are_exchange_codes(names):
        return names
    symbols = [_OF_A_PART.sub("", name).strip("-_/. ") for name in names]
    words = {re.sub(r"[\W\d_]+", " ", symbol).strip().lower() for symbol in symbols}
    shared = set.intersection(*(set(word.split()) for word in words))
    own = {part for word in words for part in word.split()} - shared
    return symbols if all(symbols) and not all(map(_PART_WORD.fullmatch, own)) else None


def _are_exchange_codes(names: list[str]) -> bool:
    """Such as 7203 and 600519.SH, which neither count the files nor date them."""
    codes = [match[1] for name in names if (match := _EXCHANGE_CODE.fullmatch(name.lower()))]
    if len(codes) < len(names) or all(map(_DATE_OR_OFFSET.fullmatch, codes)):
        return False
    numbers = list(map(int, codes))
    return max(numbers) - min(numbers) > 2 * len(numbers)
