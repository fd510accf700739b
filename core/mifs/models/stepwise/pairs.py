"""The search over pairs, for features that tell nothing alone and much together."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats, Integers
from mifs.base.ordering import highest
from mifs.base.runtime import batches
from mifs.inference.moves import Move
from mifs.inference.permutation_test import PermutationTest, share_at_least, standardise
from mifs.information.counting import pack_features
from mifs.information.features import Candidates
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.steps import Pick

_MOST_GROUPS_OF_A_PAIR = 256
_CODES_PER_BLOCK = 1 << 24
_MOST_PAIRS_PER_BLOCK = 2048


def best_pair(
    candidates: Candidates,
    taken: list[int],
    eligible: Flags,
    test: PermutationTest,
    parameters: SelectionParameters,
) -> tuple[Pick, Pick] | None:
    """The pair with the highest gain among those that pass, its stronger half first.

    A pair is judged on what it adds to its stronger half, so that a feature which nearly passed
    alone cannot carry a useless one in with it.
    """
    pairs = _countable_pairs(candidates.tested_codes, eligible)
    if not len(pairs):
        return None
    joint = candidates.tested_joint(taken)
    p_values = np.zeros(len(pairs))
    for move in test.moves(candidates.tested, eligible, joint):
        found = _test_pairs(pairs, candidates, joint, len(taken), move, test)
        p_values = np.maximum(p_values, found.p_values * parameters.searches)
        if not (p_values <= parameters.alpha).any():
            return None
    best = highest(found.gains, p_values <= parameters.alpha)
    alone = candidates.tested.observed_gains(joint, test.mover.target).round(12)
    stronger, weaker = sorted(pairs[best].tolist(), key=lambda half: -alone[half])
    figures = found.gains[best], p_values[best], found.chance_gains[best]
    return Pick(stronger, *figures, partner=weaker), Pick(weaker, *figures, partner=stronger)


class _Findings(NamedTuple):
    p_values: Floats
    gains: Floats
    chance_gains: Floats


def _test_pairs(
    pairs: Integers,
    candidates: Candidates,
    joint: Integers,
    step: int,
    move: Move,
    test: PermutationTest,
) -> _Findings:
    """Block by block, since the gains of all pairs in all runs would not fit in memory."""
    codes, stage = candidates.tested_codes, f"Testing pairs at step {step + 1}"
    alone = test.part(slice(0, 0), 1).gains(candidates.tested, joint, move, step, stage)
    best_of_run = np.full(test.runs + 1, -np.inf)
    scores, gains, chance_gains = np.empty((3, len(pairs)))
    for block in batches(len(pairs), min(_CODES_PER_BLOCK // len(joint), _MOST_PAIRS_PER_BLOCK)):
        first, second = pairs[block].T
        both = codes[first] + codes[second] * (codes[first].max(axis=1, keepdims=True) + 1)
        together = test.part(block, len(pairs)).gains(pack_features(both), joint, move, step, stage)
        stronger_half = np.maximum(alone[:, first], alone[:, second])
        added = standardise(np.maximum(together - stronger_half, 0), test.is_panel)
        best_of_run = np.maximum(best_of_run, added.max(axis=1))
        scores[block], gains[block], chance_gains[block] = (
            added[0],
            together[0],
            together[1:].mean(axis=0),
        )
    return _Findings(share_at_least(best_of_run, scores), gains, chance_gains)


def _countable_pairs(codes: Codes, eligible: Flags) -> Integers:
    features = np.flatnonzero(eligible)
    pairs = features[np.column_stack(np.triu_indices(len(features), 1))]
    groups = codes.max(axis=1).astype(np.int64) + 1
    countable: Integers = pairs[groups[pairs].prod(axis=1) <= _MOST_GROUPS_OF_A_PAIR]
    return countable
