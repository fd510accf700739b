"""The parameters of the mifs model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.base.errors import InputError
from mifs.base.limits import enforce
from mifs.base.parameters import AnyCase, Names
from mifs.inference.parameters import PermutationParameters
from mifs.table.roles import Roles


class SelectionParameters(PermutationParameters):
    include: Names = Field([])
    """Features that are taken first, in this order, without a test."""
    permutations: int = Field(200, ge=0, le=100_000)
    """The number of permutation runs at each step. 0 skips the test."""
    correction: Annotated[Literal["max", "none"], AnyCase] = "max"
    """max corrects each p-value for having searched all candidates."""
    alpha: float = Field(0.05, gt=0, le=1)
    """The highest p-value that is taken. 1 takes the top gain whatever its p-value."""
    min_cramers_v: float = Field(0, ge=0, le=100)
    """The lowest Cramér's V that is taken, from 0 to 100."""
    max_features: int | None = Field(None, ge=1)
    """Stop after this many features."""
    periods: int = Field(4, ge=1, le=50)
    """The number of consecutive periods in which each pick's gain is shown."""
    holdout: float | None = Field(None, gt=0, lt=1)
    """Select on the earlier rows, and check the picks on this share of later ones."""
    pairs: bool = False
    """When no single candidate is significant, search pairs."""
    prune: bool = False
    """Drop a pick that later ones made redundant."""
    cross_section: bool = False
    """In a panel, group the features and the target within each date."""

    @property
    def required_features(self) -> list[str]:
        return self.include

    @property
    def test_decides(self) -> bool:
        return self.permutations > 0 and self.alpha < 1

    @property
    def searches(self) -> int:
        """How many searches share alpha at each step. P-values are multiplied by it."""
        return 2 if self.pairs else 1

    def check_roles(self, roles: Roles) -> None:
        features = len(roles.features)
        searched = features * (features + 1) // 2 if self.pairs else features
        enforce("max_permuted_gains", self.permutations * searched)
        if self.max_features and len(roles.required) > self.max_features:
            raise InputError(
                f"`include` names {len(roles.required)} features, but `max_features` is "
                f"{self.max_features}. They count toward it, so raise it."
            )
        if self.holdout:
            self.require_known_span(roles, "`holdout`")

    @model_validator(mode="after")
    def _search_can_stop_and_succeed(self) -> Self:
        if not self.test_decides and self.max_features is None:
            raise ValueError(
                "With `alpha=1` or `permutations=0` no test stops the search. Set `max_features`."
            )
        if not self.test_decides and (self.pairs or self.prune):
            raise ValueError(
                "`pairs` and `prune` rest on the test. Set `alpha` under 1, with `permutations`."
            )
        if self.cross_section and self.bin_edges == "width":
            raise ValueError(
                "`cross_section` groups by rank, so `bin_edges=width` does not apply. Drop one."
            )
        if self.pairs and self.min_cramers_v:
            raise ValueError(
                "`min_cramers_v` judges a feature alone, and so would screen out what `pairs` "
                "looks for. Drop one."
            )
        if self.test_decides and self.alpha < self.searches / (self.permutations + 1):
            raise ValueError(
                f"`alpha` is {self.alpha}, but {self.permutations} permutations give no p-value "
                f"under {self.searches}/{self.permutations + 1}. Raise `alpha` or `permutations`."
            )
        return self
