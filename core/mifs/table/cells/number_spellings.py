"""How people write numbers and gaps. The patterns suit both `re` and Arrow's RE2."""

import re
from collections.abc import Iterable

from mifs.table.notation import DecimalMark

MISSING_TEXT = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null")
"""In lower case. A dash or "none" may be a category, so these are fewer than for numbers."""

MISSING_NUMBER = (
    *MISSING_TEXT,
    *(".", "..", "...", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "\\n"),
    *("none", "nil", "missing", "n.a.", "-nan"),
)
PLAIN_GAPS = frozenset(
    [*MISSING_NUMBER, *map(str.upper, MISSING_NUMBER), "NaN", "None", "Null", " ", "#DIV/0!"]
)
"""The usual gaps exactly as they are written, for the fast ways that do not change case."""

SPREADSHEET_ERROR = r"^#[^0-9 ]"
"""#DIV/0!, #VALEUR!, #N/A Invalid Security and their like, which are gaps too."""

NUMBER_WORDS = {
    "true": 1.0,
    "false": 0.0,
    **dict.fromkeys(["$-", "$ -", "- €"], 0.0),  # A spreadsheet's accounting format.
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity")},
}

POWERS_OF_TEN = {
    "": 0,
    "x": 0,
    "%": -2,
    "bp": -4,
    "bps": -4,
    "k": 3,
    "m": 6,
    "b": 9,
    "bn": 9,
    "t": 12,
}

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_GAP = f"[{_SPACES}]*"
_MINUS = "\\-\N{MINUS SIGN}\N{EN DASH}"
_CURRENCY = r"(?:(?:us|ca|au|hk|nz|[acrs])?\$|[€£¥₹₩₽₿]|usd|eur|gbp|jpy|chf|cad|aud|cny|inr|kr)?"
THOUSANDS_MARKS = f"{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}"

NUMBER = (
    rf"^(?P<lead>[+{_MINUS}(]?{_GAP}{_CURRENCY}{_GAP}[{_MINUS}(]?{_GAP})"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{THOUSANDS_MARKS}]*[0-9])?[.,]?)"
    r"(?:e\+?(?P<exponent>-?[0-9]{1,4}))?"
    rf"{_GAP}(?P<scale>{'|'.join(POWERS_OF_TEN)})"
    rf"(?P<trail>{_GAP}{_CURRENCY}(?:\)%?|-)?{_GAP}{_CURRENCY})$"
)
"""A number in lower case, with its sign, currency and scale around the digits."""

NEGATIVE = f"[{_MINUS}(]"


def _digits(decimal: str, thousands: str) -> str:
    mark = f"[{thousands}{THOUSANDS_MARKS}]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:{mark}[0-9]{{2}})+{mark}[0-9]{{3}}"
    return rf"^(?:[0-9]*|{grouped}|{in_lakhs})(?:[{decimal}][0-9]*)?$"


DIGITS: dict[DecimalMark, str] = {"point": _digits(".", ","), "comma": _digits(",", ".")}
"""The digits of a number under each decimal mark. 1,234 fits both."""

_LONGEST_NUMBER = 80
_NUMBER = re.compile(NUMBER)
_DIGITS = {mark: re.compile(pattern) for mark, pattern in DIGITS.items()}
_DATE = re.compile(r"(?:[a-z]{3,9}\W{1,2})?[0-9]{1,4}[-/.:, ]+(?:[0-9]+|[a-z]{3}[a-z]*\W+[0-9])")


def marks_that_fit(cell: str) -> list[DecimalMark]:
    """The decimal marks under which the cell is a number."""
    if len(cell) <= _LONGEST_NUMBER and cell.isascii() and cell.isdigit():  # The quick way.
        return list(DIGITS)
    number = len(cell) <= _LONGEST_NUMBER and _NUMBER.match(cell.strip().lower())
    return [mark for mark, digits in _DIGITS.items() if number and digits.match(number["digits"])]


def is_value(cell: str) -> bool:
    """Whether a filled cell looks like a number, a date or a gap, and so not like a name."""
    word = cell.strip().lower()
    if word in MISSING_NUMBER or re.match(SPREADSHEET_ERROR + ".*[!?a]$", word):
        return True
    if word in NUMBER_WORDS or marks_that_fit(word):
        return True
    return len(word) < 40 and bool(_DATE.match(word)) and not re.search("[;|\t]", word)


def prevailing_mark(cells: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that most of the cells which allow only one of them have."""
    shown = [marks[0] for marks in map(marks_that_fit, cells) if len(marks) == 1]
    return max(DIGITS, key=shown.count) if shown else None
