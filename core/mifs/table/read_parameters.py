"""Checks of the parameters that say how to read a file."""

import codecs
import io
import re

from mifs.base.errors import quote

_HEADER_LINES = re.compile(r"([1-9]\d{0,6})(?: *- *([1-9]\d{0,6}))?")
_MOST_HEADER_LINES = 8
_CODECS_OF_NO_FILE = ("idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape")


def as_header(given: object) -> int | str | None:
    """A line's number, a range such as "3-5", or "none"."""
    if given is None:
        return None
    text = str(given).strip().lower()
    if text == "none":
        return text
    if lines := _HEADER_LINES.fullmatch(text):
        first, last = int(lines[1]), int(lines[2] or lines[1])
        if first <= last < first + _MOST_HEADER_LINES:
            return first if first == last else f"{first}-{last}"
    raise ValueError(
        f"`header` is {quote(given)}, but should be the line of the names, counted from 1, or up "
        f"to {_MOST_HEADER_LINES} lines such as 3-5, or `header=none`."
    )


def as_encoding(given: str | None) -> str | None:
    """Python's own name for it."""
    if given is None:
        return None
    try:
        name = codecs.lookup(given).name
        io.TextIOWrapper(io.BytesIO(), name)  # It refuses codecs such as zlib.
    except (LookupError, ValueError):
        name = "undefined"
    if name in _CODECS_OF_NO_FILE:
        raise ValueError(
            f"`encoding` is {quote(given)}, but should be an encoding such as utf-8, cp1251, gbk "
            "or shift_jis."
        )
    return "utf-8" if name == "utf-8-sig" else name
