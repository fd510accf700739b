"""The forward search: at each step, take the highest gain among the candidates that pass."""

import numpy as np

from mifs.base.indexing import flags_at
from mifs.base.ordering import highest
from mifs.inference.significance import Evidence, Question, SignificanceTest
from mifs.information.features import GroupedFeatures
from mifs.models.stepwise.pairs import best_pair
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import StopReason
from mifs.models.stepwise.steps import Pick, Search, Step


def forward_search(
    features: GroupedFeatures,
    forced: list[int],
    test: SignificanceTest,
    parameters: SelectionParameters,
    settings: int = 1,
) -> Search:
    """Start from the forced features, and add to them until no candidate passes."""
    picks, steps = [Pick(feature, is_forced=True) for feature in forced], list[Step]()
    is_strong = features.cramers_v >= parameters.min_cramers_v
    most = parameters.max_features or np.inf

    while len(taken := [pick.feature for pick in picks]) < len(features.names):
        if len(taken) >= most:
            return Search(picks, steps, "max_features")
        gains, remaining = features.gains(taken), ~flags_at(taken, len(features.names))
        eligible = remaining & is_strong
        contenders = eligible if eligible.any() else remaining
        tested = np.flatnonzero(remaining)
        if parameters.correction == "none":
            tested = np.array([highest(gains, contenders)])
        stage, alpha = f"Testing step {len(taken) + 1}", parameters.alpha / parameters.searches
        question = Question(tested, taken, len(taken), stage, alpha, gains[tested], settings)
        step = Step(taken, tested, _evidence(test, question, parameters), gains)
        steps.append(step)

        passes = remaining
        if parameters.test_decides:
            passes = step.p_values <= parameters.alpha
        may_pair = parameters.pairs and len(taken) + 2 <= most
        if (passes & is_strong).any():
            picks.append(step.best_of(passes & is_strong))
        elif may_pair and (pair := best_pair(step, question, eligible, test, parameters)):
            picks.extend(pair)
        else:
            reason: StopReason = "below_min_cramers_v" if passes.any() else "not_significant"
            return Search(picks, steps, reason, step.best_of(contenders))
    return Search(picks, steps, "no_candidates")


def _evidence(
    test: SignificanceTest, question: Question, parameters: SelectionParameters
) -> Evidence:
    if not parameters.is_tested:
        return Evidence(np.full(len(question.candidates), np.nan))
    evidence = test.evidence(question)
    p_values = np.minimum(evidence.p_values * parameters.searches, 1)
    if evidence.strongest_parts is None:  # A test of groups cannot pass what adds nothing to them.
        p_values[question.gains == 0] = 1
    return evidence._replace(p_values=p_values)
