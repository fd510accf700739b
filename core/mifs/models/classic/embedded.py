"""One run of the embedded model: fit one model, and rank the features by their weight in it."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.ordering import GAIN_TOLERANCE, best_first
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.folds import make_folds, split_for
from mifs.fitting.forests import Grower, as_inputs
from mifs.fitting.matrix import Matrix, as_matrix, target_numbers, with_usable_target
from mifs.fitting.moments import Moments, fold_moments
from mifs.fitting.scores import Outputs
from mifs.information.target_groups import as_classes
from mifs.models.classic.parameters import EmbeddedParameters
from mifs.models.classic.penalties import lasso, ridge
from mifs.models.classic.result import EmbeddedResult, WeightedFeature
from mifs.table.prepare.samples import Samples


class _Weights(NamedTuple):
    in_words: str
    scores: Floats
    coefficients: Floats | None = None
    penalty: float | None = None
    validation_score: float | None = None


@without_library_threads
def run(samples: Samples, parameters: EmbeddedParameters, runtime: Runtime) -> EmbeddedResult:
    if parameters.criterion in ("gini", "entropy"):
        samples = as_classes(samples, parameters.target_bins)
    matrix, samples = as_matrix(with_usable_target(samples), not parameters.is_linear, runtime)
    weigh = _coefficients if parameters.is_linear else _impurity_shares
    weights = weigh(matrix, samples, parameters, runtime)
    split = {"split": split_for(samples, parameters)} if parameters.is_linear else {}
    return EmbeddedResult(
        features=[
            WeightedFeature(
                feature=matrix.names[j],
                score=weights.scores[j],
                coefficient=None if weights.coefficients is None else weights.coefficients[j],
            )
            for j in best_first(weights.scores)[: parameters.max_features]
            if weights.scores[j] > GAIN_TOLERANCE
        ],
        scored_by=weights.in_words,
        candidates=len(matrix.names),
        penalty=weights.penalty,
        validation_score=weights.validation_score,
        data=samples.report(),
        parameters=parameters.resolved(samples.roles, **split),
    )


def _coefficients(
    matrix: Matrix, samples: Samples, parameters: EmbeddedParameters, runtime: Runtime
) -> _Weights:
    outputs = Outputs.of(target_numbers(samples), samples.has_classes)
    moments = fold_moments(matrix.values, outputs, make_folds(samples, parameters), runtime)
    whole = Moments.of_all_rows(matrix.values, outputs, runtime)
    fit = (lasso if parameters.method == "lasso" else ridge)(whole, moments, runtime)
    return _Weights(
        f"the size of the standardised {parameters.method} coefficient{samples.about_signs}",
        scores=np.linalg.norm(fit.weights, axis=1),
        coefficients=fit.weights[:, 0] if fit.weights.shape[1] == 1 else None,
        penalty=fit.penalty,
        validation_score=1 - fit.error / outputs.variance,
    )


def _impurity_shares(
    matrix: Matrix, samples: Samples, parameters: EmbeddedParameters, runtime: Runtime
) -> _Weights:
    grower = Grower.usual(samples.has_classes, parameters.seed, parameters.criterion)
    inputs, target = as_inputs(matrix.values), target_numbers(samples)
    if parameters.method == "tree":
        runtime.progress("Growing the tree", 0)
        forest = grower.tree(inputs, target)
    else:
        forest = grower.forest(inputs, target, parameters.trees, runtime)
    shares = np.mean(forest.impurity_shares() or [np.zeros(len(matrix.names))], axis=0)
    impurity = grower.criterion.replace("_", " ")
    words = f"the share of the {parameters.method}'s decrease in impurity ({impurity})"
    return _Weights(words, shares)
