"""The record that a search keeps."""

from dataclasses import dataclass, field, replace
from math import isnan, nan

from mifs.base.arrays import Floats
from mifs.inference.permutation_test import Evidence
from mifs.models.stepwise.result import StopReason


@dataclass(frozen=True)
class Pick:
    """A candidate, with the figures of the step that judged it. `include` leaves them NaN."""

    feature: int
    gain: float = nan
    p_value: float = nan
    chance_gain: float = nan
    run_gains: tuple[float, ...] = ()
    partner: int | None = None
    """The other half of its pair. Then the figures are those of the pair."""

    @classmethod
    def of(cls, feature: int, gains: Floats, evidence: Evidence) -> "Pick":
        p_values, chance_gains, runs = evidence
        run_gains = tuple(runs[:, feature].round(8).tolist())
        return cls(feature, gains[feature], p_values[feature], chance_gains[feature], run_gains)

    @property
    def is_forced(self) -> bool:
        return isnan(self.gain)


@dataclass(frozen=True)
class Search:
    picks: list[Pick]
    p_values: list[Floats] = field(default_factory=list)
    """By tested step and candidate."""
    stop: StopReason = "no_candidates"
    best_left: Pick | None = None
    pruned: list[int] = field(default_factory=list)

    @property
    def features(self) -> list[int]:
        return [pick.feature for pick in self.picks]

    def stopped(self, reason: StopReason, best_left: Pick | None = None) -> "Search":
        return replace(self, stop=reason, best_left=best_left)
