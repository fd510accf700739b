"""The forward search: at each step, take the highest gain among the candidates that pass."""

from dataclasses import dataclass

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.indexing import flags_at
from mifs.base.ordering import highest
from mifs.inference.significance import Evidence, Question, SignificanceTest
from mifs.information.features import GroupedFeatures
from mifs.models.stepwise.pairs import best_pair
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import StopReason
from mifs.models.stepwise.steps import Pick, Search


def forward_search(
    features: GroupedFeatures,
    forced: list[int],
    test: SignificanceTest,
    parameters: SelectionParameters,
) -> Search:
    """Start from the forced features, and add to them until no candidate passes."""
    picks, p_values = [Pick(feature, is_forced=True) for feature in forced], list[Floats]()
    is_strong = features.cramers_v >= parameters.min_cramers_v
    most = parameters.max_features or np.inf

    while len(taken := [pick.feature for pick in picks]) < len(features.names):
        if len(taken) >= most:
            return Search(tuple(picks), tuple(p_values), "max_features")
        gains, remaining = features.gains(taken), ~flags_at(taken, len(features.names))
        eligible = remaining & is_strong
        top = highest(gains, eligible if eligible.any() else remaining)
        tested = np.array([top]) if parameters.correction == "none" else np.flatnonzero(remaining)
        step = _test_step(test, tested, taken, parameters)
        p_values.append(step.p_values(len(gains)))

        passes = remaining
        if parameters.test_decides:
            passes = (p_values[-1] <= parameters.alpha) & (gains > 0)
        may_pair = parameters.pairs and len(taken) + 2 <= most
        if (passes & is_strong).any():
            picks.append(step.pick(highest(gains, passes & is_strong)))
        elif may_pair and (
            pair := best_pair(step.gains_as_tested(gains), taken, eligible, test, parameters)
        ):
            picks.extend(pair)
        else:
            reason: StopReason = "below_min_cramers_v" if passes.any() else "not_significant"
            return Search(tuple(picks), tuple(p_values), reason, step.pick(top), gains[top])
    return Search(tuple(picks), tuple(p_values), "no_candidates")


@dataclass(frozen=True)
class _Step:
    tested: Integers
    evidence: Evidence

    def p_values(self, features: int) -> Floats:
        by_feature = np.full(features, np.nan)
        by_feature[self.tested] = self.evidence.p_values
        return by_feature

    def gains_as_tested(self, gains: Floats) -> Floats:
        as_tested = gains.copy()
        if self.evidence.run_gains is not None:
            as_tested[self.tested] = self.evidence.run_gains[0]
        return as_tested

    def pick(self, feature: int) -> Pick:
        return Pick(feature, self.evidence.about(int(np.argmax(self.tested == feature))))


def _test_step(
    test: SignificanceTest, tested: Integers, taken: list[int], parameters: SelectionParameters
) -> _Step:
    if not parameters.permutations:
        return _Step(tested, Evidence(np.full(len(tested), np.nan)))
    evidence = test.evidence(Question(tested, taken, len(taken), f"Testing step {len(taken) + 1}"))
    p_values = np.minimum(evidence.p_values * parameters.searches, 1)
    return _Step(tested, evidence._replace(p_values=p_values))
