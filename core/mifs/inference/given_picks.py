"""The target given the picks: as terms to take out, and in groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.fitting.regression import less_group_means, orthonormal, tamed
from mifs.inference.pick_terms import pick_terms
from mifs.inference.regrouping import regrouped
from mifs.inference.tested_features import FeaturesAsTested
from mifs.table.prepare.samples import Samples

_MOST_CUTS = 10  # Of many groups, a few cuts show which terms matter.


@dataclass(frozen=True)
class Target:
    """The target of some samples, beside their features."""

    samples: Samples
    features: FeaturesAsTested

    def terms(self, picks: list[int]) -> Floats:
        """By term and row: what these picks say of it."""
        if not picks:
            return np.empty((0, len(self.samples.target)))
        return pick_terms(picks, self.features, self.samples, self._forms)

    def groups(self, picks: list[int], terms: Floats) -> Codes:
        """Its groups, of which the picks' values tell no more than their joint groups do."""
        # Within symbols, since no move credits what sets symbols apart.
        basis = orthonormal(less_group_means(terms, self.samples.timeline.symbols))
        groups = self.features.scored.target
        return regrouped(groups, basis, self.features.joint(picks)) if len(basis) else groups

    @cached_property
    def _forms(self) -> Floats:
        """By form and row: all that a term may explain."""
        groups = self.features.scored.target
        cuts = np.arange(groups.max())[:: int(groups.max()) // _MOST_CUTS + 1]
        flags = 1.0 * (groups <= cuts[:, None])
        if self.samples.has_classes:
            return np.asarray(flags)
        return np.vstack([tamed(self.samples.target), flags])
