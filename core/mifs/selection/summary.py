"""The steps of a search, as the parts of the result."""

import math
from dataclasses import dataclass

import numpy as np

from mifs.selection.candidates import Candidates
from mifs.selection.schema import Candidate, Outcome, SelectedFeature, SelectionParameters, Stop
from mifs.selection.search import Search


@dataclass(frozen=True)
class Summary:
    search: Search
    candidates: Candidates
    forced: int
    """How many of the first steps `include` decided."""
    parameters: SelectionParameters

    def features(self) -> list[SelectedFeature]:
        """The picks. Without any, the top feature of the first step."""
        steps = [step for step in self.search.steps if step.is_taken] or self.search.steps
        scores = np.cumsum([step.gains[step.best] for step in steps])
        return [
            SelectedFeature(
                feature=self.candidates.names[step.best],
                score=scores[number],
                cramers_v=self.candidates.cramers_v[step.best],
                p_value=_or_null(step.evidence.p_values[step.best]),
                gain=step.gains[step.best],
                chance_gain=_or_null(step.evidence.chance_gains[step.best]),
                significant=(
                    step.is_taken
                    if self.parameters.test_decides and number >= self.forced
                    else None
                ),
            )
            for number, step in enumerate(steps)
        ]

    def stop(self) -> Stop:
        last = self.search.steps[-1]
        if last.is_taken:
            return Stop(reason=self.search.stop)
        return Stop(
            reason=self.search.stop,
            feature=self.candidates.names[last.best],
            gain=last.gains[last.best],
            p_value=_or_null(last.evidence.p_values[last.best]),
        )

    def all_candidates(self) -> list[Candidate]:
        steps, candidates = self.search.steps, self.candidates
        alone = steps[0].gains
        first_test = steps[min(self.forced, len(steps) - 1)].evidence
        outcomes = self._outcomes()
        return [
            Candidate(
                feature=candidates.names[j],
                mutual_information=alone[j],
                cramers_v=candidates.cramers_v[j],
                p_value=_or_null(first_test.p_values[j]),
                outcome=outcomes[j],
                trending=bool(candidates.trending[j]),
            )
            for j in np.argsort(-alone.round(12), kind="stable").tolist()
        ]

    def _outcomes(self) -> list[Outcome]:
        steps, parameters = self.search.steps, self.parameters
        outcomes = np.full(len(self.candidates.names), "not_reached", object)
        if parameters.test_decides:
            p_values = np.array([step.evidence.p_values for step in steps])
            failed = p_values[-1] > parameters.alpha
            outcomes[failed] = "not_significant"
            outcomes[failed & (p_values <= parameters.alpha).any(axis=0)] = "redundant"
        outcomes[self.candidates.cramers_v < parameters.min_cramers_v] = "below_min_cramers_v"
        for number, step in enumerate(steps):
            if step.is_taken:
                outcomes[step.best] = "included" if number < self.forced else "selected"
        return list(outcomes)


def _or_null(number: float) -> float | None:
    return None if math.isnan(number) else number
