"""The features in groups, ready to be counted."""

from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats, Integers
from mifs.base.compiling import kernel
from mifs.base.indexing import join
from mifs.base.runtime import Runtime
from mifs.inference.trending import is_trending, recent_groups
from mifs.information.counting import PackedFeatures, pack_features
from mifs.information.grouping import Grouping, assign_groups, category_edges
from mifs.table.data_report import SkipReason
from mifs.table.prepare.samples import Samples

_FEW_CELLS = 9


@dataclass
class Candidates:
    names: list[str]
    edges: list[Floats]
    cramers_v: Floats
    trending: Flags
    codes: Codes
    """By feature and row."""
    tested_codes: Codes
    """The same, but for the edges of trending features."""
    scored: PackedFeatures
    tested: PackedFeatures
    target: Codes
    _gains: dict[tuple[int, ...], Floats] = field(default_factory=dict)
    _latest: tuple[list[int], Integers] = ([], np.empty(0, np.int64))

    def gains(self, picks: list[int]) -> Floats:
        """What each feature adds to these."""
        if (key := tuple(picks)) not in self._gains:
            self._gains[key] = self.scored.observed_gains(self.joint(picks), self.target)
        return self._gains[key]

    def learn_from_test(self, picks: list[int], gains_by_run: Floats) -> None:
        """Run 0 of a test has counted the same gains, unless it took other edges."""
        if len(gains_by_run) and self.tested is self.scored:
            self._gains[tuple(picks)] = gains_by_run[0].copy()

    def joint(self, picks: list[int]) -> Integers:
        """Each row's joint group of these features. The next call mostly just adds one."""
        known, joint = self._latest
        if not known or known != picks[: len(known)]:
            known, joint = [], np.zeros(len(self.target), np.int64)
        joint = reduce(join, (self.codes[pick] for pick in picks[len(known) :]), joint)
        self._latest = picks, joint  # In one step, since threads share it.
        return joint

    def tested_joint(self, picks: list[int]) -> Integers:
        """With both groupings of a trending pick, so that its copy adds nothing in either."""
        trending = (self.tested_codes[pick] for pick in picks if self.trending[pick])
        return reduce(join, trending, self.joint(picks))


class _Feature(NamedTuple):
    edges: Floats
    cramers_v: float
    recent_codes: Codes | None


def group_features(
    samples: Samples, target: Codes, grouping: Grouping, mind_trends: bool, runtime: Runtime
) -> tuple[Candidates, Samples]:
    """The features that can be counted, and the samples without those that cannot."""
    names = list(samples.columns)
    codes = np.empty((len(names), len(target)), np.uint8)

    def group(number: int) -> _Feature | SkipReason:
        values, is_text = samples.feature(names[number]), names[number] in samples.categories
        edges = category_edges(values) if is_text else grouping.edges(values)
        if reason := _why_uncountable(samples, values, edges, is_text):
            return reason
        codes[number] = assign_groups(values, edges)
        recent_codes = None
        if mind_trends and not is_text and is_trending(values, samples.timeline):
            recent_codes = recent_groups(values, codes[number], samples.timeline)
        return _Feature(edges, _cramers_v(codes[number], target), recent_codes)

    outcomes = runtime.map_columns("Grouping", group, *codes.shape)
    skipped = {name: one for name, one in zip(names, outcomes, strict=True) if isinstance(one, str)}
    left = samples.skip(skipped)
    features = [one for one in outcomes if isinstance(one, _Feature)]
    usable = codes[[name not in skipped for name in names]] if skipped else codes
    return _as_candidates(list(left.columns), features, usable, target, runtime), left


def _why_uncountable(
    samples: Samples, values: Floats, edges: Floats, is_text: bool
) -> SkipReason | None:
    if is_text and samples.has_too_many_levels(len(edges) + 1):
        return "too_many_levels"
    if len(edges):
        return None
    # One value and gaps is a flag: the gaps are its other group.
    gaps = np.isnan(values)
    return "empty" if gaps.all() else None if gaps.any() else "constant"


def _as_candidates(
    names: list[str], features: list[_Feature], codes: Codes, target: Codes, runtime: Runtime
) -> Candidates:
    trending = np.array([feature.recent_codes is not None for feature in features])
    tested_codes = codes
    scored = tested = pack_features(codes, runtime)
    if trending.any():
        tested_codes = codes.copy()
        tested_codes[trending] = [f.recent_codes for f in features if f.recent_codes is not None]
        tested = pack_features(tested_codes, runtime)
    edges = [feature.edges for feature in features]
    cramers_v = np.array([feature.cramers_v for feature in features])
    return Candidates(
        names, edges, cramers_v, trending, codes, tested_codes, scored, tested, target
    )


@kernel
def _cross_counts(codes: Codes, target: Codes) -> Integers:
    counts = np.zeros((codes.max() + 1, target.max() + 1), np.int64)
    if counts.size > _FEW_CELLS:
        for row in range(len(codes)):
            counts[codes[row], target[row]] += 1
        return counts
    # A vector pass for each cell beats increments that wait on each other.
    for group, outcome in np.ndindex(counts.shape):
        wanted, count = (np.uint8(group), np.uint8(outcome)), np.uint32(0)
        for row in range(len(codes)):
            count = np.add(count, np.uint32((codes[row] == wanted[0]) & (target[row] == wanted[1])))
        counts[group, outcome] = count
    return counts


@kernel
def _cramers_v(codes: Codes, target: Codes) -> float:
    """From 0 to 100, without continuity correction. No group of either is empty."""
    counts = _cross_counts(codes, target)
    by_feature, by_target = counts.sum(axis=1), counts.sum(axis=0)
    chi_square = 0.0
    for group in range(len(by_feature)):
        for outcome in range(len(by_target)):
            expected = by_feature[group] * by_target[outcome] / len(codes)
            chi_square += (counts[group, outcome] - expected) ** 2 / expected
    freedom = min(len(by_feature), len(by_target)) - 1
    return float(100 * min(np.sqrt(chi_square / len(codes) / freedom), 1.0))
