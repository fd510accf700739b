"""The result of the mifs model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field

from mifs.base.documents import Document, NullableFloat
from mifs.base.errors import listing, quote
from mifs.inference.parameters import Aspect, Shape
from mifs.models.result import Result
from mifs.models.stepwise.factor_result import Factor, factor_columns
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.data_report import DataReport

if TYPE_CHECKING:
    from mifs.table.prepare.timeline import Timeline

StopReason = Literal["not_significant", "below_min_cramers_v", "max_features", "no_candidates"]
Predicts = Literal["direction", "mostly_size", "size", "unclear"]
Outcome = Literal[
    "selected",
    "included",
    "pruned",
    "redundant",
    "faded",
    "not_significant",
    "below_min_cramers_v",
    "not_reached",
]

NO_DIRECTION = "it needs 12 stretches of dates, each longer than the target's memory"
OPPOSITE_SHAPE = (
    "Alone and over the whole table, these go the other way than their shape, which is given the "
    "earlier picks and, if they trend, against their recent values"
)


class Group(Document):
    """The target in the rows of one group of a feature."""

    values: str
    """The feature's range or category."""
    count: int
    mean: NullableFloat
    """In the target's own units, even with `cross_section`."""
    spread: NullableFloat
    """The standard deviation."""
    shares: list[float]
    """The share of these rows in each of the target's groups."""


class Direction(Document):
    gain: float
    """The pick's gain on whether the target is above its median."""
    p_value: float = Field(alias="MCpValue")
    size_gain: float
    """Its gain on whether the target is far from its median."""


class SelectedFeature(Document):
    feature: str
    score: float
    """The mutual information, in nats, of the target with this and all earlier features."""
    cramers_v: float
    """This feature alone against the target, from 0 to 100."""
    p_value: NullableFloat = Field(alias="MCpValue")
    """Of what it adds to the earlier features. Null without a test."""
    gain: float
    """What this feature adds to the score."""
    chance_gain: NullableFloat
    """Its mean gain in the permutation runs."""
    significant: bool | None
    """Null where no test decided."""
    predicts: Predicts | None
    """Whether it tells of direction, or only of size. Null for classes, or untested."""
    entropy_share: float
    """The score as a share of the target's entropy."""
    holdout_gain: NullableFloat
    """What it adds to the mean log-likelihood of the holdout. Negative means that it did harm."""
    paired_with: str | None
    """The feature with which it passed as a pair."""
    found_by: Aspect | None
    """The part of the test in which it stands out most. Null where it was not tested."""
    shape: Shape | None
    """How what it predicts goes with it. Null for text, and where no curve describes that."""
    sign: int | None
    """1 if what it predicts is higher at its high end, at both ends or in that tail; else -1."""
    likely_leak: bool
    """Whether it all but restates the target."""
    holdout_effect: NullableFloat
    """The share of its shape's effect that is left in the holdout. Negative if it was reversed."""
    runs: int | None
    """The number of runs behind the p-value."""
    substitutes: list[str]
    """The candidates that it made redundant."""
    period_gains: list[float]
    """Its gain in each period. Negative where the pattern of the whole sample did not hold."""
    run_gains: list[float]
    """Its gain as tested, and then in the first 200 permutation runs. Empty for a pair."""
    direction: Direction | None
    groups: list[Group]
    factor: Factor | None
    """How it orders the symbols of each date. Null without `cross_section`, and for text."""

    @property
    def failed_holdout(self) -> bool:
        """Whether its groups were of no use in the holdout, and it lost half of its effect."""
        return (self.holdout_gain or 0) <= 0 and (self.holdout_effect or 0) < 0.5

    def opposes(self, rank_correlation: float | None) -> bool:
        """Whether its line of direction runs against its plain correlation with the target."""
        is_line = self.predicts == "direction" and self.shape in ("rising", "falling")
        return is_line and (self.sign or 0) * (rank_correlation or 0) < 0

    @property
    def shape_in_words(self) -> str | None:
        """The shape, with its sign where that does not go without saying."""
        words = {"u": "U", "inverted_u": "inverted U"}.get(self.shape or "", self.shape)
        if words and words.endswith("_tail"):
            return f"{'up' if self.sign == 1 else 'down'} in {words.replace('_', ' ')}"
        return words


class Period(Document):
    first_date: str | None
    last_date: str | None
    rows: int

    @classmethod
    def of(cls, timeline: "Timeline", start: int, end: int) -> Self:
        first, last = timeline.show_time(start), timeline.show_time(end - 1)
        return cls(first_date=first, last_date=last, rows=end - start)


