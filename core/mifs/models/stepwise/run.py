"""One run of the mifs model: table, target, groups, search, result."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.cross_section import within_dates
from mifs.inference.choice import Testing
from mifs.inference.moves.scheme_choice import choose_scheme
from mifs.inference.neutralizing import neutralized
from mifs.inference.parameters import Predict
from mifs.inference.rounds import Rounds, rounds_for
from mifs.inference.significance import Question, SignificanceTest
from mifs.information.grouping import Grouping, assign_groups
from mifs.information.target_groups import target_edges, without_zeros_for_sign
from mifs.models.stepwise.direction import aspects_of
from mifs.models.stepwise.holdout import Holdout
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.profiles import describe_target
from mifs.models.stepwise.pruning import prune
from mifs.models.stepwise.result import NO_DIRECTION, SelectionResult
from mifs.models.stepwise.search import forward_search
from mifs.models.stepwise.summary import Summary
from mifs.table.prepare.samples import Samples


@without_library_threads
def run(
    samples: Samples,
    parameters: SelectionParameters,
    runtime: Runtime,
    make_test: Callable[[Samples], SignificanceTest] | None = None,
    settings: int = 1,
) -> SelectionResult:
    """`make_test` gives another test, for the rows and features that are left to select on.

    As one of a sweep's `settings`, it takes enough runs for p-values to be multiplied by them.
    """
    if parameters.neutralize:
        samples = neutralized(samples, parameters.span, runtime)
    elif parameters.cross_section:
        samples = within_dates(samples, runtime)
    samples, holdout = without_zeros_for_sign(samples, parameters), None
    if parameters.holdout:
        holdout = Holdout.of(samples, parameters.holdout, gap=parameters.reach)
        samples = holdout.earlier_samples()

    edges = target_edges(samples, parameters)
    target, grouping = assign_groups(samples.target, edges), Grouping.of_features(parameters)
    scheme = choose_scheme(samples, target, parameters, parameters.is_tested)
    testing = Testing.of(samples, target, grouping, scheme, parameters, runtime)
    features, samples = testing.features.scored, testing.samples
    rounds = _rounds(samples, parameters, settings)
    test = make_test(samples) if make_test else testing.make_test(rounds, parameters.predict)

    forced = [features.names.index(name) for name in samples.roles.required]
    search = forward_search(features, forced, test, parameters, settings)
    tests = [aspect for step in search.steps[:1] for aspect in step.evidence.strengths]
    if search.steps and not tests:
        _require_a_test(test, parameters.predict)
    if parameters.prune:
        search = prune(search, test, parameters.alpha)

    summary = Summary(search, features, samples, parameters)
    is_described = parameters.is_tested and (not samples.has_classes or "direction" in tests)
    aspects = aspects_of(search, test, runtime) if is_described else []
    return SelectionResult(
        features=summary.features(aspects, holdout, edges),
        stop=summary.stop(),
        candidates=summary.all_candidates(testing.features),
        target_groups=describe_target(samples, target),
        periods=summary.periods(),
        holdout=holdout.period() if holdout else None,
        tests=tests,
        data=samples.report(),
        parameters=parameters.resolved(
            samples.roles,
            test=parameters.chosen_test,
            permutations=parameters.fixed_runs,
            permutation=scheme,
            feature_bins_or_tails=grouping.size,
        ),
    )


def _require_a_test(test: SignificanceTest, predict: Predict) -> None:
    """No part was tested. That is an error, unless `include` left nothing of the target."""
    if predict != "any" and not test.evidence(Question(np.arange(1), [], 0, "Testing")).runs:
        raise InputError(
            f"{predict.title()} cannot be tested, since {NO_DIRECTION}. Send more dates, or leave "
            "`predict` out."
        )


def _rounds(samples: Samples, parameters: SelectionParameters, settings: int) -> Rounds:
    if parameters.fixed_runs is not None:
        return (parameters.fixed_runs,)
    features = len(samples.columns)
    searched = features * (features + 1) // 2 if parameters.pairs else features
    alpha = parameters.alpha / parameters.searches
    return rounds_for(alpha, len(samples.target), searched, settings)


def warm_up_tables() -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Tiny tables, with parameters, that between them reach every kernel."""
    rows = np.arange(48.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    wide = series.join(pd.DataFrame(np.sin(np.outer(rows, np.arange(1, 140)))))
    ragged_panel = series.assign(Time=(rows + 1) // 3, Symbol=rows % 3)

    two_steps: dict[str, object] = {"alpha": 1, "max_features": 2}
    yield wide, two_steps
    yield ragged_panel, two_steps
    yield (
        series.assign(slow=np.where(rows, rows, np.nan)),
        two_steps | {"holdout": 0.3, "horizon": 2},
    )
    yield ragged_panel, two_steps | {"cross_section": True}
    yield series, two_steps | {"permutation": "within", "feature_grouping": "tails"}
