"""Features as the tests see them: in groups and as normal scores, both recent if they trend."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import nan
from typing import Any, NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats, Integers
from mifs.base.indexing import join_all
from mifs.base.runtime import Runtime
from mifs.fitting.ranks import Ranked
from mifs.inference.flips.order import RowOrder
from mifs.inference.normal_scores import (
    NormalScores,
    Scores,
    scores_of_categories,
    scores_of_ranks,
    scores_of_shares,
)
from mifs.inference.trending import recent_groups, standing_if_trending
from mifs.information.features import GroupedFeatures, group_features
from mifs.information.grouping import Grouping
from mifs.information.packing import PackedFeatures, pack_features
from mifs.table.prepare.samples import Samples


class _Feature(NamedTuple):
    recent_codes: Codes | None
    scores: Scores | None = None
    rank_correlation: float = nan
    level: Scores | None = None


@dataclass(frozen=True)
class FeaturesAsTested:
    """`packed` is that of `scored`, but for the features that trend."""

    scored: GroupedFeatures
    trending: Flags
    packed: PackedFeatures
    scores: NormalScores | None
    levels: NormalScores | None
    """For each feature of a single series that trends, its scores in the whole sample."""
    rank_correlations: Floats
    """Spearman's with the target. NaN without scores, and where either has no order."""

    def joint(self, picks: list[int]) -> Integers:
        """With both groupings of a trending pick, so that its copy adds nothing in either."""
        recent = [self.packed.codes_of(pick) for pick in picks if self.trending[pick]]
        own = [self.scored.packed.codes_of(pick) for pick in picks]
        return join_all([*own, *recent], len(self.scored.target))

    def to_count(self, candidates: Integers) -> tuple[PackedFeatures, Integers]:
        """Packed features that hold these, and the places of these among them."""
        if len(candidates) == 1:
            return self._pack_alone(int(candidates[0])), np.zeros(1, np.int64)
        return self.packed, candidates

    @cached_property
    def _pack_alone(self) -> Callable[[int], PackedFeatures]:
        """A pick is asked for several times in a row, to describe it."""
        codes_of = self.packed.codes_of
        return lru_cache(maxsize=1)(lambda feature: pack_features(codes_of(feature)[None]))


class Study:
    """Looks at each feature of some samples once."""

    def __init__(self, samples: Samples, minds_trends: bool, order: RowOrder | None) -> None:
        """Only with an order are there scores, which cost a sort of each feature."""
        self._samples, self._minds_trends, self._order = samples, minds_trends, order
        self._target = Ranked(samples.target) if order and samples.has_order else None

    def features(
        self, target: Codes, grouping: Grouping, runtime: Runtime
    ) -> tuple[FeaturesAsTested, Samples]:
        """Those that can be counted, and the samples without the others."""
        studied: dict[str, _Feature] = {}

        def visit(name: str, values: Floats, codes: Codes, groups: int) -> None:
            studied[name] = self._of_one(values, codes, groups, name in self._samples.categories)

        scored, samples = group_features(self._samples, target, grouping, runtime, visit)
        recent, scores, correlations, levels = map(
            list, zip(*map(studied.pop, scored.names), strict=True)
        )
        trending = np.array([one is not None for one in recent])
        packed = _with_recent(scored, recent, runtime) if trending.any() else scored.packed
        in_strips = self._in_strips(scores, runtime), self._in_strips(levels, runtime)
        tested = FeaturesAsTested(scored, trending, packed, *in_strips, np.array(correlations))
        return tested, samples

    def _of_one(self, values: Floats, codes: Codes, groups: int, is_text: bool) -> _Feature:
        if is_text and groups > 2:
            return _Feature(None, scores_of_categories(values) if self._order else None)
        timeline, standing = self._samples.timeline, None
        ranked = Ranked(values) if self._order else None
        if self._minds_trends:
            standing = standing_if_trending(
                values, timeline, groups, ranked.ranks if ranked else None
            )
        recent = None if standing is None else recent_groups(standing, codes, groups)
        if ranked is None:
            return _Feature(recent)
        ranks = ranked.ranks
        correlation = self._target.correlations(ranked).item() if self._target else nan
        if standing is None:
            return _Feature(None, scores_of_ranks(ranks)[None], correlation)
        level = scores_of_ranks(ranks)[None] if timeline.symbol_count == 1 else None
        return _Feature(recent, scores_of_shares(standing)[None], correlation, level)

    def _in_strips(self, by_feature: list[Any], runtime: Runtime) -> NormalScores | None:
        by_feature[:] = (scores for scores in by_feature if scores is not None)
        if not (self._order and by_feature):
            return None
        return NormalScores.of(by_feature, self._order.rows, runtime)


def _with_recent(scored: GroupedFeatures, recent: list[Any], runtime: Runtime) -> PackedFeatures:
    """The list of recent groups is emptied on the way, so that they are never held twice."""
    codes = np.empty((len(recent), len(scored.target)), np.uint8)
    for feature in reversed(range(len(recent))):
        codes[feature] = scored.packed.unpack(feature) if (one := recent.pop()) is None else one
    return pack_features(codes, runtime)
