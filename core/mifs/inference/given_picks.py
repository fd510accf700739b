"""The target given the picks: as terms to take out, and in groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats
from mifs.fitting.regression import make_orthonormal, tamed
from mifs.inference.flips.order import RowOrder
from mifs.inference.neutralizing import Neutralized
from mifs.inference.pick_terms import candidate_terms
from mifs.inference.regrouping import regrouped
from mifs.inference.term_choice import Terms, chosen_terms
from mifs.inference.tested_features import FeaturesAsTested
from mifs.table.prepare.samples import Samples

_MOST_CUTS = 10  # Of many groups, a few cuts show which terms matter.


@dataclass(frozen=True)
class Target:
    """The target of some samples, beside their features."""

    samples: Samples
    features: FeaturesAsTested
    order: RowOrder

    def terms(self, picks: list[int]) -> Terms:
        """What these picks say of it, with the rows in `order`."""
        if not picks:
            return Terms(*np.empty((2, 0, len(self.samples.target)), np.float32))
        candidates = candidate_terms(picks, self.features, self.samples, self.order)
        terms = chosen_terms(candidates, self._cuts, self._numbers, self.order)
        if not isinstance(self.samples, Neutralized):
            return terms
        # Only a pick's neutral part is in the target. A proxy of the rest would seem to add to it.
        neutral = self.samples.neutral(terms.of_groups, self.order.rows)
        return Terms(*(np.vstack([some, neutral[: len(some)]]) for some in terms))

    def groups(self, picks: list[int], terms: Terms) -> Codes:
        """Its groups, of which the picks' values tell no more than their joint groups do."""
        # Within symbols, since no move credits what sets symbols apart.
        basis = make_orthonormal(self.order.less_symbol_means(terms.of_groups))
        groups, rows = self.features.scored.target.copy(), self.order.rows
        if len(basis):
            groups[rows] = regrouped(groups[rows], basis, self.features.joint(picks)[rows])
        return groups

    @cached_property
    def _cuts(self) -> list[Flags]:
        groups = self.features.scored.target[self.order.rows]
        highest = int(groups.max())
        return [groups <= cut for cut in range(0, highest, highest // _MOST_CUTS + 1)]

    @cached_property
    def _numbers(self) -> Floats | None:
        return None if self.samples.has_classes else tamed(self.samples.target[self.order.rows])
