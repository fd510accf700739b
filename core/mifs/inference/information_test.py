"""The permutation test of the information that a feature's groups add to those of the picks."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import nan
from typing import Literal

import numpy as np

from mifs.base.arrays import Codes
from mifs.base.ordering import GAIN_TOLERANCE
from mifs.base.runtime import Runtime
from mifs.inference.halves import up_and_large
from mifs.inference.p_values import corrected_p_values
from mifs.inference.pair_test import pair_evidence
from mifs.inference.permutations import Permutations
from mifs.inference.significance import ASPECT_ALPHA, Aspects, Evidence, Question, SignificanceTest
from mifs.inference.tested_groups import FeaturesAsTested

_RUNS_SHOWN = 200
_RUNS_FOR_ASPECTS = 59  # Enough to decide at 5%.


@dataclass(frozen=True)
class InformationTest(SignificanceTest):
    """Holds each candidate's gain against the best gain of any candidate in each run."""

    features: FeaturesAsTested
    permutations: Permutations
    centre: Literal["median", "zero"] | None
    """What parts up from down. None for classes."""

    def evidence(self, question: Question) -> Evidence:
        packed, places = self.features.to_count(question.candidates)
        joint = self.features.joint(question.picks)
        by_move = [
            runs.gains(packed, joint, move, question)
            for move, runs in self.permutations.moves(packed, places, joint)
        ]
        first, *others = by_move
        chance_gains = mean = first[1:].mean(axis=0)
        # Each move misses some of what makes a gain by chance, so the first gets the higher mean.
        for gains in others:
            chance_gains = np.maximum(mean, gains[1:].mean(axis=0))
            first[1:] *= chance_gains / np.maximum(mean, GAIN_TOLERANCE)
        is_panel = self.permutations.is_panel
        p_values = reduce(np.maximum, (corrected_p_values(g[:, places], is_panel) for g in by_move))
        return Evidence(p_values, chance_gains[places], first[: _RUNS_SHOWN + 1, places])

    def pair_evidence(self, question: Question, alpha: float) -> Evidence | None:
        joint, halves = self.features.joint(question.picks), np.unique(question.candidates)
        p_values = np.zeros(len(question.candidates))
        for move, runs in self.permutations.moves(self.features.packed, halves, joint):
            evidence = pair_evidence(question, self.features, joint, move, runs)
            p_values = np.maximum(p_values, evidence.p_values)
            if p_values.min() > alpha:
                return None
        return evidence._replace(p_values=p_values)

    def aspects(self, question: Question) -> Aspects | None:
        if not self.centre:
            return None
        of_direction, of_size = self._tests_of_halves
        direction = of_direction.evidence(question).about(0)
        packed, _ = self.features.to_count(question.candidates)
        is_large = of_size.permutations.mover.target
        (size_gain,) = packed.observed_gains(self.features.joint(question.picks), is_large)
        is_size_ahead = size_gain > direction.gain + GAIN_TOLERANCE
        size_decides = is_size_ahead and direction.p_value > ASPECT_ALPHA
        size_p_value = of_size.evidence(question).p_values[0] if size_decides else nan
        return Aspects(direction.gain, size_gain, direction.p_value, size_p_value, is_size_ahead)

    @cached_property
    def _tests_of_halves(self) -> list["InformationTest"]:
        def test_of(target: Codes) -> InformationTest:
            runs = Permutations(replace(mover, target=target), _RUNS_FOR_ASPECTS, seed, Runtime())
            return replace(self, permutations=runs)

        mover, seed = self.permutations.mover, self.permutations.seed
        return list(map(test_of, up_and_large(mover.values, self.centre == "zero")))
