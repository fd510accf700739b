"""The features in clusters: found by ONC, cut from the tree, or given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from mifs.base.arrays import Floats, Integers
from mifs.base.indexing import flags_at, number_values
from mifs.base.runtime import Runtime
from mifs.fitting.matrix import Matrix
from mifs.models.clustering.dependence import chance_level, dependence_of, distances_from
from mifs.models.clustering.kmeans import Points, silhouettes
from mifs.models.clustering.onc import onc
from mifs.models.clustering.parameters import ClusteringParameters
from mifs.models.clustering.result import Cluster

_STRANGERS_KEPT = 5
_LEAST_STRUCTURE = 0.1  # As a silhouette.
_NEAR = 0.75  # As a share of the distance between unrelated features.


@dataclass(frozen=True)
class Likeness:
    matrix: Matrix
    dependence: Floats
    distances: Floats
    points: Points
    parameters: ClusteringParameters

    @classmethod
    def of(cls, matrix: Matrix, parameters: ClusteringParameters, runtime: Runtime) -> "Likeness":
        parameters.check_room_for_clusters(len(matrix.names))
        dependence = dependence_of(matrix, parameters, runtime)
        distances = distances_from(dependence, parameters.chosen_distance)
        return cls(matrix, dependence, distances, Points.of(distances, runtime), parameters)

    @property
    def names(self) -> list[str]:
        return self.matrix.names

    @cached_property
    def tree(self) -> Floats:
        if len(self.names) == 1:
            return np.empty((0, 4))
        merges: Floats = hierarchy.linkage(squareform(self.distances), self.parameters.linkage)
        return merges

    def find_clusters(self, runtime: Runtime) -> "Partition":
        count, wanted = len(self.names), self.parameters.n_clusters
        if wanted:
            return Partition(self, number_values(_cut(self.tree, count, wanted)))
        strongest = (np.abs(self.dependence) - np.eye(count)).max(axis=1)
        strangers = np.flatnonzero(strongest <= chance_level(self.matrix, self.parameters, runtime))
        if len(strangers) == count:
            return Partition(self, np.arange(count))
        # Many strangers would drown the rest. A few stay, so that the rest can be one cluster.
        kept = np.flatnonzero(~flags_at(strangers[_STRANGERS_KEPT:], count))
        labels = np.zeros(count, np.int64)
        labels[kept] = self._cluster(kept, runtime)
        labels[strangers] = count if len(strangers) > 2 else count + strangers
        return Partition(self, number_values(labels))

    def _cluster(self, features: Integers, runtime: Runtime) -> Integers:
        distances, points = self.distances, self.points
        if len(features) < len(distances):
            distances = distances[np.ix_(features, features)]
            points = Points.of(distances, runtime)
        labels = onc(distances, points, self.parameters.seed, runtime)
        if silhouettes(points.distances, labels).max() >= _LEAST_STRUCTURE:
            return labels
        # All pairs are about as far apart. ONC can say neither "one cluster" nor "none".
        unrelated = distances_from(np.zeros(1), self.parameters.chosen_distance)[0]
        are_near = squareform(distances).mean() < _NEAR * unrelated
        return np.zeros_like(labels) if are_near else np.arange(len(labels))

    def take_clusters(self, given: list[list[str]]) -> "Partition":
        label_of = {name: label for label, cluster in enumerate(given) for name in cluster}
        labels = [label_of.get(name, len(given) + j) for j, name in enumerate(self.names)]
        return Partition(self, number_values(np.array(labels)))


@dataclass(frozen=True)
class Partition:
    likeness: Likeness
    labels: Integers

    @cached_property
    def silhouettes(self) -> Floats:
        return silhouettes(self.likeness.points.distances, self.labels).round(12)

    @cached_property
    def members(self) -> list[Integers]:
        """The clusters, and the features in each, by falling silhouette. Loose ones come last."""
        order = np.argsort(-self.silhouettes, kind="stable")
        clusters = [order[self.labels[order] == label] for label in range(self.labels.max() + 1)]

        def place(members: Integers) -> tuple[bool, float, int]:
            cluster = self.describe(members)
            return cluster.is_loose, -cluster.mean_silhouette, members[0]

        return sorted(clusters, key=place)

    def describe(self, members: Integers) -> Cluster:
        size, scores = len(members), self.silhouettes[members]
        between = np.abs(self.likeness.dependence[np.ix_(members, members)]).sum() - size
        return Cluster(
            features=[self.likeness.names[member] for member in members],
            silhouettes=scores.tolist(),
            mean_silhouette=scores.mean(),
            cohesion=between / (size * (size - 1)) if size > 1 else None,
        )


def _cut(tree: Floats, leaves: int, clusters: int) -> Integers:
    """By the order of the merges, since a cut by height gives too few clusters where they tie."""
    if clusters == leaves:
        return np.arange(leaves)
    order = np.arange(len(tree), dtype=np.float64)
    labels: Integers = hierarchy.fcluster(tree, leaves - clusters - 1, "monocrit", monocrit=order)
    return labels
