"""Text in a CSV file must not run as a formula in a spreadsheet. An apostrophe stops that."""

from mifs.base.errors import printable

GUARD = r"^'([-=+@])"
"""Matches what was added. Its group is the character to keep."""

_STARTS = ("=", "+", "-", "@")


def never_a_formula(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return printable(f"'{cell}" if cell.startswith(_STARTS) else cell)
