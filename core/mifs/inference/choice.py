"""The test that the parameters ask for, set up for one set of samples."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import standing_by_date
from mifs.fitting.ranks import ranks_of
from mifs.fitting.regression import tamed
from mifs.inference.applicability import has_size, require_meaning
from mifs.inference.combined_test import DIRECTION_LINE, PARTS, CombinedTest, Part
from mifs.inference.flips.contrasts import OrderedTarget
from mifs.inference.flips.flip_test import FlipTest
from mifs.inference.flips.order import RowOrder
from mifs.inference.given_picks import Target
from mifs.inference.information_test import InformationTest
from mifs.inference.moves.mover import Mover
from mifs.inference.moves.permutations import Permutations
from mifs.inference.moves.scheme_choice import has_time_order
from mifs.inference.neutralizing import Neutralized
from mifs.inference.parameters import Aspect, PermutationParameters, Predict, Scheme
from mifs.inference.rounds import Rounds
from mifs.inference.significance import SignificanceTest
from mifs.inference.tested_features import FeaturesAsTested, Study
from mifs.information.grouping import Grouping
from mifs.table.prepare.samples import Samples

_MOST_CLASSES = 10  # Each costs a pass over the table.


@dataclass(frozen=True)
class Testing:
    """Some samples, with their features made ready for the test that the parameters name."""

    samples: Samples
    features: FeaturesAsTested
    scheme: Scheme
    order: RowOrder | None
    """That of the flips. None for a test that has none."""
    parameters: PermutationParameters
    runtime: Runtime

    @classmethod
    def of(
        cls,
        samples: Samples,
        target: Codes,
        grouping: Grouping,
        scheme: Scheme,
        parameters: PermutationParameters,
        runtime: Runtime,
    ) -> Self:
        """Group the features. `scheme` is `parameters.permutation`, as resolved."""
        order = _order(samples, scheme) if parameters.chosen_test == "combined" else None
        study = Study(samples, has_time_order(samples, scheme), order)
        tested, samples = study.features(target, grouping, runtime)
        return cls(samples, tested, scheme, order, parameters, runtime)

    def make_test(self, rounds: Rounds, predict: Predict) -> SignificanceTest:
        """With `predict=direction`, only the mean counts, and not the ranks."""
        if self.order is None:
            return self._information(rounds)
        require_meaning(predict, self.samples)
        outcomes = self._targets(with_standing=predict == "any")
        targets: dict[Aspect, list[OrderedTarget]] = {"direction": outcomes}
        asks_up_or_down = self.parameters.target_grouping == "sign"
        if predict == "size" or (
            predict == "any" and has_size(self.samples) and not asks_up_or_down
        ):
            sizes = outcomes[0]._replace(of_size=True, neutral=self._neutral)
            # The few spells of the market's volatility drown what a feature tells of one symbol's.
            is_pooled = self.order.symbol_count > 1 and not sizes.is_cross_section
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
        target = Target(self.samples, features, targets["direction"][0].order)
        return CombinedTest(target, tests, self._information(rounds), predict, parts)

    def _information(self, rounds: Rounds) -> InformationTest:
        features, given = self.features, self.parameters
        mover = Mover.of(self.samples, features.scored.target, self.scheme, given.cross_section)
        permutations = Permutations(mover, rounds, given.seed, self.runtime)
        return InformationTest(features, permutations, given.target_grouping == "sign")

    def _targets(self, with_standing: bool, as_ranks: bool = False) -> list[OrderedTarget]:
        samples, given, order = self.samples, self.parameters, self.order
        assert order, "Only the combined test has such targets."
        values = (samples.first_step if order.is_time else samples.target)[order.rows]
        targets = [tamed(self._neutral(ranks_of(values)) if as_ranks else values)]
        if not samples.has_order:
            classes, sizes = np.unique(values, return_counts=True)
            commonest = classes[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]]
            targets = [1.0 * (values == one) for one in commonest]
        is_numeric = not samples.has_classes
        if not order.is_time:
            return [OrderedTarget(one, order, 1, is_numeric, False) for one in targets]
        # The sum of feature × return over h rows is that of mean feature × return over one row,
        # in which nothing overlaps.
        span = given.span if samples.roles.target_kind in ("nav", "pnl") else 1
        by_date = given.cross_section
        outcomes = [OrderedTarget(one, order, span, is_numeric, by_date) for one in targets]
        # Ranks show a factor that fat tails hide. But they follow the median, and not the mean.
        if with_standing and is_numeric and order.symbol_count > 1:
            standing = standing_by_date(samples.first_step, samples.timeline.date_starts)
            outcomes.append(
                OrderedTarget(self._neutral(standing[order.rows]), order, span, False, True)
            )
        return outcomes

    def _neutral(self, form: Floats) -> Floats:
        """The ranks and sizes of a neutralized target still follow its exposures, until here."""
        if not self.order or not isinstance(self.samples, Neutralized):
            return form
        return np.asarray(self.samples.neutral(form[None], self.order.rows)[0])


def _order(samples: Samples, scheme: Scheme) -> RowOrder:
    if scheme == "segments":
        return RowOrder.in_time(samples.timeline)
    return RowOrder.independent(len(samples.target))
