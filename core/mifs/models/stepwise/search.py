"""The forward search: at each step, take the highest gain among the candidates that pass."""

import numpy as np

from mifs.base.arrays import Flags
from mifs.base.indexing import flags_at
from mifs.base.ordering import highest
from mifs.inference.permutation_test import Evidence, PermutationTest
from mifs.information.features import Candidates
from mifs.models.stepwise.pairs import best_pair
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import StopReason
from mifs.models.stepwise.steps import Pick, Search


def forward_search(
    candidates: Candidates,
    forced: list[int],
    test: PermutationTest,
    parameters: SelectionParameters,
) -> Search:
    search = Search([Pick(feature) for feature in forced])
    is_strong = candidates.cramers_v >= parameters.min_cramers_v
    most = parameters.max_features or np.inf

    while len(taken := search.features) < len(candidates.names):
        if len(taken) >= most:
            return search.stopped("max_features")
        remaining = ~flags_at(taken, len(candidates.names))
        eligible = remaining & is_strong
        contenders = eligible if eligible.any() else remaining
        tested = remaining
        if parameters.correction == "none":
            tested = flags_at([highest(candidates.gains(taken), contenders)], len(remaining))
        evidence = _test(candidates, taken, tested, test, parameters.searches)
        search.p_values.append(evidence.p_values)
        gains = candidates.gains(taken)

        passes = remaining
        if parameters.test_decides:
            passes = (evidence.p_values <= parameters.alpha) & (gains > 0)
        may_pair = parameters.pairs and len(taken) + 2 <= most
        if (passes & is_strong).any():
            search.picks.append(Pick.of(highest(gains, passes & is_strong), gains, evidence))
        elif may_pair and (pair := best_pair(candidates, taken, eligible, test, parameters)):
            search.picks.extend(pair)
        else:
            reason: StopReason = "below_min_cramers_v" if passes.any() else "not_significant"
            best_left = Pick.of(highest(gains, contenders), gains, evidence)
            return search.stopped(reason, best_left)
    return search.stopped("no_candidates")


def _test(
    candidates: Candidates, taken: list[int], tested: Flags, test: PermutationTest, searches: int
) -> Evidence:
    joint, stage = candidates.tested_joint(taken), f"Testing step {len(taken) + 1}"
    evidence = test.evidence(candidates.tested, tested, joint, len(taken), stage)
    candidates.learn_from_test(taken, evidence.first_runs)
    return evidence._replace(p_values=np.minimum(evidence.p_values * searches, 1))
