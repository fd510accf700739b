"""One run of the mifs model: table, target, groups, search, result."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import within_dates
from mifs.inference.moves import Mover
from mifs.inference.permutation_test import PermutationTest
from mifs.inference.scheme_choice import choose_scheme, has_time_order
from mifs.information.features import group_features
from mifs.information.grouping import Grouping, assign_groups
from mifs.information.target_groups import target_edges, without_zeros_for_sign
from mifs.models.stepwise.direction import judge_directions
from mifs.models.stepwise.holdout import Holdout
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.profiles import describe_target
from mifs.models.stepwise.pruning import prune
from mifs.models.stepwise.result import SelectionResult
from mifs.models.stepwise.search import forward_search
from mifs.models.stepwise.summary import Summary
from mifs.table.prepare.samples import Samples


def run(samples: Samples, parameters: SelectionParameters, runtime: Runtime) -> SelectionResult:
    holdout = None
    if parameters.cross_section:
        samples = within_dates(samples, runtime)
    samples = without_zeros_for_sign(samples, parameters)
    if parameters.holdout:
        holdout = Holdout.of(samples, parameters.holdout, gap=parameters.reach)
        samples = holdout.earlier_samples()

    edges = target_edges(samples, parameters)
    target = assign_groups(samples.target, edges)
    scheme = choose_scheme(samples, target, parameters, parameters.permutations)
    grouping, mind_trends = Grouping.of_features(parameters), has_time_order(samples, scheme)
    candidates, samples = group_features(samples, target, grouping, mind_trends, runtime)

    is_numeric = not samples.has_classes
    is_ranked = parameters.cross_section and is_numeric
    mover = Mover(scheme, samples.timeline, target, samples.target, is_ranked)
    test = PermutationTest(mover, parameters.permutations, parameters.seed, runtime)
    forced = [candidates.names.index(name) for name in samples.roles.required]
    search = forward_search(candidates, forced, test, parameters)
    if parameters.prune:
        search = prune(search, candidates, test, parameters.alpha)

    summary = Summary(search, candidates, samples, target, parameters)
    directions = None
    if search.picks and is_numeric and parameters.permutations:
        about_zero = parameters.target_grouping == "sign"
        directions = judge_directions(search.picks, candidates, test, about_zero)
    holdout_gains = holdout.gains(summary.listed, candidates, edges) if holdout else None
    return SelectionResult(
        features=summary.features(directions, holdout_gains),
        stop=summary.stop(),
        candidates=summary.all_candidates(),
        target_groups=describe_target(samples, target),
        periods=summary.periods(),
        holdout=holdout.period() if holdout else None,
        data=samples.report(),
        parameters=parameters.resolved(
            samples.roles, permutation=scheme, feature_bins_or_tails=grouping.size
        ),
    )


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
