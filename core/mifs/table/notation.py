"""What a user can say of how a file, its numbers and its dates are written."""

from dataclasses import dataclass
from typing import Literal

from mifs.base.errors import InputError

DecimalMark = Literal["point", "comma"]
Format = Literal["csv", "workbook", "parquet", "feather", "dataframe"]
DATE_ORDERS = ("dayfirst", "monthfirst", "yearfirst")

_FORMATS_OF_OPTION: dict[str, tuple[Format, ...]] = {
    "header": ("csv", "workbook"),
    "sheet": ("workbook",),
    "encoding": ("csv",),
}
_FORMATS_IN_WORDS: dict[Format, str] = {
    "csv": "a text file",
    "workbook": "a workbook",
    "parquet": "Parquet",
    "feather": "Feather",
    "dataframe": "a DataFrame",
}


@dataclass(frozen=True)
class ReadOptions:
    """What a user says of how a file is written. A file and these decide its Table."""

    decimal: DecimalMark | None = None
    header: int | str | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def header_lines(self) -> range | None:
        """Empty if the table has no header, and None if it is left to be found."""
        if self.header is None:
            return None
        if self.header == "none":
            return range(0)
        first, _, last = str(self.header).partition("-")
        return range(int(first), int(last or first) + 1)

    def of_the_file(self) -> dict[str, object]:
        """Those that are set, and that mean nothing once the file is read."""
        given = {name: getattr(self, name) for name in _FORMATS_OF_OPTION}
        return {name: value for name, value in given.items() if value is not None}

    def require_use(self, found: Format) -> None:
        """Refuse an option that the format has no use for, since the user expects an effect."""
        for name in self.of_the_file():
            if found not in _FORMATS_OF_OPTION[name]:
                suited = " or ".join(_FORMATS_IN_WORDS[one] for one in _FORMATS_OF_OPTION[name])
                raise InputError(
                    f"`{name}` is for {suited}, but the table is {_FORMATS_IN_WORDS[found]}. "
                    "Leave it out."
                )
