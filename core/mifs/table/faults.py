"""Errors that both the head of a file and its whole table can show."""

from mifs.base.errors import InputError
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.data_report import DropReason


def second_table(place: str) -> InputError:
    """`place` is a line or a row, in words."""
    return InputError(f"A second table starts at {place}. Send one table, with one header.")


def too_few_rows(usable: int, read: int, dropped: dict[DropReason, int]) -> InputError:
    """It says where the other rows went."""
    cause = f"Too few rows: {usable} of {read:,} can be used, and at least {FEWEST_ROWS} are needed"
    if dropped:
        cause += f" (dropped: {', '.join(f'{n:,} {why}' for why, n in dropped.items())})"
    also = ", or lower `horizon` or `lag`" if "no_future_value" in dropped else ""
    also += ", or set `idle_rows=keep`" if "out_of_market" in dropped else ""
    return InputError(f"{cause}. Send more rows{also}.")
