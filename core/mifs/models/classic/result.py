"""The results of the filter, wrapper and embedded models."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from mifs.base.documents import Document, NullableFloat
from mifs.models.classic.parameters import EmbeddedParameters, FilterParameters, WrapperParameters
from mifs.models.result import Result
from mifs.table.data_report import DataReport

_ALPHA = 0.05


class RankedFeature(Document):
    feature: str
    score: float


class Ranking(Result):
    features: Sequence[RankedFeature]
    scored_by: str
    """What the score is, in words."""
    candidates: int
    """The number of features that took part."""
    data: DataReport
    """How the table was read."""
    parameters: FilterParameters | WrapperParameters | EmbeddedParameters

    report_module = "mifs.models.classic.report"

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        rows = [feature.to_dict() for feature in self.features]
        filled = {key for row in rows for key, value in row.items() if value is not None}
        return [{key: value for key, value in row.items() if key in filled} for row in rows]

    def _findings(self) -> list[str]:
        return [f"The score is {self.scored_by}."]


class FilteredFeature(RankedFeature):
    p_value: NullableFloat = Field(alias="MCpValue")
    """Corrected for the number of candidates. Null without a test."""
    correlation: NullableFloat
    """With its sign, where the score is its square."""
    rows: int
    """The rows in which it has a value."""

    @property
    def is_significant(self) -> bool:
        return (self.p_value or 1) <= _ALPHA


class FilterResult(Ranking):
    """Each feature's own score against the target, and its p-value.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("filter", "examples/strategy.csv", method="spearman")
    >>> result.features[0].feature
    'momentum'
    """

    features: Sequence[FilteredFeature]
    """By falling score. A feature that was scored on under a tenth of the rows comes last."""
    parameters: FilterParameters
    """As resolved. Sending them again repeats the run."""

    def _findings(self) -> list[str]:
        passed = sum(feature.is_significant for feature in self.features)
        is_tested = any(feature.p_value for feature in self.features) or not self.parameters.runs
        can_pass = 1 / (self.parameters.runs + 1) <= _ALPHA
        tested = f"{passed} of these {len(self.features):,} have a p-value of {_ALPHA} or less."
        if not is_tested:
            tested = "The target's memory is too long for this test. Try `method=spearman`."
        return [
            *super()._findings(),
            tested
            if can_pass
            else f"For p-values down to {_ALPHA}, set `permutations` to 19 or more.",
            "Each feature is scored alone, so those at the top may repeat each other.",
        ]


class WrapperResult(Ranking):
    """The subset of features with which a model predicted best.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("wrapper", "examples/strategy.csv", max_features=2)
    >>> len(result.features)
    2
    """

    features: Sequence[RankedFeature]
    """The subset, in the order in which a forward search would take its features."""
    evaluations: int
    """The number of distinct subsets that were scored."""
    parameters: WrapperParameters
    """As resolved. Sending them again repeats the run."""

    def _findings(self) -> list[str]:
        scores = [feature.score for feature in self.features]
        best = scores.index(max(scores)) + 1
        found = [
            *super()._findings(),
            f"The search scored {self.evaluations:,} subsets. Nothing is tested, and the best of "
            "so many looks better than it will do on new rows.",
        ]
        if max(scores) <= 0:
            return [*found, "Out of sample, these features do no better than the target's mean."]
        return found + [f"The first {best} alone score higher than all."] * (best < len(scores))


class WeightedFeature(RankedFeature):
    coefficient: NullableFloat
    """With its sign. Null for trees, and for over two classes."""


class EmbeddedResult(Ranking):
    """The features, ranked by their weight in a fitted model.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("embedded", "examples/strategy.csv", method="lasso")
    >>> result.features[0].coefficient > 0
    True
    """

    features: Sequence[WeightedFeature]
    """By falling score. Those that the model does not use are left out, so it may be empty."""
    penalty: NullableFloat
    """The one that did best on the folds, for each row. Null for trees."""
    validation_score: NullableFloat
    """The share of the target's variance that it explained there."""
    parameters: EmbeddedParameters
    """As resolved. Sending them again repeats the run."""

    def _findings(self) -> list[str]:
        if not self.features:
            return ["The model uses no feature: none lowered its error."]
        if self.validation_score is None:
            return [*super()._findings(), "Nothing is tested: trees also give noise a share."]
        explained = f"explains {self.validation_score:.1%} of the target's variance out of sample"
        if self.validation_score <= 0:
            explained = "does no better than the target's mean out of sample"
        return [*super()._findings(), f"The best penalty, {self.penalty:.3g}, {explained}."]
