"""The parameters that say how values are grouped."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.base.parameters import AnyCase
from mifs.table.bounds import MOST_GROUPS
from mifs.table.parameters import TargetParameters


class GroupingParameters(TargetParameters):
    """Shared by the models that count groups."""

    feature_grouping: Annotated[Literal["bins", "tails"], AnyCase] = "bins"
    """Group each feature into bins, or into its low tail, middle and high tail."""
    feature_bins_or_tails: int | float | None = None
    """The number of bins (default 2), or the share of rows in each tail (default 0.1)."""
    target_grouping: Annotated[Literal["bins", "sign"], AnyCase] = "bins"
    """Group the target into bins, or by its sign."""
    target_bins: int = Field(3, ge=2, le=MOST_GROUPS)
    """The number of target bins."""
    bin_edges: Annotated[Literal["frequency", "width"], AnyCase] = "frequency"
    """Bins of equal frequency or of equal width."""

    @property
    def feature_group_size(self) -> float:
        """`feature_bins_or_tails`, or its default for this grouping."""
        if self.feature_bins_or_tails is not None:
            return self.feature_bins_or_tails
        return 2 if self.feature_grouping == "bins" else 0.1

    @model_validator(mode="after")
    def _groups_are_possible(self) -> Self:
        size = self.feature_group_size
        if self.feature_grouping == "bins" and size not in range(2, MOST_GROUPS + 1):
            raise ValueError(
                f"`feature_bins_or_tails` is {size}, but the number of bins should be a whole "
                f"number from 2 to {MOST_GROUPS}. For a tail's share, set `feature_grouping=tails`."
            )
        if self.feature_grouping == "tails" and not 0 < size <= 0.5:
            raise ValueError(
                f"`feature_bins_or_tails` is {size}, but a tail's share should be above 0 and at "
                "most 0.5: 0.1 means the lowest and the highest 10%."
            )
        if self.target_grouping == "sign" and self.target_kind == "label":
            raise ValueError(
                "`target_grouping=sign` does not apply to `target_kind=label`, whose classes are "
                "not grouped. Leave it out, or set `target_kind=value`."
            )
        return self
