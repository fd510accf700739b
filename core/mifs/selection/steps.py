"""The record that a search keeps."""

from dataclasses import dataclass, field, replace
from math import isnan, nan

from mifs.compiled import Floats
from mifs.selection.result import StopReason
from mifs.selection.significance import Evidence


@dataclass(frozen=True)
class Pick:
    """A candidate, with the figures of the step that judged it. `include` leaves them NaN."""

    feature: int
    gain: float = nan
    p_value: float = nan
    chance_gain: float = nan
    partner: int | None = None
    """The other half of its pair. Then the figures are those of the pair."""

    @property
    def is_forced(self) -> bool:
        return isnan(self.gain)


@dataclass(frozen=True)
class Step:
    gains: Floats
    """I(X; Y | S) for each candidate X, where S holds the earlier picks."""
    evidence: Evidence

    def pick(self, feature: int) -> Pick:
        p_values, chance_gains = self.evidence
        return Pick(feature, self.gains[feature], p_values[feature], chance_gains[feature])


@dataclass(frozen=True)
class Search:
    picks: list[Pick]
    steps: list[Step] = field(default_factory=list)
    stop: StopReason = "no_candidates"
    best_left: Pick | None = None
    pruned: list[int] = field(default_factory=list)

    @property
    def features(self) -> list[int]:
        return [pick.feature for pick in self.picks]

    def stopped(self, reason: StopReason, best_left: Pick | None = None) -> "Search":
        return replace(self, stop=reason, best_left=best_left)
