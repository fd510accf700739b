"""ONC, the optimal number of clusters: k-means for each k, judged by the silhouettes."""

import math

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.compiling import kernel
from mifs.base.indexing import number_values
from mifs.base.runtime import Runtime
from mifs.models.clustering.kmeans import Points, k_means, silhouettes, spread_seeds

_STARTS = 10
_EVERY_K_UP_TO = 200
_LATER_STEPS = 1.02
_LEAST_DEVIATION = 1e-6
_AS_FAR = 0.95
_FAIR = 0.6  # As a share of the best mean silhouette.
_DISTINCT = 0.5  # As a cluster's mean silhouette.


@kernel
def quality(scores: Floats) -> float:
    return float(scores.mean() / max(scores.std(), _LEAST_DEVIATION))


def onc(distances: Floats, points: Points, seed: int, runtime: Runtime) -> Integers:
    """Each feature's cluster. `points` are the rows of `distances`."""
    labels = best_partition(points, seed, runtime)
    scores = silhouettes(points.distances, labels)
    by_cluster = np.array([quality(scores[labels == label]) for label in range(labels.max() + 1)])
    is_weak = by_cluster < by_cluster.mean()
    again = is_weak[labels]
    if again.sum() < 3 or again.all():
        return labels
    among, relabelled = distances[np.ix_(again, again)], labels.copy()
    relabelled[again] = len(by_cluster) + onc(among, Points.of(among, runtime), seed, runtime)
    relabelled = number_values(relabelled)
    rescored = silhouettes(points.distances, relabelled)
    is_better = quality(rescored) > quality(scores) and rescored.mean() >= _FAIR * scores.mean()
    if is_better and is_weak.sum() > 1:  # One cluster alone would only be split further.
        return relabelled
    # To free a small cluster from among noise lowers the quality, since silhouettes then differ.
    is_freed = _in_distinct_clusters(relabelled, rescored) > _in_distinct_clusters(labels, scores)
    return relabelled if is_freed and _parts_strangers(distances, labels, relabelled) else labels


def _in_distinct_clusters(labels: Integers, scores: Floats) -> int:
    sizes = np.bincount(labels)
    return int(sizes[np.bincount(labels, scores) >= _DISTINCT * sizes].sum())


def _parts_strangers(distances: Floats, before: Integers, after: Integers) -> bool:
    """Whether the features that no longer share a cluster are as far apart as two clusters are."""
    were_together = before[:, None] == before
    parted = distances[were_together & (after[:, None] != after)]
    return bool(len(parted) and parted.mean() >= _AS_FAR * distances[~were_together].mean())


def best_partition(points: Points, seed: int, runtime: Runtime) -> Integers:
    """Over all starts, and each k from 2 to one less than the number of points."""
    size = len(points.squares)
    if size < 3:
        return np.zeros(size, np.int64)
    draws = np.random.default_rng(seed).random((_STARTS, size - 1, 2 + int(math.log(size))))
    starts = runtime.map("Seeding", lambda draw: spread_seeds(points.squares, draw), list(draws))

    def best_with(k: int) -> Integers:
        return _best([k_means(points.squares, seeds[:k]) for seeds in starts], points)

    ks = _ks_up_to(max(*map(len, starts), 2))
    return _best(runtime.map("Clustering", best_with, ks), points)


def _best(partitions: list[Integers], points: Points) -> Integers:
    """By quality, but silhouettes that are all equally poor must not win by being equal."""
    scores = np.array([silhouettes(points.distances, labels) for labels in partitions])
    means = scores.mean(axis=1)
    fair = np.flatnonzero(means >= min(_FAIR * means.max(), means.max()))
    return partitions[max(fair, key=lambda partition: quality(scores[partition]))]


def _ks_up_to(most: int) -> list[int]:
    ks = list(range(2, min(most, _EVERY_K_UP_TO) + 1))
    while ks[-1] < most:
        ks.append(min(int(ks[-1] * _LATER_STEPS), most))
    return ks
