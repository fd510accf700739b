"""One run of the clustered-importance model: clusters, a forest for each fold, MDI and MDA."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError, RunError
from mifs.base.runtime import Runtime, batches
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.folds import Fold, make_folds, split_for
from mifs.fitting.forests import Forest, Grower, Inputs, as_inputs
from mifs.fitting.matrix import as_matrix, target_numbers, with_usable_target
from mifs.fitting.scores import Outputs
from mifs.models.clustering.parameters import ImportanceParameters
from mifs.models.clustering.partition import Likeness, Partition
from mifs.models.clustering.result import ImportanceResult, ImportantCluster
from mifs.models.parts import Piece, Plan
from mifs.table.prepare.samples import Samples

_CLUSTERS_PER_COPY = 4


@without_library_threads
def run(samples: Samples, parameters: ImportanceParameters, runtime: Runtime) -> Plan:
    """The clusters are found here. Each fold is a part."""
    samples = with_usable_target(samples)
    matrix, samples = as_matrix(samples, takes_categories=True, runtime=runtime)
    folds = make_folds(samples, parameters)
    likeness = Likeness.of(matrix, parameters, runtime)
    if parameters.clusters:
        partition = likeness.take_clusters(parameters.given_clusters(samples.roles))
    else:
        partition = likeness.find_clusters(runtime)
    inputs, target = as_inputs(matrix.values), target_numbers(samples)
    return _Folds(samples, parameters, partition, folds, inputs, target)


@dataclass(frozen=True)
class _Folds(Plan):
    samples: Samples
    parameters: ImportanceParameters
    partition: Partition
    folds: Sequence[Fold]
    inputs: Inputs
    target: Floats

    stage = "Folds"

    @property
    def count(self) -> int:
        return len(self.folds)

    @property
    def cells(self) -> int:
        return self.inputs.size

    @property
    def _labels(self) -> Integers:
        labels = np.zeros(self.inputs.shape[1], np.int64)
        for number, members in enumerate(self.partition.members):
            labels[members] = number
        return labels

    @without_library_threads
    def part(self, number: int, runtime: Runtime) -> Piece:
        (train, test), seed = self.folds[number], self.parameters.seed
        grower = Grower.usual(self.samples.has_classes, seed + number)
        forest = grower.forest(
            self.inputs[train], self.target[train], self.parameters.trees, runtime
        )
        outputs = Outputs.of(self.target, self.samples.has_classes)
        trial = _Trial(forest, self.inputs[test], test, outputs)
        score = trial.score(trial.inputs)
        shuffle = np.random.default_rng([seed, number]).permutation(len(test))
        return {
            "shares_by_tree": np.reshape(forest.impurity_shares(), (-1, self.inputs.shape[1])),
            "score": np.array(score),
            "clusters": self._labels,
            "drops": score - trial.shuffled_scores(self.partition.members, shuffle, runtime),
        }

    def combine(self, pieces: Sequence[Piece], runtime: Runtime) -> ImportanceResult:
        samples, parameters, clusters = self.samples, self.parameters, self.partition.members
        if not all(np.array_equal(piece["clusters"], self._labels) for piece in pieces):
            raise RunError(
                "Two workers found different clusters, so they differ in version or processor. "
                "Set `clusters`, or make the workers alike."
            )
        by_feature = np.concatenate([piece["shares_by_tree"] for piece in pieces])
        if len(by_feature) < 2:
            raise InputError(f"The trees find no split in {len(self.target)} rows. Send more rows.")
        by_cluster = np.transpose([by_feature[:, members].sum(axis=1) for members in clusters])
        mdi, mdi_error = _mean_and_error(by_cluster)
        mda, mda_error = _mean_and_error([piece["drops"] for piece in pieces])
        described = [
            ImportantCluster(
                **dict(self.partition.describe(members)),
                feature_mdi=by_feature[:, members].mean(axis=0).tolist(),
                mdi=mdi[k],
                mdi_error=mdi_error[k],
                mda=mda[k],
                mda_error=mda_error[k],
            )
            for k, members in enumerate(clusters)
        ]
        return ImportanceResult(
            clusters=sorted(described, key=lambda cluster: -cluster.mda),
            score=float(np.mean([piece["score"] for piece in pieces])),
            data=samples.report(),
            parameters=parameters.resolved(samples.roles, split=split_for(samples, parameters)),
        )


class _Trial(NamedTuple):
    """A forest, and rows that it has not seen."""

    forest: Forest
    inputs: Inputs
    rows: Integers
    outputs: Outputs

    def score(self, inputs: Inputs) -> float:
        return self.outputs.score(self.rows, self.forest.predict(inputs, self.outputs.classes))

    def shuffled_scores(
        self, clusters: list[Integers], shuffle: Integers, runtime: Runtime
    ) -> Floats:
        """With each cluster in turn out of step with the rest, but not with itself."""

        def scores(batch: slice) -> list[float]:
            inputs, found = self.inputs.copy(), []
            for members in clusters[batch]:
                inputs[:, members] = self.inputs[np.ix_(shuffle, members)]
                found.append(self.score(inputs))
                inputs[:, members] = self.inputs[:, members]
            return found

        parts = batches(len(clusters), _CLUSTERS_PER_COPY)
        return np.concatenate(runtime.map("Shuffling clusters", scores, parts))


def _mean_and_error(draws: Floats | list[Floats]) -> tuple[Floats, Floats]:
    return np.mean(draws, axis=0), np.std(draws, axis=0, ddof=1) / np.sqrt(len(draws))
