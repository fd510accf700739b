"""The parameters and the result of the mifs model."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.errors import InputError, quote
from mifs.limits import enforce
from mifs.parameters import AnyCase, Names
from mifs.results import Document, Result
from mifs.table.schema import MOST_GROUPS, DataReport, TableParameters

Scheme = Literal["segments", "within", "shuffle"]
StopReason = Literal["not_significant", "below_min_cramers_v", "max_features", "no_candidates"]
Outcome = Literal[
    "selected", "included", "redundant", "not_significant", "below_min_cramers_v", "not_reached"
]


class SelectionParameters(TableParameters):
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
    include: Names = Field([])
    """Features that are taken first, in this order, without a test."""
    permutations: int = Field(200, ge=0, le=100_000)
    """The number of permutation runs at each step. 0 skips the test."""
    permutation: Annotated[Literal["auto", "segments", "within", "shuffle"], AnyCase] = "auto"
    """How rows move in a permutation run."""
    correction: Annotated[Literal["max", "none"], AnyCase] = "max"
    """max corrects each p-value for having searched all candidates."""
    alpha: float = Field(0.05, gt=0, le=1)
    """The highest p-value that is taken. 1 takes the top gain whatever its p-value."""
    min_cramers_v: float = Field(0, ge=0, le=100)
    """The lowest Cramér's V that is taken, from 0 to 100."""
    max_features: int | None = Field(None, ge=1)
    """Stop after this many features."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Fixes the permutation runs."""

    @property
    def required_features(self) -> list[str]:
        return self.include

    @property
    def feature_group_size(self) -> float:
        """featureBinsOrTails, or its default for this grouping."""
        if self.feature_bins_or_tails is not None:
            return self.feature_bins_or_tails
        return 2 if self.feature_grouping == "bins" else 0.1

    @property
    def test_decides(self) -> bool:
        return self.permutations > 0 and self.alpha < 1

    def check_features(self, features: list[str], required: list[str]) -> None:
        enforce("max_permuted_gains", self.permutations * len(features))
        if self.max_features and len(required) > self.max_features:
            raise InputError(
                f"include names {len(required)} features, but maxFeatures is "
                f"{self.max_features}. They count toward it, so raise it."
            )

    @model_validator(mode="after")
    def _groups_are_possible(self) -> Self:
        size = self.feature_group_size
        if self.feature_grouping == "bins" and size not in range(2, MOST_GROUPS + 1):
            raise ValueError(
                f"featureBinsOrTails is {size}, but the number of bins should be a whole number "
                f"from 2 to {MOST_GROUPS}. For a tail's share, set featureGrouping=tails."
            )
        if self.feature_grouping == "tails" and not 0 < size <= 0.5:
            raise ValueError(
                f"featureBinsOrTails is {size}, but a tail's share should be above 0 and at most "
                "0.5: 0.1 means the lowest and the highest 10%."
            )
        if self.target_grouping == "sign" and self.target_kind == "label":
            raise ValueError(
                "targetGrouping=sign does not apply to targetKind=label, whose classes are not "
                "grouped. Leave it out, or set targetKind=value."
            )
        return self

    @model_validator(mode="after")
    def _search_can_stop_and_succeed(self) -> Self:
        if not self.test_decides and self.max_features is None:
            raise ValueError(
                "With alpha=1 or permutations=0 no test stops the search. Set maxFeatures."
            )
        if self.test_decides and self.alpha < 1 / (self.permutations + 1):
            raise ValueError(
                f"alpha is {self.alpha}, but {self.permutations} permutations give no p-value "
                f"under 1/{self.permutations + 1}. Raise alpha or permutations."
            )
        return self


class SelectedFeature(Document):
    feature: str
    score: float
    """The mutual information, in nats, of the target with this and all earlier features."""
    cramers_v: float
    """This feature alone against the target, from 0 to 100."""
    p_value: float | None = Field(alias="MCpValue")
    """The p-value of the gain. Null without a test."""
    gain: float
    """What this feature adds to the score."""
    chance_gain: float | None
    """Its mean gain in the permutation runs."""
    significant: bool | None
    """Null where no test decided."""


class Stop(Document):
    """Why the search ended, and the candidate with the top gain in the step that took none."""

    reason: StopReason
    feature: str | None = None
    gain: float | None = None
    p_value: float | None = Field(None, alias="MCpValue")


class Candidate(Document):
    feature: str
    mutual_information: float
    """This feature alone against the target, in nats."""
    cramers_v: float
    p_value: float | None = Field(alias="MCpValue")
    """Its p-value in the first step that was tested."""
    outcome: Outcome
    trending: bool
    """Whether it was tested on edges taken from the rows up to each date."""


class SelectionResult(Result):
    features: list[SelectedFeature]
    """In the order in which they were taken."""
    stop: Stop
    candidates: list[Candidate]
    """Every feature, by falling mutual information."""
    data: DataReport
    parameters: SelectionParameters
    """As resolved. Sending them again repeats the run."""

    def rows(self) -> Sequence[Document]:
        return self.features

    def notes(self) -> list[str]:
        return [
            f"Target: {self.data.target}.",
            f"Used {self.data.rows_used:,} of {self.data.rows_read:,} rows "
            f"and {len(self.candidates):,} candidates.",
            self._why_it_stopped(),
        ]

    def _why_it_stopped(self) -> str:
        best = f"The top gain left is that of {quote(self.stop.feature)}"
        match self.stop.reason:
            case "not_significant":
                other = "No" if self.features[0].significant is False else "No other"
                return f"{other} candidate is significant. {best} (p = {self.stop.p_value:.3f})."
            case "below_min_cramers_v":
                return f"The candidates that could be taken are under minCramersV. {best}."
            case "max_features":
                return "Stopped at maxFeatures."
            case "no_candidates":
                return "Every candidate was taken."
