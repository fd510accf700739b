"""The parameters that say how to prepare a table, which every model takes."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mifs.base.errors import InputError, quote
from mifs.base.parameters import AnyCase, Names, Parameters, fold
from mifs.table.notation import DATE_ORDERS, DecimalMark, ReadOptions
from mifs.table.read_parameters import as_encoding, as_header
from mifs.table.roles import NAV_NAMES, IdleRows, Roles, TargetKind

_LONGEST_SHIFT = 1_000_000


class TableParameters(Parameters):
    """Which columns are the time, the symbol and the features, and how they are written."""

    time_column: str | None = None
    """The column of dates, or several with commas between. Default: found. Empty: none."""
    symbol_column: str | None = None
    """The column of symbols. Default: found by name. Empty: none."""
    features: Names = Field([])
    """The candidate columns. Default: all but the target, the dates and the symbols."""
    exclude: Names = Field([])
    """Columns that are not candidates."""
    categorical: Names = Field([])
    """Columns that are categories whatever they hold, such as sector codes."""
    missing: Names = Field([])
    """More codes for a missing number, such as -1 or C. With none, -999 and its kin are data."""
    date_format: str | None = Field(None, max_length=100)
    """dayFirst, monthFirst, yearFirst, or a pattern such as %d/%m/%Y. Default: found."""
    decimal: Annotated[DecimalMark | None, AnyCase] = None
    """The decimal mark, for columns that do not show theirs. Default: found."""
    header: Annotated[int | str | None, BeforeValidator(as_header)] = None
    """The line of the column names, from 1; several, such as 3-5; or none. Default: found."""
    sheet: str | None = Field(None, max_length=100)
    """The name of a workbook's sheet. Default: the only one that holds a table."""
    encoding: Annotated[str | None, AfterValidator(as_encoding)] = Field(None, max_length=40)
    """A text file's encoding, such as gbk. Default: UTF-8, UTF-16 or Windows-1252, as fits."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Fixes all that is random."""

    @model_validator(mode="after")
    def _date_format_is_known(self) -> Self:
        given = self.date_format
        if given and "%" not in given and fold(given) not in DATE_ORDERS:
            raise ValueError(
                f"`date_format` is {quote(given)}, but should be dayFirst, monthFirst, yearFirst, "
                "or a pattern such as %d/%m/%Y (in a URL, % is written %25)."
            )
        return self

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.decimal, self.header, self.sheet, self.encoding)

    @property
    def first_run(self) -> "TableParameters":
        """For a model that prepares the table in several ways, the parameters of the first."""
        return self

    @property
    def required_features(self) -> list[str]:
        """Columns that are features whether or not `features` lists them."""
        return []

    @property
    def neutralized_columns(self) -> list[str]:
        """Columns that are read to be taken out of the target, and are no features."""
        return []

    def check_roles(self, roles: Roles) -> None:
        """Refuse parameters that do not suit the columns of the table."""

    def cautions(self, has_dates: bool) -> list[str]:
        """What a reader of the result should know about the parameters, as resolved."""
        return []

    def resolved(self, roles: Roles, **others: object) -> Self:
        """With what was left to be found filled in, so that the run can be repeated."""
        found = {"time_column": ",".join(roles.time), "symbol_column": roles.symbol or ""}
        return self.model_copy(update=found | others)


class TargetParameters(TableParameters):
    """For a model that predicts: also which column is the target, and how far ahead."""

    target: str | None = None
    """The column to predict. Default: StrategyNAV, or another usual name for a NAV."""
    target_kind: Annotated[TargetKind | None, AnyCase] = None
    """What the target column holds. Needed unless the column is named as a NAV."""
    horizon: int | None = Field(None, ge=1, le=_LONGEST_SHIFT)
    """The number of rows that the target spans. Default: 1."""
    lag: int = Field(0, ge=0, le=_LONGEST_SHIFT)
    """The number of rows between a row's features and the start of its target."""
    idle_rows: Annotated[IdleRows, AnyCase] = "auto"
    """Rows with no return but interest or costs. auto drops a strategy's, and not a price's."""

    @model_validator(mode="after")
    def _other_targets_need_their_kind(self) -> Self:
        if self.target and not self.target_kind and fold(self.target) not in NAV_NAMES:
            raise ValueError(
                f"The target {quote(self.target)} needs `target_kind`: nav for a NAV or price, pnl "
                "for a running total, value for the number to predict, or label for classes."
            )
        return self

    @property
    def span(self) -> int:
        return self.horizon or 1

    @property
    def reach(self) -> int:
        """How many rows ahead a row's target ends."""
        return self.span + self.lag

    def require_known_span(self, roles: Roles, purpose: str) -> None:
        """A split in time needs a gap as long as the target, which a ready-made one hides."""
        if roles.time and roles.target_kind in ("value", "label") and self.horizon is None:
            raise InputError(
                f"{purpose} needs to know how many rows the target {quote(roles.target)} looks "
                "ahead, so that no row learns from the rows that check it. Set `horizon`."
            )

    def _order_caution(self, took_order_for_time: bool, mend: str) -> list[str]:
        if not took_order_for_time or self.target_kind in ("nav", "pnl"):
            return []
        return [f"The rows' order was taken for time. If they are independent, set {mend}."]

    def resolved(self, roles: Roles, **others: object) -> Self:
        return super().resolved(
            roles, target=roles.target, target_kind=roles.target_kind, horizon=self.span, **others
        )
