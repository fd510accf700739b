"""A finished search, as the parts of the result."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.base.indexing import flags_at
from mifs.base.ordering import best_first
from mifs.inference.significance import Aspects
from mifs.information.entropy import entropy_of, gains_by_row
from mifs.information.features import GroupedFeatures
from mifs.models.stepwise.direction import verdict
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.profiles import describe_groups
from mifs.models.stepwise.result import (
    Candidate,
    Direction,
    Period,
    SelectedFeature,
    Stop,
)
from mifs.models.stepwise.steps import Pick, Search
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class Summary:
    search: Search
    candidates: GroupedFeatures
    samples: Samples
    parameters: SelectionParameters

    @cached_property
    def listed(self) -> list[int]:
        return [pick.feature for pick in self._listed_picks]

    def features(
        self, aspects: list[Aspects | None], holdout_gains: Floats | None
    ) -> list[SelectedFeature]:
        candidates, everywhere = self.candidates, np.ones(len(self.candidates.target), np.bool_)
        by_row = gains_by_row(candidates.codes[self.listed], self.candidates.target, everywhere)
        starts = self._period_starts
        by_period = np.add.reduceat(by_row, starts[:-1], axis=1) / np.diff(starts)
        features, score, most = [], 0.0, entropy_of(self.candidates.target)
        for step, pick in enumerate(self._listed_picks):
            name, gain = candidates.names[pick.feature], self._gains[step][pick.feature]
            score += gain
            finding, told = pick.finding, aspects[step] if aspects else None
            is_judged = self.parameters.test_decides and not pick.is_forced
            features.append(
                SelectedFeature(
                    feature=name,
                    score=score,
                    cramers_v=candidates.cramers_v[pick.feature],
                    p_value=finding.p_value,
                    gain=gain,
                    chance_gain=finding.chance_gain,
                    significant=bool(self.search.picks) if is_judged else None,
                    predicts=verdict(told) if told else None,
                    entropy_share=min(score / most, 1),
                    holdout_gain=None if holdout_gains is None else holdout_gains[step],
                    paired_with=None if pick.partner is None else candidates.names[pick.partner],
                    substitutes=[candidates.names[j] for j in self._substitutes.get(step, [])],
                    period_gains=by_period[step].tolist(),
                    run_gains=np.round(
                        finding.run_gains if pick.partner is None else [], 8
                    ).tolist(),
                    direction=_as_direction(told) if told else None,
                    groups=describe_groups(
                        name, candidates.codes[pick.feature], self.samples, self.candidates.target
                    ),
                )
            )
        return features

    def periods(self) -> list[Period]:
        return [Period.of(self.samples.timeline, *ends) for ends in pairwise(self._period_starts)]

    def stop(self) -> Stop:
        best = self.search.best_left
        if best is None:
            return Stop(reason=self.search.stop)
        name = self.candidates.names[best.feature]
        gain, p_value = self.search.best_gain_left, best.finding.p_value
        return Stop(reason=self.search.stop, feature=name, gain=gain, p_value=p_value)

    def all_candidates(self, trending: Flags) -> list[Candidate]:
        candidates, alone, outcomes = self.candidates, self._gains[0], self._outcomes()
        return [
            Candidate(
                feature=candidates.names[j],
                mutual_information=alone.item(j),
                cramers_v=candidates.cramers_v.item(j),
                p_value=self._p_values.item(0, j),
                outcome=outcomes[j],
                trending=trending.item(j),
            )
            for j in best_first(alone)
        ]

    @cached_property
    def _listed_picks(self) -> list[Pick]:
        """The picks. Without any, the top feature of the first step."""
        return list(self.search.picks) or [best for best in [self.search.best_left] if best]

    @cached_property
    def _gains(self) -> list[Floats]:
        """Every candidate's gain before each listed feature, and after the last."""
        return [self.candidates.gains(self.listed[:step]) for step in range(len(self.listed) + 1)]

    @cached_property
    def _p_values(self) -> Floats:
        """By step and candidate."""
        untested = np.full(len(self.candidates.names), np.nan)
        return np.array(self.search.p_values or [untested])

    @cached_property
    def _has_passed(self) -> Flags:
        """By candidate: whether a deciding test passed it in any step."""
        passed = (self._p_values <= self.parameters.alpha) & self.parameters.test_decides
        return np.asarray(passed.any(axis=0))

    @cached_property
    def _period_starts(self) -> list[int]:
        """Stretches of whole dates, with about as many rows in each."""
        date_starts = self.samples.timeline.date_starts
        goals = np.linspace(0, date_starts[-1], self.parameters.periods + 1)
        return sorted(set(date_starts[np.searchsorted(date_starts, goals)].tolist()))

    @cached_property
    def _substitutes(self) -> dict[int, list[int]]:
        """By step: the candidates that mattered, and lost over half of their gain to its pick."""
        is_free = ~flags_at(self.listed, len(self.candidates.names))
        found = {}
        for step, pick in enumerate(self.search.picks):
            before, after = self._gains[step : step + 2]
            mattered = self._has_passed | (before >= before[pick.feature] / 2)
            lost = np.flatnonzero(is_free & mattered & (after < before / 2))
            found[step] = lost[best_first(before[lost])].tolist()
            is_free[lost] = False
        return found

    def _outcomes(self) -> np.ndarray:
        parameters = self.parameters
        outcomes = np.full(len(self.candidates.names), "not_reached", object)
        if parameters.test_decides:
            failed = self._p_values[-1] > parameters.alpha
            outcomes[failed] = "not_significant"
            outcomes[failed & self._has_passed] = "faded"
        outcomes[self.candidates.cramers_v < parameters.min_cramers_v] = "below_min_cramers_v"
        for substitutes in self._substitutes.values():
            outcomes[substitutes] = "redundant"
        outcomes[list(self.search.pruned)] = "pruned"
        for pick in self.search.picks:
            outcomes[pick.feature] = "included" if pick.is_forced else "selected"
        return outcomes


def _as_direction(aspects: Aspects) -> Direction:
    return Direction(
        gain=aspects.direction_gain, p_value=aspects.direction_p_value, size_gain=aspects.size_gain
    )
