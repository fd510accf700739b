"""The features of some samples in groups, and what each tells of the target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers
from mifs.base.indexing import join_all
from mifs.base.runtime import Runtime
from mifs.information.grouping import Grouping, assign_groups, category_edges
from mifs.information.packing import PackedFeatures, pack_features
from mifs.table.data_report import SkipReason
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class GroupedFeatures:
    """Features are known by their place in `names`."""

    names: list[str]
    edges: list[Floats]
    packed: PackedFeatures
    target: Codes

    def joint(self, picks: Sequence[int]) -> Integers:
        """Each row's joint group of these features."""
        return join_all([self.packed.codes_of(pick) for pick in picks], len(self.target))

    def gains(self, picks: Sequence[int]) -> Floats:
        """What each feature adds to these, in nats."""
        return self.packed.observed_gains(self.joint(picks), self.target)

    @cached_property
    def cramers_v(self) -> Floats:
        """Each feature alone against the target, from 0 to 100."""
        freedom = np.minimum(self.packed.group_counts - 1, int(self.target.max()))
        squares = self.packed.chi_squares(self.target) / len(self.target) / freedom
        percentages: Floats = 100 * np.minimum(np.sqrt(squares), 1)
        return percentages


Visit = Callable[[str, Floats, Codes, int], None]
"""Takes a feature's name, values and groups, and how many groups it has beside the gaps."""


def group_features(
    samples: Samples,
    target: Codes,
    grouping: Grouping,
    runtime: Runtime,
    visit: Visit | None = None,
) -> tuple[GroupedFeatures, Samples]:
    """The features that can be counted, and the samples without those that cannot.

    `visit` is shown each of them, which spares it a second fetch.
    """
    names = list(samples.columns)
    codes = np.empty((len(names), len(target)), np.uint8)

    def group(number: int) -> Floats | SkipReason:
        values, is_text = samples.feature(names[number]), names[number] in samples.categories
        edges = category_edges(values) if is_text else grouping.edges(values)
        if reason := _why_uncountable(samples, values, edges, is_text):
            return reason
        codes[number] = assign_groups(values, edges)
        if visit:
            visit(names[number], values, codes[number], len(edges) + 1)
        return edges

    outcomes = runtime.map_columns("Grouping", group, *codes.shape)
    skipped = {name: one for name, one in zip(names, outcomes, strict=True) if isinstance(one, str)}
    left = samples.skip(skipped)
    edges = [one for one in outcomes if not isinstance(one, str)]
    if skipped:  # In place, since a copy would be the largest thing in memory.
        for place, number in enumerate(n for n, name in enumerate(names) if name not in skipped):
            codes[place] = codes[number]
    packed = pack_features(codes[: len(edges)], runtime)
    return GroupedFeatures(list(left.columns), edges, packed, target), left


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
