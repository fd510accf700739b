"""Whether a pick tells of the direction of the target, or only of its size."""

import numpy as np

from mifs.base.runtime import Runtime
from mifs.inference.significance import ASPECT_ALPHA, Aspects, Question, SignificanceTest
from mifs.models.stepwise.result import Predicts
from mifs.models.stepwise.steps import Search

_STAGE = "Describing the picks"


def aspects_of(search: Search, test: SignificanceTest, runtime: Runtime) -> list[Aspects | None]:
    """For each pick, given the earlier ones and its partner."""
    picks = search.picks

    def judge(step: int) -> Aspects | None:
        if picks[step].finding.aspects and not search.pruned:
            return picks[step].finding.aspects
        pick, given = picks[step], [earlier.feature for earlier in picks[:step]]
        if pick.partner is not None and pick.partner not in given:
            given.append(pick.partner)
        return test.aspects(Question(np.array([pick.feature]), given, step, _STAGE))

    return runtime.map(_STAGE, judge, range(len(picks)))


def verdict(aspects: Aspects) -> Predicts:
    """What the pick predicts, in a word."""
    if aspects.direction_p_value <= ASPECT_ALPHA:
        return "mostly_size" if aspects.is_size_ahead else "direction"
    return "size" if aspects.is_size_ahead and aspects.size_p_value <= ASPECT_ALPHA else "unclear"
