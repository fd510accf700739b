"""The default test: direction, size and information in one p-value, given the picks' values."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.base.runtime import Runtime
from mifs.inference.combining import Family, combine
from mifs.inference.flips.flip_test import Flips, FlipTest
from mifs.inference.flips.sums import HIGH_TAIL, LINE, LOW_TAIL, SQUARE
from mifs.inference.given_picks import Target
from mifs.inference.information_test import CountedRuns, InformationTest
from mifs.inference.p_values import standardise
from mifs.inference.parameters import MOST_RUNS, USUAL_RUNS, Aspect, Predict
from mifs.inference.rounds import favourite, first_settled, plainly_passes
from mifs.inference.significance import ASPECT_ALPHA, Aspects, Evidence, Question, SignificanceTest
from mifs.inference.term_choice import Terms


class Part(NamedTuple):
    """Some curves, tested by flipping signs."""

    aspect: Aspect
    curves: list[int]
    share: float
    """Of alpha. Those that are tested share all of it, in these proportions."""


DIRECTION_LINE = Part("direction", [LINE], 0.55)
PARTS = (
    DIRECTION_LINE,
    Part("direction", [SQUARE, HIGH_TAIL, LOW_TAIL], 0.17),
    Part("size", [LINE], 0.08),
    Part("size", [SQUARE, HIGH_TAIL, LOW_TAIL], 0.03),
)
_INFORMATION_SHARE = 0.17
_MOVES_BESIDE_FLIPS = 800  # More would hardly change the p-value of a feature that flips found.


@dataclass(frozen=True)
class CombinedTest(SignificanceTest):
    """A run flips signs for direction and size, moves rows, and keeps its rarest figure."""

    target: Target
    flip_tests: Mapping[Aspect, FlipTest]
    information: InformationTest
    predict: Predict
    """Only `any` brings the information test, and all parts."""
    parts: Collection[Part] = PARTS

    def evidence(self, question: Question) -> Evidence:
        terms = self.target.terms(question.picks)
        flips = self._flips(question, terms, self.information.permutations.runtime)
        if self.predict == "any":
            by_round = self._with_information(question, terms, flips)
        elif self.predict in flips:
            rounds = self.information.permutations.rounds
            by_round = (self._of_one_aspect(flips, runs, question) for runs in rounds)
        else:
            return Evidence(np.ones(len(question.candidates)))
        evidence = first_settled(by_round, question)
        place = None if question.gains is None else favourite(evidence, question)
        if place is None:
            return evidence
        alone = question._replace(
            candidates=question.candidates[[place]], alpha=ASPECT_ALPHA, gains=None, settings=1
        )
        its_flips = {aspect: one.of_one(place) for aspect, one in flips.items()}
        return evidence._replace(aspects={place: self._aspects(alone, its_flips)})

    def pair_evidence(self, question: Question) -> Evidence:
        groups = self.target.groups(question.picks, self.target.terms(question.picks))
        return self.information.of_target(groups).pair_evidence(question)

    def aspects(self, question: Question) -> Aspects:
        terms = self.target.terms(question.picks)
        return self._aspects(question, self._flips(question, terms, Runtime()))

    def _aspects(self, question: Question, flips: Mapping[Aspect, Flips]) -> Aspects:
        direction_p_value, size_p_value = (
            combine([self._families({a: flips[a]}, USUAL_RUNS)]).p_values[0] if a in flips else 1.0
            for a in ("direction", "size")
        )
        is_direction, is_size = direction_p_value <= ASPECT_ALPHA, size_p_value <= ASPECT_ALPHA
        if not is_direction and not is_size and self.predict == "any":
            return self.information.aspects(question)  # An interaction, or a shape of its own.

        gains = self.information.gains_on_halves(question)
        is_size_ahead = is_size and (
            not is_direction or _is_stronger(flips, "size", "direction")[0]
        )
        found = Aspects(gains[0], gains[1], direction_p_value, size_p_value, bool(is_size_ahead))
        if not (is_direction or is_size) or not self.target.samples.has_order:
            return found
        shape, sign = flips["size" if is_size_ahead else "direction"].shape(0)
        return found._replace(shape=shape, sign=sign)

    def _flips(self, question: Question, terms: Terms, runtime: Runtime) -> dict[Aspect, Flips]:
        found = {a: test.flips(question, terms, runtime) for a, test in self.flip_tests.items()}
        return {aspect: flips for aspect, flips in found.items() if flips}

    def _families(self, flips: Mapping[Aspect, Flips], runs: int) -> list[Family]:
        by_curve = {aspect: one.highest_by_run(runs) for aspect, one in flips.items()}

        def family(part: Part) -> Family:
            observed = (flips[part.aspect].t_values[part.curves] ** 2).max(axis=0)
            highest = np.append(observed.max(), by_curve[part.aspect][part.curves].max(axis=0))
            return Family(part.aspect, part.share, observed, highest, flips[part.aspect].blocks)

        return [family(part) for part in self.parts if part.aspect in flips]

    def _of_one_aspect(
        self, flips: Mapping[Aspect, Flips], runs: int, question: Question
    ) -> Evidence:
        if self.predict == "direction":
            evidence = self._of_flips(flips, runs, question)
            return evidence._replace(preference=evidence.strengths["direction"])
        evidence = self._of_flips({"size": flips["size"]}, runs, question)
        # A feature that moves the mean also moves the distance from it.
        is_direction = _is_stronger(flips, "direction", "size")
        return evidence._replace(
            p_values=np.where(is_direction, 1, evidence.p_values), may_fall=False
        )

    def _with_information(
        self, question: Question, terms: Terms, flips: Mapping[Aspect, Flips]
    ) -> Iterator[Evidence]:
        test = self.information.of_target(self.target.groups(question.picks, terms))
        is_panel = test.permutations.is_panel
        inflation = flips["direction"].inflation if "direction" in flips else 1.0

        def information(gains: Floats, runs: int) -> Family:
            # A factor's lucky mean return makes a gain that no run shows, since a run breaks the
            # symbols' exposure to it. The direction test has measured that luck.
            excess = np.maximum(gains[0] - gains[1:].mean(axis=0), 0)
            scores = standardise(
                np.vstack([gains[0] - excess * (1 - 1 / inflation), gains[1:]]), is_panel
            )
            scores = scores * np.abs(scores) if is_panel else scores
            first, later = np.split(scores.max(axis=1), [1])
            highest = np.append(first, np.resize(later, runs))  # Too few moves are used again.
            return Family("information", _INFORMATION_SHARE, scores[0], highest)

        def judged(families: list[Family], counted: CountedRuns, runs: int) -> Evidence:
            by_move = [[*families, information(gains, runs)] for gains in counted.by_move]
            return counted.beside(combine(by_move))._replace(runs=runs)

        rounds, counts = test.permutations.rounds, test.count(question)
        for runs in rounds:
            families = self._families(flips, runs)
            if runs <= max(_MOVES_BESIDE_FLIPS, rounds[0]):
                counted = next(counts)
            evidence = judged(families, counted, runs)
            if counted.runs < runs and _rests_on_moves(evidence, question):
                counted = next(one for one in counts if one.runs == runs)
                evidence = judged(families, counted, runs)
            yield evidence
            if flips and runs < USUAL_RUNS <= rounds[-1]:
                yield from self._if_flips_suffice(evidence, flips, question)

    def _if_flips_suffice(
        self, so_far: Evidence, flips: Mapping[Aspect, Flips], question: Question
    ) -> Iterator[Evidence]:
        """A favourite that no flip reaches needs no more moves, which cost far more."""
        place, strict = favourite(so_far, question), question.alpha / question.settings
        if place is None:
            return
        share = sum(part.share for part in self.parts if part.aspect in flips)
        rounds = self.information.permutations.rounds[1:] if question.settings > 1 else [USUAL_RUNS]
        for runs in rounds:
            alone = self._of_flips(flips, runs, question)
            if alone.p_values[place] * USUAL_RUNS >= 1:
                return
            p_values = alone.p_values * (share + _INFORMATION_SHARE) / share
            parts = np.array([so_far.strongest_parts, alone.strongest_parts])
            evidence = so_far._replace(
                p_values=np.minimum(p_values, so_far.p_values),
                runs=runs,
                strongest_parts=np.where(p_values < so_far.p_values, parts[1], parts[0]),
                is_bound=alone.is_bound,
            )
            if question.settings == 1 or plainly_passes(evidence, strict, place):
                yield evidence

    def _of_flips(self, flips: Mapping[Aspect, Flips], runs: int, question: Question) -> Evidence:
        evidence = combine([self._families(flips, runs)])
        if question.settings == 1:
            return evidence
        # A sweep needs finer p-values than a few runs give. For a strong feature, a bound will do.
        parts = [part for part in self.parts if part.aspect in flips]
        by_part = [flips[part.aspect].most_p_values(part.curves) / part.share for part in parts]
        bounds = np.min(by_part, axis=0) * sum(part.share for part in parts)
        bounds = np.maximum(bounds, 1 / MOST_RUNS)  # The flips are a model, and good only so far.
        return evidence._replace(
            p_values=np.minimum(evidence.p_values, bounds), is_bound=bounds < evidence.p_values
        )


def _rests_on_moves(evidence: Evidence, question: Question) -> bool:
    place = favourite(evidence, question)
    return place is not None and evidence.about(place).found_by == "information"


def _is_stronger(flips: Mapping[Aspect, Flips], first: Aspect, second: Aspect) -> Flags:
    """By candidate. The second aspect has been tested."""
    theirs = np.abs(flips[second].t_values).max(axis=0)
    return np.asarray((np.abs(flips[first].t_values).max(axis=0) if first in flips else 0) > theirs)
