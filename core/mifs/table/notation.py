"""The ways of writing numbers and dates that a user can name."""

from typing import Literal

DecimalMark = Literal["point", "comma"]
DATE_ORDERS = ("dayfirst", "monthfirst", "yearfirst")
