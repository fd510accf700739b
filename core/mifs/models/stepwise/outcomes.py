"""What became of each candidate in a search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.base.indexing import flags_at
from mifs.base.ordering import best_first
from mifs.inference.significance import ASPECT_ALPHA
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import Outcome
from mifs.models.stepwise.steps import Search


@dataclass(frozen=True)
class Fates:
    """`gains` has every candidate's, before each pick and after the last."""

    search: Search
    gains: list[Floats]
    parameters: SelectionParameters

    @cached_property
    def p_values(self) -> Floats:
        """By tested step and candidate."""
        untested = np.full(len(self.gains[0]), np.nan)
        return np.array([step.p_values for step in self.search.steps] or [untested])

    @cached_property
    def substitutes(self) -> list[list[int]]:
        """By pick: the candidates that mattered, and lost over half of their strength to it."""
        is_free = ~flags_at([pick.feature for pick in self.search.picks], len(self.gains[0]))
        found = []
        for place in range(len(self.search.picks)):
            lost = np.flatnonzero(is_free & self._is_lost_to(place))
            found.append(lost[best_first(self.gains[place][lost])].tolist())
            is_free[lost] = False
        return found

    def outcomes(self, cramers_v: Floats) -> list[Outcome]:
        """By candidate."""
        parameters = self.parameters
        outcomes = np.full(len(cramers_v), "not_reached", object)
        if parameters.test_decides:
            failed = self.p_values[-1] > parameters.alpha
            outcomes[failed] = "not_significant"
            outcomes[failed & self._has_passed] = "faded"
        outcomes[cramers_v < parameters.min_cramers_v] = "below_min_cramers_v"
        for substitutes in self.substitutes:
            outcomes[substitutes] = "redundant"
        outcomes[list(self.search.pruned)] = "pruned"
        for pick in self.search.picks:
            outcomes[pick.feature] = "included" if pick.is_forced else "selected"
        return list(outcomes)

    @cached_property
    def _has_passed(self) -> Flags:
        passed = (self.p_values <= self.parameters.alpha) & self.parameters.test_decides
        return np.asarray(passed.any(axis=0))

    def _is_lost_to(self, place: int) -> Flags:
        *earlier, feature = (pick.feature for pick in self.search.picks[: place + 1])
        before, after = self.gains[place : place + 2]
        steps = {tuple(step.taken): step for step in self.search.steps}
        this, following = steps.get(tuple(earlier)), steps.get((*earlier, feature))
        # A pick of the combined test may have no gain to speak of, and gains then say nothing.
        if (
            not this
            or this.evidence.strongest_parts is None
            or self.parameters.correction == "none"
        ):
            mattered = self._has_passed | (before >= before[feature] / 2)
            return np.asarray(mattered & (after < before / 2))
        is_lost = this.p_values <= (
            self.parameters.alpha if self.parameters.test_decides else ASPECT_ALPHA
        )
        is_lost[feature] = False
        if not following:
            return np.asarray(is_lost & (after < before / 2))
        for other in np.flatnonzero(is_lost).tolist():
            is_lost[other] = not this.finding(other).holds_in(following.finding(other))
        return is_lost
