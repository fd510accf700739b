"""The features in groups, ready to be counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mifs.compiled import Codes, Flags, Floats, Integers, kernel
from mifs.errors import InputError, listing, quote
from mifs.indexing import join
from mifs.runtime import Runtime, batches
from mifs.selection.counting import PackedFeatures, pack_features
from mifs.selection.grouping import Grouping, assign_groups, category_edges
from mifs.selection.trending import is_trending, recent_groups
from mifs.table.samples import Samples
from mifs.table.schema import MOST_GROUPS, SkipReason

_VALUES_PER_BATCH = 250_000


@dataclass(frozen=True)
class Candidates:
    names: list[str]
    edges: list[Floats]
    cramers_v: Floats
    trending: Flags
    codes: Codes
    """By feature and row."""
    tested_codes: Codes
    """The same, but for the edges of trending features."""

    @cached_property
    def scored(self) -> PackedFeatures:
        return pack_features(self.codes)

    @cached_property
    def tested(self) -> PackedFeatures:
        return pack_features(self.tested_codes) if self.trending.any() else self.scored

    def joint(self, picks: list[int]) -> Integers:
        """Each row's joint group of these features."""
        return _joint(self.codes[picks])

    def tested_joint(self, picks: list[int]) -> Integers:
        """With both groupings of a trending pick, so that its copy adds nothing in either."""
        trending = [pick for pick in picks if self.trending[pick]]
        return _joint(np.vstack([self.codes[picks], self.tested_codes[trending]]))


def _joint(codes: Codes) -> Integers:
    joint = np.zeros(codes.shape[1], np.int64)
    for feature in codes:
        joint = join(joint, feature)
    return joint


class _Feature(NamedTuple):
    edges: Floats
    codes: Codes
    cramers_v: float
    recent_codes: Codes | None


def group_features(
    samples: Samples, target: Codes, grouping: Grouping, mind_trends: bool, runtime: Runtime
) -> tuple[Candidates, Samples]:
    """The features that can be counted, and the samples without those that cannot."""
    names = list(samples.columns)

    def group_batch(batch: slice) -> list[_Feature | SkipReason]:
        return [_group(samples, name, target, grouping, mind_trends) for name in names[batch]]

    parts = batches(len(names), _VALUES_PER_BATCH // len(target))
    outcomes = [one for part in runtime.map("Grouping", group_batch, parts) for one in part]
    left = samples.skip(
        {n: one for n, one in zip(names, outcomes, strict=True) if isinstance(one, str)}
    )
    _check_enough_is_left(left)

    features = [one for one in outcomes if isinstance(one, _Feature)]
    trending = np.array([feature.recent_codes is not None for feature in features])
    codes = tested_codes = np.stack([feature.codes for feature in features])
    if trending.any():
        tested_codes = np.stack(
            [f.codes if f.recent_codes is None else f.recent_codes for f in features]
        )
    cramers_v = np.array([feature.cramers_v for feature in features])
    edges = [feature.edges for feature in features]
    return Candidates(list(left.columns), edges, cramers_v, trending, codes, tested_codes), left


def _group(
    samples: Samples, name: str, target: Codes, grouping: Grouping, mind_trends: bool
) -> _Feature | SkipReason:
    values = samples.feature(name)
    is_text = name in samples.categories
    edges = category_edges(values) if is_text else grouping.edges(values)
    if is_text and len(edges) >= min(MOST_GROUPS, max(len(values) // 2, 3)):
        return "too_many_levels"
    if not len(edges):
        gaps = np.isnan(values)
        # One value and gaps is a flag: the gaps are its other group.
        if gaps.all() or not gaps.any():
            return "empty" if gaps.all() else "constant"
    codes = assign_groups(values, edges)
    recent_codes = None
    is_slow = mind_trends and not is_text and is_trending(values, samples.timeline)
    # Where each value has a group of its own, there are no edges to move.
    if is_slow and len(category_edges(values)) > len(edges):
        recent_codes = recent_groups(values, codes, samples.timeline)
    return _Feature(edges, codes, _cramers_v(codes, target), recent_codes)


def _check_enough_is_left(samples: Samples) -> None:
    why = {name: reason for reason, names in samples.columns_skipped.items() for name in names}
    for name in samples.roles.required:
        if name in why:
            raise InputError(
                f"include names {quote(name)}, which is skipped as {why[name]}. Take it out."
            )
    if not samples.columns:
        reasons = (f"{why}: {listing(names)}" for why, names in samples.columns_skipped.items())
        raise InputError(f"No column can be a feature ({'; '.join(reasons)}). Add some that vary.")


@kernel
def _cramers_v(codes: Codes, target: Codes) -> float:
    """From 0 to 100, without continuity correction. No group of either is empty."""
    counts = np.zeros((codes.max() + 1, target.max() + 1), np.int64)
    for row in range(len(codes)):
        counts[codes[row], target[row]] += 1
    by_feature, by_target = counts.sum(axis=1), counts.sum(axis=0)
    chi_square = 0.0
    for group in range(len(by_feature)):
        for outcome in range(len(by_target)):
            expected = by_feature[group] * by_target[outcome] / len(codes)
            chi_square += (counts[group, outcome] - expected) ** 2 / expected
    freedom = min(len(by_feature), len(by_target)) - 1
    return float(100 * min(np.sqrt(chi_square / len(codes) / freedom), 1.0))
