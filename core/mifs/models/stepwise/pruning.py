"""Drop picks that later ones made redundant."""

import numpy as np

from mifs.inference.significance import Question, SignificanceTest
from mifs.models.stepwise.steps import Pick, Search


def prune(search: Search, test: SignificanceTest, alpha: float) -> Search:
    """Test each pick given all the others that are still kept, earliest first.

    To fail that test is not enough, since it has less power than the one that the pick passed. The
    pick must also have lost over half of its strength in the part of the test that found it.
    """
    kept, pruned = list(search.picks), []

    def is_redundant(pick: Pick) -> bool:
        others = [other.feature for other in kept if other is not pick]
        question = Question(np.array([pick.feature]), others, len(kept), "Pruning", alpha)
        now = test.evidence(question).about(0)
        return bool(now.p_value > alpha and not pick.finding.holds_in(now))

    for pick in search.picks[:-1]:
        if not pick.is_forced and is_redundant(pick):
            kept.remove(pick)
            pruned.append(pick.feature)
    return search._replace(picks=tuple(kept), pruned=tuple(pruned))
