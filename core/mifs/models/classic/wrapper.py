"""One run of the wrapper model: a scorer of subsets, and a search over them."""

from functools import partial

from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.folds import make_folds, split_for
from mifs.fitting.forests import Grower
from mifs.fitting.matrix import as_matrix, target_numbers, with_usable_target
from mifs.fitting.moments import fold_moments
from mifs.fitting.scores import Outputs
from mifs.information.features import group_features
from mifs.information.grouping import Grouping
from mifs.information.target_groups import as_classes, target_groups
from mifs.models.classic import searches
from mifs.models.classic.parameters import WrapperParameters
from mifs.models.classic.result import RankedFeature, WrapperResult
from mifs.models.classic.scorers import (
    FittingScorer,
    InformationScorer,
    LinearScorer,
    Scorer,
    Subset,
    by_logistic_model,
    by_tree,
)
from mifs.table.prepare.samples import Samples


@without_library_threads
def run(samples: Samples, parameters: WrapperParameters, runtime: Runtime) -> WrapperResult:
    scorer, samples = _make_scorer(samples, parameters, runtime)
    features, size = len(scorer.names), _choose_size(scorer, samples, parameters)
    scorer.expected = parameters.most_subsets(features, size)
    ordered = list(searches.in_forward_order(scorer, _search(scorer, size, parameters)))

    learner = parameters.learner_for(samples.roles)
    scored_by = "the mutual information in nats of the target with a feature and those above it"
    if learner:
        scored_by = (
            f"the share of the target's variance that a {learner} model of a feature and those "
            "above it explains out of sample"
        )
    split = {"split": split_for(samples, parameters)} if learner else {}
    return WrapperResult(
        features=[
            RankedFeature(feature=scorer.names[feature], score=score) for feature, score in ordered
        ],
        scored_by=scored_by,
        candidates=features,
        evaluations=scorer.evaluations,
        data=samples.report(),
        parameters=parameters.resolved(samples.roles, learner=learner, **split),
    )


def _make_scorer(
    samples: Samples, parameters: WrapperParameters, runtime: Runtime
) -> tuple[Scorer, Samples]:
    learner = parameters.learner_for(samples.roles)
    if not learner:
        target = target_groups(samples, parameters.target_bins)
        grouping = Grouping("frequency", parameters.feature_bins_or_tails)
        candidates, samples = group_features(samples, target, grouping, runtime)
        return InformationScorer(candidates, runtime), samples

    samples = as_classes(samples, 2) if learner == "logistic" else with_usable_target(samples)
    matrix, samples = as_matrix(samples, learner == "tree", runtime)
    folds, numbers = make_folds(samples, parameters), target_numbers(samples)
    outputs = Outputs.of(numbers, samples.has_classes)
    if learner == "linear":
        moments = fold_moments(matrix.values, outputs, folds, runtime)
        return LinearScorer(matrix.names, moments, outputs, runtime), samples
    predict = partial(by_logistic_model, numbers)
    if learner == "tree":
        predict = partial(by_tree, Grower.usual(samples.has_classes, parameters.seed), numbers)
    return FittingScorer(matrix, predict, outputs, folds, runtime), samples


def _choose_size(scorer: Scorer, samples: Samples, parameters: WrapperParameters) -> int:
    """Refuses as soon as it is clear that the search would be too large."""
    features, rows = len(scorer.names), len(samples.target)
    check = partial(parameters.check_size, samples.roles, features, rows=rows)
    check(size := min(parameters.max_features or 1, features))
    if parameters.max_features:
        return size
    if parameters.starts_from_all:
        scorer.expected = parameters.most_subsets(features, size)
        return searches.size_worth_keeping(scorer, rows)
    for size in searches.sizes_worth_having(scorer, rows):
        check(size)
    return size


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
