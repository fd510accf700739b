"""Text in a CSV file must not run as a formula in a spreadsheet. An apostrophe stops that.

The patterns suit both `re` and Arrow's RE2.
"""

import re

from mifs.base.errors import printable

_SIGNS, _OTHER_STARTS = "-+", "=@"

GUARD = rf"^'([{_SIGNS}{_OTHER_STARTS}])"
"""Matches what was added. Its group is the character to keep."""


def guarding(is_data: bool) -> tuple[str, str]:
    """The pattern of text that needs the apostrophe, and the replacement that adds it.

    A table's data is as the user wrote it. It may start with spaces, and a signed number in it
    stays as it is: no spreadsheet runs that, and the reader must still read it.
    """
    spaces, no_number = (r"\s*", ".*[^-+0-9.,eE% ]") if is_data else ("", "")
    return rf"(?s)^({spaces}(?:[{_OTHER_STARTS}]|[{_SIGNS}]{no_number}))", r"'\1"


def never_a_formula(cell: object) -> object:
    """A name, or a cell of a result, as it may be written. What is not text stays as it is."""
    if not isinstance(cell, str):
        return cell
    pattern, replacement = guarding(is_data=False)
    return printable(re.sub(pattern, replacement, cell))
