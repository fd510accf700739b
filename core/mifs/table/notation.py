"""What a user can say of how a file, its numbers and its dates are written."""

from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal["point", "comma"]
DATE_ORDERS = ("dayfirst", "monthfirst", "yearfirst")


@dataclass(frozen=True)
class ReadOptions:
    """What a user says of how a file is written. A file and these decide its Table."""

    decimal: DecimalMark | None = None
