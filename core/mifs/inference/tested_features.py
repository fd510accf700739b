"""Features as the tests see them: in groups and as normal scores, both recent if they trend."""

from dataclasses import dataclass
from math import nan
from typing import NamedTuple, Self

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats, Integers
from mifs.base.indexing import join_all
from mifs.base.runtime import Runtime
from mifs.fitting.ranks import RankedTarget, ranks_of
from mifs.inference.normal_scores import (
    NormalScores,
    Scores,
    scores_of_categories,
    scores_of_ranks,
    scores_of_shares,
)
from mifs.inference.trending import recent_groups, standing_if_trending
from mifs.information.features import GroupedFeatures
from mifs.information.packing import PackedFeatures, pack_features
from mifs.table.prepare.samples import Samples


class _Feature(NamedTuple):
    recent_codes: Codes | None
    scores: Scores | None = None
    rank_correlation: float = nan
    level: Scores | None = None


@dataclass(frozen=True)
class FeaturesAsTested:
    """`codes` and `packed` are those of `scored`, but for the features that trend."""

    scored: GroupedFeatures
    trending: Flags
    codes: Codes
    packed: PackedFeatures
    scores: NormalScores | None
    levels: NormalScores | None
    """For each feature of a single series that trends, its scores in the whole sample."""
    rank_correlations: Floats
    """Spearman's with the target. NaN without scores, and where either has no order."""

    @classmethod
    def of(
        cls,
        scored: GroupedFeatures,
        samples: Samples,
        runtime: Runtime,
        *,
        mind_trends: bool,
        with_scores: bool,
    ) -> Self:
        """Without `mind_trends` no feature counts as trending. Scores cost a sort of each."""
        target = RankedTarget(samples.target) if with_scores and samples.has_order else None

        def study(feature: int) -> _Feature:
            name, groups = scored.names[feature], len(scored.edges[feature]) + 1
            values, is_text = samples.feature(name), name in samples.categories
            if is_text and groups > 2:
                return _Feature(None, scores_of_categories(values) if with_scores else None)
            ranks, standing, codes = ranks_of(values) if with_scores else None, None, None
            if mind_trends:
                standing = standing_if_trending(values, samples.timeline, groups, ranks)
            if standing is not None:
                codes = recent_groups(standing, scored.codes[feature])
            if ranks is None:
                return _Feature(codes)
            whole, correlation = (
                scores_of_ranks(ranks)[None],
                target.correlation(ranks) if target else nan,
            )
            if standing is None:
                return _Feature(None, whole, correlation)
            level = whole if samples.timeline.symbol_count == 1 else None
            return _Feature(codes, scores_of_shares(standing)[None], correlation, level)

        stage = "Ranking" if with_scores else "Looking for trends"
        features = runtime.map_columns(stage, study, *scored.codes.shape)
        trending = np.array([one.recent_codes is not None for one in features])
        codes, packed = scored.codes, scored.packed
        if trending.any():
            codes = codes.copy()
            codes[trending] = [one.recent_codes for one in features if one.recent_codes is not None]
            packed = pack_features(codes, runtime)
        scores = _gathered([one.scores for one in features])
        levels = _gathered([one.level for one in features])
        correlations = np.array([one.rank_correlation for one in features])
        return cls(scored, trending, codes, packed, scores, levels, correlations)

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


def _gathered(by_feature: list[Scores | None]) -> NormalScores | None:
    present = [scores for scores in by_feature if scores is not None]
    return NormalScores.of(present) if present else None
