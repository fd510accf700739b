"""K-means and silhouettes from the distances between the points alone.

The points are rows of a square matrix, so coordinates would make a pass cost k·n². From sums of
squared distances the first pass costs n², and later ones k·n.
"""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import inner_kernel, kernel, summing_kernel
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import own_products

_MOST_PASSES = 300
_ROUNDING = 1e-12


class Points(NamedTuple):
    distances: Floats
    squares: Floats

    @classmethod
    def of(cls, coordinates: Floats, runtime: Runtime) -> "Points":
        deviations = coordinates - coordinates.mean(axis=0)
        gram = own_products(deviations, "Placing features", runtime)
        norms = gram.diagonal()[:, None] + gram.diagonal()
        squares = norms - (gram + gram.T)
        squares[squares <= _ROUNDING * norms] = 0
        return cls(np.sqrt(squares), squares)


@summing_kernel
def spread_seeds(squares: Floats, draws: Floats) -> Integers:
    """Greedy k-means++: of a few points drawn by their squared distance, take the most helpful.

    `draws` has random numbers from 0 to 1, by seed and try. The first k seeds serve k clusters, so
    one call serves every k. It ends early if only copies of seeds are left.
    """
    seeds = np.empty(len(draws), np.int64)
    seeds[0] = int(draws[0, 0] * len(squares))
    nearest = squares[seeds[0]].copy()
    for count in range(1, len(draws)):
        reach = np.cumsum(nearest)
        if reach[-1] == 0:
            return seeds[:count]
        least = np.inf
        for draw in draws[count]:
            point, left = np.searchsorted(reach, draw * reach[-1], side="right"), 0.0
            for other in range(len(nearest)):
                left += min(nearest[other], squares[point, other])
            if left < least:
                least, seeds[count] = left, point
        nearest = np.minimum(nearest, squares[seeds[count]])
    return seeds


@kernel
def k_means(squares: Floats, seeds: Integers) -> Integers:
    """Lloyd's passes, until no point moves. Each point's cluster."""
    points = len(squares)
    labels, nearest = np.zeros(points, np.int64), np.full(points, np.inf)
    for cluster, seed in enumerate(seeds):
        _take_nearer(squares[seed], 1.0, 0.0, cluster, nearest, labels)
    sums, sizes, moved = _sums_by_cluster(squares, labels), np.bincount(labels), labels.copy()
    for _ in range(_MOST_PASSES):
        # To the centre of m members: Σ d²(point, member) / m − Σ d²(member, member) / 2m².
        inner = np.zeros(len(sizes))
        for point, label in enumerate(labels):
            inner[label] += sums[label, point]
        nearest[:] = np.inf
        for cluster, size in enumerate(sizes):
            _take_nearer(
                sums[cluster], 1 / size, inner[cluster] / (2 * size**2), cluster, nearest, moved
            )
        moves = 0
        for point in range(points):
            old, new = labels[point], moved[point]
            if old != new and sizes[old] > 1:
                _add(sums[old], -1.0, squares[point])
                _add(sums[new], 1.0, squares[point])
                labels[point], sizes[old], sizes[new] = new, sizes[old] - 1, sizes[new] + 1
                moves += 1
        if not moves:
            break
    return labels


@kernel
def silhouettes(distances: Floats, labels: Integers) -> Floats:
    """0 for a point that is alone in its cluster, or if there is only one cluster."""
    sums, sizes = _sums_by_cluster(distances, labels), np.bincount(labels)
    scores, nearest = np.zeros(len(labels)), np.full(len(labels), np.inf)
    for cluster, size in enumerate(sizes):
        share, to_cluster = 1 / size, sums[cluster]
        for point in range(len(labels)):
            mean = to_cluster[point] * share
            is_nearer = (labels[point] != cluster) & (mean < nearest[point])
            nearest[point] = mean if is_nearer else nearest[point]
    for point, label in enumerate(labels):
        if 1 < sizes[label] < len(labels):
            own = sums[label, point] / (sizes[label] - 1)
            scores[point] = (nearest[point] - own) / max(nearest[point], own, _ROUNDING)
    return scores


@kernel
def _sums_by_cluster(values: Floats, labels: Integers) -> Floats:
    """By cluster and point: the sum of the point's values with the cluster's members."""
    sums = np.zeros((labels.max() + 1, len(labels)))
    for member, cluster in enumerate(labels):
        _add(sums[cluster], 1.0, values[member])
    return sums


@inner_kernel
def _add(sums: Floats, sign: float, values: Floats) -> None:
    for point in range(len(sums)):
        sums[point] += sign * values[point]


@inner_kernel
def _take_nearer(
    sums: Floats, share: float, offset: float, cluster: int, nearest: Floats, labels: Integers
) -> None:
    for point in range(len(sums)):
        square = sums[point] * share - offset
        is_nearer = square < nearest[point]
        labels[point] = cluster if is_nearer else labels[point]
        nearest[point] = square if is_nearer else nearest[point]
