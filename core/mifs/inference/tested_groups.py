"""The groups on which features are tested: their own, or for one that trends, recent ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mifs.base.arrays import Codes, Flags, Integers
from mifs.base.indexing import join_all
from mifs.base.runtime import Runtime
from mifs.inference.trending import recent_groups, standing_if_trending
from mifs.information.features import GroupedFeatures
from mifs.information.packing import PackedFeatures, pack_features
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class FeaturesAsTested:
    """`codes` and `packed` are those of `scored`, but for the features that trend."""

    scored: GroupedFeatures
    trending: Flags
    codes: Codes
    packed: PackedFeatures

    @classmethod
    def of(
        cls, scored: GroupedFeatures, samples: Samples, mind_trends: bool, runtime: Runtime
    ) -> Self:
        """Without `mind_trends`, no feature counts as trending."""

        def regroup(feature: int) -> Codes | None:
            name, groups = scored.names[feature], len(scored.edges[feature]) + 1
            if not mind_trends or name in samples.categories:
                return None
            standing = standing_if_trending(samples.feature(name), samples.timeline, groups)
            return None if standing is None else recent_groups(standing, scored.codes[feature])

        recent = runtime.map_columns("Looking for trends", regroup, *scored.codes.shape)
        trending = np.array([codes is not None for codes in recent])
        if not trending.any():
            return cls(scored, trending, scored.codes, scored.packed)
        codes = scored.codes.copy()
        codes[trending] = [one for one in recent if one is not None]
        return cls(scored, trending, codes, pack_features(codes, runtime))

    def joint(self, picks: list[int]) -> Integers:
        """With both groupings of a trending pick, so that its copy adds nothing in either."""
        recent = [self.codes[pick] for pick in picks if self.trending[pick]]
        own = [self.scored.codes[pick] for pick in picks]
        return join_all([*own, *recent], self.codes.shape[1])

    def to_count(self, candidates: Integers) -> tuple[PackedFeatures, Integers]:
        """Packed features that hold these, and the places of these among them."""
        if len(candidates) == 1:
            return pack_features(self.codes[candidates]), np.zeros(1, np.int64)
        return self.packed, candidates
