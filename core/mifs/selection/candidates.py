"""The features and the target as groups, ready to be counted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.compiled import Codes, Flags, Floats, kernel
from mifs.errors import InputError, listing, quote
from mifs.runtime import Runtime, batches
from mifs.selection.counting import PackedFeatures, pack_features
from mifs.selection.grouping import Grouping, assign_groups, category_edges
from mifs.selection.schema import SelectionParameters
from mifs.selection.trending import groups_known_at_the_time, is_trending
from mifs.table.samples import Samples
from mifs.table.schema import MOST_GROUPS, SkipReason

_VALUES_PER_BATCH = 500_000


@dataclass(frozen=True)
class Candidates:
    names: list[str]
    codes: Codes
    """By feature and row."""
    cramers_v: Floats
    trending: Flags
    scored: PackedFeatures
    tested: PackedFeatures
    """The same as `scored`, but for the edges of trending features."""


class _Feature(NamedTuple):
    codes: Codes
    cramers_v: float
    trending_codes: Codes | None


def group_target(samples: Samples, parameters: SelectionParameters) -> Codes:
    values, name = samples.target, quote(samples.roles.target)
    if values.min() == values.max():
        raise InputError(
            f"The target, {samples.target_in_words}, is constant, so nothing can predict it. "
            "Check the column, or choose another with target."
        )
    if samples.roles.target_kind == "label":
        edges = category_edges(values)
        if len(edges) >= MOST_GROUPS:
            raise InputError(
                f"The target {name} has {len(edges) + 1:,} classes, and at most {MOST_GROUPS} can "
                "be counted. For a number, set targetKind=value."
            )
    elif parameters.target_grouping == "sign":
        edges = np.zeros(1)
        if values.min() > 0 or values.max() < 0:
            raise InputError(
                f"The target, {samples.target_in_words}, always has the same sign. "
                "Set targetGrouping=bins."
            )
    else:
        edges = Grouping(parameters.bin_edges, parameters.target_bins).edges(values)
    return assign_groups(values, edges)


def group_features(
    samples: Samples, target: Codes, parameters: SelectionParameters, runtime: Runtime
) -> tuple[Candidates, dict[str, SkipReason]]:
    """The features that can be counted, and why the others cannot."""
    kind = "tails" if parameters.feature_grouping == "tails" else parameters.bin_edges
    grouping = Grouping(kind, parameters.feature_group_size)
    mind_trends = bool(samples.roles.time) and parameters.permutation != "shuffle"
    names = list(samples.columns)

    def group_batch(batch: slice) -> list[_Feature | SkipReason]:
        return [_group(samples, name, target, grouping, mind_trends) for name in names[batch]]

    parts = batches(len(names), _VALUES_PER_BATCH // len(target))
    outcomes = [one for part in runtime.map("Grouping", group_batch, parts) for one in part]
    features = {n: one for n, one in zip(names, outcomes, strict=True) if isinstance(one, _Feature)}
    skipped = {n: one for n, one in zip(names, outcomes, strict=True) if isinstance(one, str)}
    _check_enough_is_left(samples.skip(skipped))

    codes = np.stack([feature.codes for feature in features.values()])
    trending = np.array([feature.trending_codes is not None for feature in features.values()])
    scored = tested = pack_features(codes)
    if trending.any():
        known = [
            f.codes if f.trending_codes is None else f.trending_codes for f in features.values()
        ]
        tested = pack_features(np.stack(known))
    cramers_v = np.array([feature.cramers_v for feature in features.values()])
    return Candidates(list(features), codes, cramers_v, trending, scored, tested), skipped


def _group(
    samples: Samples, name: str, target: Codes, grouping: Grouping, mind_trends: bool
) -> _Feature | SkipReason:
    values = samples.feature(name)
    is_text = name in samples.categorical
    edges = category_edges(values) if is_text else grouping.edges(values)
    if is_text and len(edges) >= min(MOST_GROUPS, max(len(values) // 2, 3)):
        return "too_many_levels"
    if not len(edges):
        gaps = np.isnan(values)
        # One value and gaps is a flag: the gaps are its other group.
        if gaps.all() or not gaps.any():
            return "empty" if gaps.all() else "constant"
    codes = assign_groups(values, edges)
    trending_codes = None
    is_slow = mind_trends and not is_text and is_trending(values, samples.timeline)
    # Where each value has a group of its own, the edges tell nothing of the future.
    if is_slow and len(category_edges(values)) > len(edges):
        trending_codes = groups_known_at_the_time(values, samples.timeline, grouping)
    return _Feature(codes, _cramers_v(codes, target), trending_codes)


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
