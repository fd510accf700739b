"""Drop picks that later ones made redundant."""

from dataclasses import replace

import numpy as np

from mifs.inference.permutation_test import PermutationTest
from mifs.information.counting import pack_features
from mifs.information.features import Candidates
from mifs.models.stepwise.steps import Pick, Search


def prune(search: Search, candidates: Candidates, test: PermutationTest, alpha: float) -> Search:
    """Test each pick given all the others that are still kept, earliest first.

    To fail that test is not enough, since it has less power than the one that the pick passed. The
    pick must also have lost over half of what it gained beyond chance.
    """
    kept = list(search.picks)

    def is_redundant(pick: Pick) -> bool:
        others = candidates.tested_joint([other.feature for other in kept if other is not pick])
        alone = pack_features(candidates.tested_codes[[pick.feature]])
        (p_value,), (chance_gain,), _ = test.evidence(
            alone, np.array([True]), others, len(kept), "Pruning"
        )
        (gain,) = alone.observed_gains(others, test.mover.target)
        as_tested = pick.run_gains[0] if pick.run_gains else pick.gain
        has_faded = gain - chance_gain < (as_tested - pick.chance_gain) / 2
        return bool(p_value > alpha and has_faded)

    for pick in search.picks[:-1]:
        if not pick.is_forced and is_redundant(pick):
            kept.remove(pick)
    pruned = [pick.feature for pick in search.picks if pick not in kept]
    return replace(search, picks=kept, pruned=pruned)
