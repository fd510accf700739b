"""One run of the clustered-importance model: clusters, a forest for each fold, MDI and MDA."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError
from mifs.base.runtime import Runtime, batches
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.folds import make_folds, split_for
from mifs.fitting.forests import Forest, Grower, Inputs, as_inputs
from mifs.fitting.matrix import as_matrix, target_numbers, with_usable_target
from mifs.fitting.scores import Outputs
from mifs.models.clustering.parameters import ImportanceParameters
from mifs.models.clustering.partition import Likeness
from mifs.models.clustering.result import ImportanceResult, ImportantCluster
from mifs.table.prepare.samples import Samples

_CLUSTERS_PER_COPY = 4


@without_library_threads
def run(samples: Samples, parameters: ImportanceParameters, runtime: Runtime) -> ImportanceResult:
    samples = with_usable_target(samples)
    matrix, samples = as_matrix(samples, takes_categories=True, runtime=runtime)
    folds = make_folds(samples, parameters)
    likeness = Likeness.of(matrix, parameters, runtime)
    if parameters.clusters:
        partition = likeness.take_clusters(parameters.given_clusters(samples.roles))
    else:
        partition = likeness.find_clusters(runtime)

    clusters, target = partition.members, target_numbers(samples)
    inputs, outputs = as_inputs(matrix.values), Outputs.of(target, samples.has_classes)
    by_tree, scores, drops = [], [], []
    for number, (train, test) in enumerate(folds):
        this_fold = runtime.named(f"Fold {number + 1} of {len(folds)}")
        grower = Grower.usual(samples.has_classes, parameters.seed + number)
        forest = grower.forest(inputs[train], target[train], parameters.trees, this_fold)
        by_tree += forest.impurity_shares()
        trial = _Trial(forest, inputs[test], test, outputs)
        scores.append(trial.score(trial.inputs))
        shuffle = np.random.default_rng([parameters.seed, number]).permutation(len(test))
        drops.append(scores[-1] - trial.shuffled_scores(clusters, shuffle, this_fold))
    if len(by_tree) < 2:
        raise InputError(f"The trees find no split in {len(target)} rows. Send more rows.")

    by_feature = np.array(by_tree)
    by_cluster = np.transpose([by_feature[:, members].sum(axis=1) for members in clusters])
    (mdi, mdi_error), (mda, mda_error) = _mean_and_error(by_cluster), _mean_and_error(drops)
    described = [
        ImportantCluster(
            **dict(partition.describe(members)),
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
        score=float(np.mean(scores)),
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
