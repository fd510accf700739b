"""One run of the wrapper model: a scorer of subsets, and a search over them."""

from mifs.learning.algebra import without_library_threads
from mifs.learning.folds import make_folds
from mifs.learning.forests import Grower
from mifs.learning.matrix import as_matrix, target_numbers, with_usable_target
from mifs.learning.moments import fold_moments
from mifs.learning.scores import Outputs
from mifs.methods import searches
from mifs.methods.result import RankedFeature, WrapperResult
from mifs.methods.schema import WrapperParameters
from mifs.methods.scorers import FittingScorer, InformationScorer, LinearScorer, Scorer, Subset
from mifs.runtime import Runtime
from mifs.selection.candidates import group_features
from mifs.selection.grouping import Grouping
from mifs.selection.target_groups import as_classes, target_groups
from mifs.table.reader import Source
from mifs.table.samples import Samples, read_samples


@without_library_threads
def run(table: Source, parameters: WrapperParameters, runtime: Runtime) -> WrapperResult:
    scorer, samples = _make_scorer(read_samples(table, parameters, runtime), parameters, runtime)
    roles, features, rows = samples.roles, len(scorer.names), len(samples.target)
    size = min(parameters.max_features or 1, features)
    parameters.check_size(roles, features, size, rows)
    if not parameters.max_features:
        for size in searches.sizes_worth_having(scorer, rows):
            parameters.check_size(roles, features, size, rows)
    scorer.expected = parameters.most_subsets(features, size)
    subset = _search(scorer, size, parameters)
    evaluations, learner = scorer.evaluations, parameters.learner_for(roles)

    scored_by = "the mutual information in nats of the target with a feature and those above it"
    if learner:
        scored_by = (
            f"the share of the target's variance that a {learner} model of a feature and those "
            "above it explains out of sample"
        )
    return WrapperResult(
        features=[
            RankedFeature(feature=scorer.names[feature], score=score)
            for feature, score in searches.in_forward_order(scorer, subset)
        ],
        scored_by=scored_by,
        candidates=features,
        evaluations=evaluations,
        data=samples.report(),
        parameters=parameters.resolved(samples.roles, learner=learner),
    )


def warm_up() -> None:
    """Its kernels are those of the mifs model."""


def _make_scorer(
    samples: Samples, parameters: WrapperParameters, runtime: Runtime
) -> tuple[Scorer, Samples]:
    learner = parameters.learner_for(samples.roles)
    if not learner:
        target = target_groups(samples, parameters.target_bins)
        grouping = Grouping("frequency", parameters.feature_bins)
        candidates, samples = group_features(samples, target, grouping, False, runtime)
        return InformationScorer(candidates, runtime), samples

    samples = as_classes(samples, 2) if learner == "logistic" else with_usable_target(samples)
    matrix, samples = as_matrix(samples, learner == "tree", runtime)
    folds, numbers = make_folds(samples, parameters), target_numbers(samples)
    outputs = Outputs.of(numbers, samples.has_classes)
    if learner == "linear":
        moments = fold_moments(matrix.values, outputs, folds, runtime)
        return LinearScorer(matrix.names, moments, outputs, runtime), samples
    grower = Grower.usual(samples.has_classes, parameters.seed) if learner == "tree" else None
    return FittingScorer(matrix, numbers, outputs, folds, grower, runtime), samples


def _search(scorer: Scorer, size: int, parameters: WrapperParameters) -> Subset:
    match parameters.method:
        case "forward":
            return searches.forward(scorer, size)
        case "backward":
            return searches.backward(scorer, size, scorer.everything)
        case "bidirectional":
            return searches.bidirectional(scorer, size)
        case "plus_l_minus_r":
            return searches.plus_l_minus_r(scorer, size, parameters.plus, parameters.minus)
        case "rgss":
            return searches.rgss(scorer, size, parameters.starts, parameters.seed)
        case "exhaustive":
            return searches.exhaustive(scorer, size)
        case "branch_and_bound":
            assert isinstance(scorer, InformationScorer)
            return searches.branch_and_bound(scorer, size)
