"""Values into groups. Equal values always share a group, and gaps are a group of their own."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers
from mifs.base.compiling import kernel
from mifs.information.parameters import GroupingParameters


@dataclass(frozen=True)
class Grouping:
    kind: Literal["frequency", "width", "tails"]
    size: float
    """The number of bins, or the share of the rows in each tail."""

    @classmethod
    def of_features(cls, parameters: GroupingParameters) -> Self:
        kind = "tails" if parameters.feature_grouping == "tails" else parameters.bin_edges
        return cls(kind, parameters.feature_group_size)

    @property
    def shares(self) -> Floats:
        """Where the cuts would ideally fall, from 0 to 1."""
        if self.kind == "tails":
            return np.array([self.size, 1 - self.size])
        return np.arange(1, self.size) / self.size

    def edges(self, values: Floats) -> Floats:
        """The lowest value of each group but the first."""
        if self.kind == "frequency" and self.size == 2 and len(edge := _clean_halving(values)):
            return edge
        ordered = np.sort(values)
        if math.isnan(ordered[-1]):
            ordered = ordered[: ordered.searchsorted(np.nan)]
        if not len(ordered):
            return ordered
        if self.kind == "tails":
            cuts = _nearest_cuts(ordered, self.shares)
        elif self.kind == "width" and len(np.unique(ordered)) > self.size:
            cuts = _width_cuts(ordered, self.shares)
        else:
            cuts = _frequency_cuts(ordered, int(self.size))
        return ordered[cuts]


HALVES = Grouping("frequency", 2)


@kernel
def assign_groups(values: Floats, edges: Floats) -> Codes:
    codes = np.zeros(len(values), np.uint8)
    for edge in edges:
        for row in range(len(values)):
            codes[row] += values[row] >= edge
    for row in range(len(values)):
        codes[row] = len(edges) + 1 if np.isnan(values[row]) else codes[row]
    return codes


def category_edges(values: Floats) -> Floats:
    """Edges that give each distinct value a group."""
    return np.unique(values[~np.isnan(values)])[1:]


def _clean_halving(values: Floats) -> Floats:
    """The middle value, unless ties straddle it. To find it takes half the time of a sort."""
    parted, present = _copy_and_count_present(values)
    parted.partition(present // 2)  # Gaps go last.
    return _if_above_all_before(parted, present // 2)


@kernel
def _copy_and_count_present(values: Floats) -> tuple[Floats, int]:
    copy, present = np.empty(len(values)), 0
    for row in range(len(values)):
        copy[row] = values[row]
        present += values[row] == values[row]
    return copy, present


@kernel
def _if_above_all_before(values: Floats, place: int) -> Floats:
    lower = 0
    for row in range(place):
        lower += values[row] < values[place]
    return values[place : place + (0 < lower == place)].copy()


def _width_cuts(ordered: Floats, shares: Floats) -> Integers:
    finite = ordered[np.isfinite(ordered)]
    low, high = finite[0], finite[-1]
    # A value on an edge goes up, also where rounding put the edge a hair above it.
    edges = low * (1 - shares) + high * shares - (high * 1e-13 - low * 1e-13)
    cuts = np.unique(np.searchsorted(ordered, edges))
    return cuts[(cuts > 0) & (cuts < len(ordered))]


@kernel
def _frequency_cuts(ordered: Floats, bins: int) -> Integers:
    """Where ties make cuts coincide, each spare one halves the largest group that can be split."""
    cuts = _nearest_cuts(ordered, np.arange(1, bins) / bins)
    while len(cuts) < bins - 1:
        largest_start, largest_end, start = 0, 0, 0
        for end in np.append(cuts, len(ordered)):
            if ordered[start] < ordered[end - 1] and end - start > largest_end - largest_start:
                largest_start, largest_end = start, end
            start = end
        if not largest_end:
            break
        half = _nearest_cuts(ordered[largest_start:largest_end], np.full(1, 0.5))
        cuts = np.append(cuts, largest_start + half[0])
        place = len(cuts) - 1
        while place and cuts[place - 1] > cuts[place]:
            cuts[place - 1], cuts[place] = cuts[place], cuts[place - 1]
            place -= 1
    return cuts


@kernel
def _nearest_cuts(ordered: Floats, shares: Floats) -> Integers:
    """For each share of the rows, the nearest place between distinct values; the lower of two."""
    rows = len(ordered)
    cuts = np.empty(len(shares), np.int64)
    found = 0
    for share in shares:
        goal = share * rows
        value = ordered[min(int(goal), rows - 1)]
        below = np.searchsorted(ordered, value, side="left")
        above = np.searchsorted(ordered, value, side="right")
        is_below_nearer = goal - below <= above - goal + 1e-6
        cut = below if above == rows or (below > 0 and is_below_nearer) else above
        if cut > 0 and (not found or cut > cuts[found - 1]):
            cuts[found] = cut
            found += 1
    return cuts[:found]
