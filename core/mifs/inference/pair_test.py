"""The permutation test of pairs of features."""

import numpy as np

from mifs.base.arrays import Integers
from mifs.base.runtime import batches
from mifs.inference.moves.mover import Move
from mifs.inference.moves.permutations import Permutations
from mifs.inference.p_values import share_at_least, standardise
from mifs.inference.significance import Evidence, Question
from mifs.inference.tested_features import FeaturesAsTested
from mifs.information.packing import pack_features

_MOST_GROUPS_OF_A_PAIR = 256
_CODES_PER_BLOCK = 1 << 24
_MOST_PAIRS_PER_BLOCK = 2048


def pair_evidence(
    question: Question, features: FeaturesAsTested, joint: Integers, move: Move, runs: Permutations
) -> Evidence:
    """Under one move, in one round. A pair with too many joint groups has p = 1.

    A pair is judged on what it adds to its stronger half, so that a feature which nearly passed
    alone cannot carry a useless one in with it.
    """
    pairs, groups = question.candidates, features.packed.group_counts
    codes = np.array([features.packed.unpack(feature) for feature in range(len(groups))])
    countable = np.flatnonzero(groups[pairs].prod(axis=1) <= _MOST_GROUPS_OF_A_PAIR)
    (alone,) = runs.part(slice(0, 0), 1).gains(features.packed, joint, move, question)
    best_of_run = np.full(len(alone), -np.inf)
    scores, (gains, chance_gains) = np.full(len(pairs), -np.inf), np.zeros((2, len(pairs)))
    # Block by block, since the gains of all pairs in all runs would not fit in memory.
    for batch in batches(
        len(countable), min(_CODES_PER_BLOCK // len(joint), _MOST_PAIRS_PER_BLOCK)
    ):
        block = countable[batch]
        first, second = pairs[block].T
        both = codes[first] + codes[second] * (codes[first].max(axis=1, keepdims=True) + 1)
        (together,) = runs.part(batch, len(countable)).gains(
            pack_features(both), joint, move, question
        )
        stronger_half = np.maximum(alone[:, first], alone[:, second])
        added = standardise(np.maximum(together - stronger_half, 0), runs.is_panel)
        best_of_run = np.maximum(best_of_run, added.max(axis=1))
        scores[block], gains[block] = added[0], together[0]
        chance_gains[block] = together[1:].mean(axis=0)
    p_values, beyond_chance = share_at_least(best_of_run, scores), gains - chance_gains
    return Evidence(
        p_values, len(alone) - 1, chance_gains, gains[None], {"information": beyond_chance}
    )
