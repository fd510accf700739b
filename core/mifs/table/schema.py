"""The parameters that say how to read a table, and the account of how it was read."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.errors import quote
from mifs.parameters import AnyCase, Names, Parameters, fold
from mifs.results import Document

TargetKind = Literal["nav", "pnl", "value", "label"]
DecimalMark = Literal["point", "comma"]
DropReason = Literal[
    "empty",
    "no_date",
    "no_symbol",
    "no_target_value",
    "duplicate",
    "no_future_value",
    "zero_target",
]
SkipReason = Literal["excluded", "row_numbers", "dates", "empty", "constant", "too_many_levels"]

NAV_NAMES = ("strategynav", "nav", "netassetvalue", "portfolionav", "portfoliovalue", "equitycurve")
FEWEST_ROWS = 4
MOST_GROUPS = 100
_LONGEST_SHIFT = 1_000_000


class TableParameters(Parameters):
    target: str | None = None
    """The column to predict. Default: StrategyNAV, or another usual name for a NAV."""
    target_kind: Annotated[TargetKind | None, AnyCase] = None
    """What the target column holds. Needed unless the column is named as a NAV."""
    horizon: int = Field(1, ge=1, le=_LONGEST_SHIFT)
    """The number of rows that the target spans."""
    lag: int = Field(0, ge=0, le=_LONGEST_SHIFT)
    """The number of rows between a row's features and the start of its target."""
    time_column: str | None = None
    """The column of dates, or several with commas between. Default: found. Empty: none."""
    symbol_column: str | None = None
    """The column of symbols. Default: found by name. Empty: none."""
    features: Names = Field([])
    """The candidate columns. Default: all but the target, the dates and the symbols."""
    exclude: Names = Field([])
    """Columns that are not candidates."""
    date_format: str | None = Field(None, max_length=100)
    """dayFirst, monthFirst, yearFirst, or a pattern such as %d/%m/%Y. Default: found."""
    decimal: Annotated[DecimalMark | None, AnyCase] = None
    """The decimal mark, for columns that do not show theirs. Default: found."""

    @model_validator(mode="after")
    def _other_targets_need_their_kind(self) -> Self:
        if self.target and not self.target_kind and fold(self.target) not in NAV_NAMES:
            raise ValueError(
                f"target {quote(self.target)} needs a targetKind: nav for a NAV or price, pnl for "
                "a running total, value for the number to predict, or label for classes."
            )
        return self

    @model_validator(mode="after")
    def _date_format_is_known(self) -> Self:
        given = self.date_format
        if (
            given
            and "%" not in given
            and fold(given) not in ("dayfirst", "monthfirst", "yearfirst")
        ):
            raise ValueError(
                f"dateFormat is {quote(given)}, but should be dayFirst, monthFirst, yearFirst, or "
                "a pattern such as %d/%m/%Y (in a URL, % is written %25)."
            )
        return self

    @property
    def required_features(self) -> list[str]:
        """Columns that are features whether or not `features` lists them."""
        return []

    def check_features(self, features: list[str], required: list[str]) -> None:
        """Refuse parameters that do not suit the features of the table."""


class FileReport(Document):
    format: Literal["csv", "parquet", "dataframe"]
    wrappers: list[Literal["gzip", "json"]] = Field([])
    """What was taken off the table, outermost first."""
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_line: int | None = None
    footer_lines: int | None = None
    """Lines of plain text below the table, which were passed over."""


class DataReport(Document):
    rows_read: int
    rows_used: int
    rows_dropped: dict[DropReason, int]
    """The number of rows left out, by reason."""
    columns_skipped: dict[SkipReason, list[str]]
    """The columns that were not candidates, by reason."""
    text_columns: list[str]
    """The candidates that were read as categories."""
    target: str
    """The target, in words."""
    symbols: int
    first_date: str | None
    last_date: str | None
    date_format: str | None
    """How the dates were read."""
    file: FileReport
