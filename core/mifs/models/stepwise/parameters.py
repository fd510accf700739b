"""The parameters of the mifs model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.base.errors import InputError
from mifs.base.limits import enforce
from mifs.base.parameters import AnyCase, Names
from mifs.inference.parameters import (
    MOST_RUNS,
    USUAL_RUNS,
    PermutationParameters,
    Predict,
    TestName,
)
from mifs.table.roles import Roles


class SelectionParameters(PermutationParameters):
    include: Names = Field([])
    """Features that are taken first, in this order, without a test."""
    predict: Annotated[Predict, AnyCase] = "any"
    """direction takes only features that move the expected return; size, only the others."""
    permutations: int | None = Field(None, ge=0, le=MOST_RUNS)
    """The runs at each step; 0 skips the test. Default: 200, or more where p is near `alpha`."""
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

    @property
    def required_features(self) -> list[str]:
        return self.include

    @property
    def is_classic(self) -> bool:
        """Whether the parameters ask for the test of the classic method."""
        return self.permutation == "shuffle" and self.correction == "none"

    @property
    def chosen_test(self) -> TestName:
        return self.test or ("information" if self.is_classic else "combined")

    @property
    def fixed_runs(self) -> int | None:
        """The runs at each step. None where the p-values decide how many."""
        if self.permutations is None and self.is_classic:
            return USUAL_RUNS
        return self.permutations

    @property
    def is_tested(self) -> bool:
        """Whether there are p-values."""
        return self.permutations != 0

    @property
    def test_decides(self) -> bool:
        """Whether a candidate must pass to be taken."""
        return self.is_tested and self.alpha < 1

    @property
    def searches(self) -> int:
        """How many searches share alpha at each step. P-values are multiplied by it."""
        return 2 if self.pairs else 1

    def check_roles(self, roles: Roles) -> None:
        features = len(roles.features)
        searched = features * (features + 1) // 2 if self.pairs else features
        enforce(
            "max_permuted_gains",
            (USUAL_RUNS if self.fixed_runs is None else self.fixed_runs) * searched,
        )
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
        if self.pairs and self.min_cramers_v:
            raise ValueError(
                "`min_cramers_v` judges a feature alone, and so would screen out what `pairs` "
                "looks for. Drop one."
            )
        runs = self.fixed_runs or MOST_RUNS
        if self.test_decides and self.alpha < self.searches / (runs + 1):
            raise ValueError(
                f"`alpha` is {self.alpha}, but {runs} permutations give no p-value "
                f"under {self.searches}/{runs + 1}. Raise `alpha` or `permutations`."
            )
        return self

    @model_validator(mode="after")
    def _what_to_predict_has_its_test(self) -> Self:
        conflicts = {
            "`test=information`, which cannot tell direction from size": self.chosen_test
            == "information",
            "`permutations=0`, which skips the test": not self.is_tested,
            "`correction=none`, which tests only the top gain": self.correction == "none",
            "`pairs`, which are judged by their information": self.pairs,
        }
        for conflict, holds in conflicts.items():
            if holds and self.predict != "any":
                raise ValueError(f"`predict={self.predict}` does not go with {conflict}. Drop one.")
        if self.predict == "size" and self.target_kind == "label":
            raise ValueError(
                "Classes have no size. Leave `predict` out, or set `target_kind=value`."
            )
        return self
