"""One run of the mifs model: table, target, groups, search, result."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import within_dates
from mifs.inference.information_test import InformationTest
from mifs.inference.moves import Mover
from mifs.inference.parameters import Scheme
from mifs.inference.permutations import Permutations
from mifs.inference.scheme_choice import choose_scheme, has_time_order
from mifs.inference.significance import SignificanceTest
from mifs.inference.tested_groups import FeaturesAsTested
from mifs.information.features import group_features
from mifs.information.grouping import Grouping, assign_groups
from mifs.information.target_groups import target_edges, without_zeros_for_sign
from mifs.models.stepwise.direction import aspects_of
from mifs.models.stepwise.holdout import Holdout
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.profiles import describe_target
from mifs.models.stepwise.pruning import prune
from mifs.models.stepwise.result import SelectionResult
from mifs.models.stepwise.search import forward_search
from mifs.models.stepwise.summary import Summary
from mifs.table.prepare.samples import Samples


def run(
    samples: Samples,
    parameters: SelectionParameters,
    runtime: Runtime,
    make_test: Callable[[Samples], SignificanceTest] | None = None,
) -> SelectionResult:
    """`make_test` gives another test, for the rows and features that are left to select on."""
    if parameters.cross_section:
        samples = within_dates(samples, runtime)
    samples, holdout = without_zeros_for_sign(samples, parameters), None
    if parameters.holdout:
        holdout = Holdout.of(samples, parameters.holdout, gap=parameters.reach)
        samples = holdout.earlier_samples()

    edges = target_edges(samples, parameters)
    target, grouping = assign_groups(samples.target, edges), Grouping.of_features(parameters)
    scheme = choose_scheme(samples, target, parameters, parameters.permutations)
    features, samples = group_features(samples, target, grouping, runtime)
    tested = FeaturesAsTested.of(features, samples, has_time_order(samples, scheme), runtime)
    test = make_test(samples) if make_test else _test(samples, tested, scheme, parameters, runtime)

    forced = [features.names.index(name) for name in samples.roles.required]
    search = forward_search(features, forced, test, parameters)
    if parameters.prune:
        search = prune(search, test, parameters.alpha)

    summary = Summary(search, features, samples, parameters)
    aspects = aspects_of(search.picks, test, runtime) if parameters.permutations else []
    holdout_gains = holdout.gains(summary.listed, features, edges) if holdout else None
    return SelectionResult(
        features=summary.features(aspects, holdout_gains),
        stop=summary.stop(),
        candidates=summary.all_candidates(tested.trending),
        target_groups=describe_target(samples, target),
        periods=summary.periods(),
        holdout=holdout.period() if holdout else None,
        data=samples.report(),
        parameters=parameters.resolved(
            samples.roles, permutation=scheme, feature_bins_or_tails=grouping.size
        ),
    )


def _test(
    samples: Samples,
    tested: FeaturesAsTested,
    scheme: Scheme,
    parameters: SelectionParameters,
    runtime: Runtime,
) -> SignificanceTest:
    is_ranked = parameters.cross_section and not samples.has_classes
    mover = Mover(scheme, samples.timeline, tested.scored.target, samples.target, is_ranked)
    permutations = Permutations(mover, parameters.permutations, parameters.seed, runtime)
    if samples.has_classes:
        return InformationTest(tested, permutations, None)
    is_by_sign = parameters.target_grouping == "sign"
    return InformationTest(tested, permutations, "zero" if is_by_sign else "median")


def warm_up_tables() -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Tiny tables, with parameters, that between them reach every kernel."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    wide = series.join(pd.DataFrame(np.sin(np.outer(rows, np.arange(1, 140)))))
    ragged_panel = series.assign(Time=(rows + 1) // 3, Symbol=rows % 3)

    two_steps: dict[str, object] = {"alpha": 1, "max_features": 2}
    yield wide, two_steps
    yield ragged_panel, two_steps
    yield ragged_panel, two_steps | {"cross_section": True}
    yield series, two_steps | {"permutation": "within", "feature_grouping": "tails"}
