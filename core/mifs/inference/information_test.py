"""The permutation test of the information that a feature's groups add to those of the picks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import nan
from typing import NamedTuple, Self

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.base.ordering import GAIN_TOLERANCE
from mifs.inference.halves import up_and_large
from mifs.inference.moves.permutations import Permutations
from mifs.inference.p_values import corrected_p_values
from mifs.inference.pair_test import pair_evidence
from mifs.inference.parameters import USUAL_RUNS
from mifs.inference.rounds import first_settled
from mifs.inference.significance import ASPECT_ALPHA, Aspects, Evidence, Question, SignificanceTest
from mifs.inference.tested_features import FeaturesAsTested
from mifs.information.counting import Cells


class CountedRuns(NamedTuple):
    """The gains of some candidates so far."""

    by_move: list[Floats]
    """Each by run and candidate."""
    chance_gains: Floats

    @property
    def runs(self) -> int:
        """Without run 0."""
        return len(self.by_move[0]) - 1

    def beside(self, evidence: Evidence) -> Evidence:
        """The evidence, with the gains that go with it."""
        first, strengths = self.by_move[0], dict(evidence.strengths)
        strengths["information"] = first[0] - self.chance_gains
        return evidence._replace(
            runs=self.runs,
            chance_gains=self.chance_gains,
            run_gains=first[: USUAL_RUNS + 1].copy(),
            strengths=strengths,
        )


@dataclass(frozen=True)
class InformationTest(SignificanceTest):
    """Holds each candidate's gain against the best gain of any candidate in each run."""

    features: FeaturesAsTested
    permutations: Permutations
    centre_is_zero: bool
    """Whether 0 parts up from down, and not the median."""

    def evidence(self, question: Question) -> Evidence:
        def judge(counted: CountedRuns) -> Evidence:
            by_move = (corrected_p_values(g, self.permutations.is_panel) for g in counted.by_move)
            return counted.beside(Evidence(reduce(np.maximum, by_move)))

        by_round = map(judge, self.count(question))
        is_fixed = len(self.permutations.rounds) == 1
        return next(by_round) if is_fixed else first_settled(by_round, question)

    def count(self, question: Question) -> Iterator[CountedRuns]:
        """The runs after each round."""
        packed, places = self.features.to_count(question.candidates)
        joint = self.features.joint(question.picks)
        moves = self.permutations.moves(packed, places, joint)
        for by_move in zip(
            *(runs.gains(packed, joint, move, question) for move, runs in moves), strict=True
        ):
            first, *others = by_move
            chance_gains = mean = first[1:].mean(axis=0)
            # Each move misses some of what makes a gain by chance, so the higher mean counts.
            for gains in others:
                chance_gains = np.maximum(mean, gains[1:].mean(axis=0))
                first[1:] *= chance_gains / np.maximum(mean, GAIN_TOLERANCE)
            of_candidates = [gains.take(places, axis=1) for gains in by_move]
            yield CountedRuns(of_candidates, chance_gains[places])

    def pair_evidence(self, question: Question) -> Evidence:
        joint, halves = self.features.joint(question.picks), np.unique(question.candidates)

        def after(runs: int) -> Evidence:
            p_values = np.zeros(len(question.candidates))
            permutations = replace(self.permutations, rounds=(runs,))
            for move, part in permutations.moves(self.features.packed, halves, joint):
                evidence = pair_evidence(question, self.features, joint, move, part)
                p_values = np.maximum(p_values, evidence.p_values)
                if p_values.min() > question.alpha:
                    break  # Another move can only raise them.
            return evidence._replace(p_values=p_values)

        return first_settled(map(after, self.permutations.rounds), question)

    def aspects(self, question: Question) -> Aspects:
        direction_gain, size_gain = self.gains_on_halves(question)
        direction_p_value = self._p_value_on(self._halves[0], question)
        is_size_ahead = size_gain > direction_gain + GAIN_TOLERANCE
        size_decides = is_size_ahead and direction_p_value > ASPECT_ALPHA
        size_p_value = self._p_value_on(self._halves[1], question) if size_decides else nan
        return Aspects(direction_gain, size_gain, direction_p_value, size_p_value, is_size_ahead)

    def gains_on_halves(self, question: Question) -> list[float]:
        """The one candidate's gain on whether the target is up, and on whether it is large."""
        packed, _ = self.features.to_count(question.candidates)
        cells = Cells.of(self.features.joint(question.picks), np.array(self._halves))
        return [gain.item() for gain in packed.gains(cells)]

    def of_target(self, target: Codes) -> Self:
        """The same test, for other groups of the target."""
        return replace(self, permutations=self.permutations.of_target(target))

    def _p_value_on(self, halves: Codes, question: Question) -> float:
        test = replace(self, permutations=self.permutations.of_target(halves).for_aspects())
        return float(test.evidence(question).p_values[0])

    @cached_property
    def _halves(self) -> tuple[Codes, Codes]:
        return up_and_large(self.permutations.mover.values.numbers, self.centre_is_zero)
