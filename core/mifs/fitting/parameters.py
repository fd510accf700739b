"""The parameters of cross-validation."""

from typing import Annotated, Literal

from pydantic import Field

from mifs.base.parameters import AnyCase
from mifs.table.parameters import TargetParameters


class FoldParameters(TargetParameters):
    folds: int = Field(5, ge=2, le=20)
    """The number of cross-validation folds."""
    split: Annotated[Literal["auto", "time", "random"], AnyCase] = "auto"
    """Folds are purged stretches of time, or rows dealt at random."""
    embargo: float = Field(0.01, ge=0, lt=0.5)
    """The share of the dates after each test fold that no model learns from."""

    def cautions(self, has_dates: bool) -> list[str]:
        return self._order_caution(self.split == "time" and not has_dates, "`split=random`")
