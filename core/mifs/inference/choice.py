"""The test that the parameters ask for, set up for one set of samples."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import standing_by_date
from mifs.fitting.ranks import ranks_of
from mifs.fitting.regression import tamed
from mifs.inference.combined_test import DIRECTION_LINE, PARTS, CombinedTest, Part
from mifs.inference.flips.contrasts import OrderedTarget
from mifs.inference.flips.flip_test import FlipTest
from mifs.inference.given_picks import Target
from mifs.inference.information_test import InformationTest
from mifs.inference.moves.mover import Mover
from mifs.inference.moves.permutations import Permutations
from mifs.inference.moves.scheme_choice import has_time_order
from mifs.inference.parameters import Aspect, PermutationParameters, Predict, Scheme
from mifs.inference.rounds import Rounds
from mifs.inference.significance import SignificanceTest
from mifs.inference.tested_features import FeaturesAsTested
from mifs.information.features import GroupedFeatures
from mifs.table.prepare.samples import Samples

_MOST_CLASSES = 10  # Each costs a pass over the table.


@dataclass(frozen=True)
class Testing:
    """Some samples, with their features made ready for the test that the parameters name."""

    samples: Samples
    features: FeaturesAsTested
    scheme: Scheme
    parameters: PermutationParameters
    runtime: Runtime

    @classmethod
    def of(
        cls,
        samples: Samples,
        features: GroupedFeatures,
        scheme: Scheme,
        parameters: PermutationParameters,
        runtime: Runtime,
    ) -> Self:
        """`scheme` is `parameters.permutation`, as resolved."""
        tested = FeaturesAsTested.of(
            features,
            samples,
            runtime,
            mind_trends=has_time_order(samples, scheme),
            with_scores=parameters.chosen_test == "combined",
        )
        return cls(samples, tested, scheme, parameters, runtime)

    def make_test(self, rounds: Rounds, predict: Predict) -> SignificanceTest:
        """With `predict=direction`, only the mean counts, and not the ranks."""
        if self.features.scores is None:
            return self._information(rounds)
        outcomes = self._targets(with_standing=predict == "any")
        targets: dict[Aspect, list[OrderedTarget]] = {"direction": outcomes}
        if predict != "direction" and not self.samples.has_classes:
            sizes = outcomes[0]._replace(of_size=True)
            # The few spells of the market's volatility drown what a feature tells of one symbol's.
            is_pooled = sizes.is_panel and not sizes.is_cross_section
            targets["size"] = [sizes, *[sizes._replace(is_cross_section=True)] * is_pooled]
        return self._combined(targets, rounds, predict, PARTS)

    def make_correlation_test(self, rounds: Rounds, of_ranks: bool) -> SignificanceTest:
        """The straight line of direction alone, for the target's values or for its ranks."""
        targets = self._targets(with_standing=of_ranks, as_ranks=of_ranks)
        return self._combined({"direction": targets}, rounds, "direction", [DIRECTION_LINE])

    def _combined(
        self,
        targets: dict[Aspect, list[OrderedTarget]],
        rounds: Rounds,
        predict: Predict,
        parts: Collection[Part],
    ) -> CombinedTest:
        features, seed = self.features, self.parameters.seed
        tests = {aspect: FlipTest(outcomes, features, seed) for aspect, outcomes in targets.items()}
        target = Target(self.samples, features)
        return CombinedTest(target, tests, self._information(rounds), predict, parts)

    def _information(self, rounds: Rounds) -> InformationTest:
        features, given = self.features, self.parameters
        mover = Mover.of(self.samples, features.scored.target, self.scheme, given.cross_section)
        permutations = Permutations(mover, rounds, given.seed, self.runtime)
        return InformationTest(features, permutations, given.target_grouping == "sign")

    def _targets(self, with_standing: bool, as_ranks: bool = False) -> list[OrderedTarget]:
        samples, given, is_time = self.samples, self.parameters, self.scheme == "segments"
        values = samples.first_step if is_time else samples.target
        targets = [tamed(ranks_of(values) if as_ranks else values)]
        if not samples.has_order:
            classes, sizes = np.unique(samples.target, return_counts=True)
            commonest = classes[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]]
            targets = [1.0 * (samples.target == one) for one in commonest]
        is_numeric = not samples.has_classes
        if not is_time:
            return [OrderedTarget.independent(one, is_numeric) for one in targets]
        # The sum of feature × return over h rows is that of mean feature × return over one row,
        # in which nothing overlaps.
        span = given.span if samples.roles.target_kind in ("nav", "pnl") else 1
        timeline, by_date = samples.timeline, given.cross_section
        outcomes = [
            OrderedTarget.in_time(one, timeline, span, is_numeric, by_date) for one in targets
        ]
        # Ranks show a factor that fat tails hide. But they follow the median, and not the mean.
        if with_standing and is_numeric and timeline.symbol_count > 1:
            standing = standing_by_date(samples.first_step, timeline.dates)
            outcomes.append(OrderedTarget.in_time(standing, timeline, span, False, True))
        return outcomes