class Stop(Document):
    """Why the search ended, and the candidate with the top gain in the step that took none."""

    reason: StopReason
    feature: str | None = None
    gain: float | None = None
    p_value: NullableFloat = Field(None, alias="MCpValue")


class Candidate(Document):
    feature: str
    mutual_information: float
    """This feature alone against the target, in nats."""
    cramers_v: float
    p_value: NullableFloat = Field(alias="MCpValue")
    """Its p-value in the first step that was tested."""
    outcome: Outcome
    trending: bool
    """Whether it was tested on edges from the recent past."""
    rank_correlation: NullableFloat
    """Spearman's, with the target. Null where either has no order, and with `test=information`."""


class SelectionResult(Result):
    """The features that a selection took, and what became of the others.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.select("examples/strategy.csv")
    >>> result.picks[0].feature
    'momentum'
    """

    features: list[SelectedFeature]
    """In the order in which they were taken."""
    stop: Stop
    """Why the search ended."""
    candidates: list[Candidate]
    """Every feature, by falling mutual information."""
    target_groups: list[str]
    """The range or class of each of the target's groups."""
    periods: list[Period]
    """The stretches of time in which each pick's gain is shown."""
    holdout: Period | None
    """The later rows on which the picks were checked, if any."""
    tests: list[Aspect]
    """The parts of the test that applied in the first tested step."""
    data: DataReport
    """How the table was read."""
    parameters: SelectionParameters
    """As resolved. Sending them again repeats the run."""

    report_module = "mifs.models.stepwise.report"

    @property
    def picks(self) -> list[SelectedFeature]:
        """`features`, but empty where that only lists the top one of those not taken."""
        return [] if self.features[0].feature == self.stop.feature else self.features

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        unused = {"substitutes", "period_gains", "run_gains", "direction", "groups", "runs"}
        unused |= set() if self.holdout else {"holdout_gain", "holdout_effect"}
        unused |= set() if self.parameters.pairs else {"paired_with"}
        if brief:
            unused |= {"chance_gain", "entropy_share", "gain", "sign", "likely_leak"}
        has_factors = any(pick.factor for pick in self.features)
        return [
            pick.model_dump(mode="json", exclude=unused | {"factor"})
            | ({"Shape": pick.shape_in_words} if brief else {})
            | (factor_columns(pick.factor, bool(self.holdout), brief) if has_factors else {})
            for pick in self.features
        ]

    def _findings(self) -> list[str]:
        picks = self.picks
        correlations = {one.feature: one.rank_correlation for one in self.candidates}
        warnings = {
            "These all but restate the target, and are likely leaks of the future": [
                p for p in picks if p.likely_leak
            ],
            "These work only with their partner in a pair": [p for p in picks if p.paired_with],
            "These tell the size of a move, and not its direction": [
                p for p in picks if p.predicts == "size"
            ],
            "These tell mostly of size, and a little of direction": [
                p for p in picks if p.predicts == "mostly_size"
            ],
            OPPOSITE_SHAPE: [p for p in picks if p.opposes(correlations[p.feature])],
            "These failed the holdout, where they were of no use or did harm": [
                p for p in picks if self.holdout and p.failed_holdout
            ],
        }
        return [
            *(
                f"{what}: {listing([p.feature for p in found])}."
                for what, found in warnings.items()
                if found
            ),
            *(
                f"{quote(p.feature)} makes these redundant: {listing(p.substitutes, 5)}."
                for p in picks
                if p.substitutes
            ),
            self._why_it_stopped(),
            *self._why_direction_was_left_out(),
        ]

    def _why_direction_was_left_out(self) -> list[str]:
        is_wanted = self.parameters.chosen_test == "combined" and self.parameters.predict == "any"
        if not is_wanted or not self.tests or "direction" in self.tests:
            return []
        return [f"Direction was not tested on its own, since {NO_DIRECTION}."]

    def _why_it_stopped(self) -> str:
        best = f"The top gain left is that of {quote(self.stop.feature)}"
        if self.parameters.predict == "direction":
            best = f"The strongest left is {quote(self.stop.feature)}"
        match self.stop.reason:
            case "not_significant":
                other = "No other" if self.picks else "No"
                return f"{other} candidate is significant. {best} (p = {self.stop.p_value:.3f})."
            case "below_min_cramers_v":
                return f"The candidates that could be taken are under `min_cramers_v`. {best}."
            case "max_features":
                return "Stopped at `max_features`."
            case "no_candidates":
                return "Every candidate was taken."
        return f"The search stopped: {self.stop.reason}."  # A later version's reason.
