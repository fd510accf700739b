"""One run of the mifs model: table, target, groups, search, result."""

import numpy as np
import pandas as pd

from mifs.runtime import Runtime
from mifs.selection.candidates import group_features
from mifs.selection.cross_section import within_dates
from mifs.selection.direction import judge_directions
from mifs.selection.grouping import Grouping, assign_groups
from mifs.selection.holdout import Holdout
from mifs.selection.permutations import Mover
from mifs.selection.profiles import describe_target
from mifs.selection.pruning import prune
from mifs.selection.result import SelectionResult
from mifs.selection.schema import SelectionParameters
from mifs.selection.scheme_choice import choose_scheme, has_time_order
from mifs.selection.search import forward_search
from mifs.selection.significance import PermutationTest
from mifs.selection.summary import Summary
from mifs.selection.target_groups import target_edges, without_zeros_for_sign
from mifs.table.reader import Source
from mifs.table.samples import read_samples


def run(table: Source, parameters: SelectionParameters, runtime: Runtime) -> SelectionResult:
    samples, holdout = read_samples(table, parameters, runtime), None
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


def warm_up() -> None:
    """Run tiny tables that between them reach every kernel."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    wide = series.join(pd.DataFrame(np.sin(np.outer(rows, np.arange(1, 140)))))
    ragged_panel = series.assign(Time=(rows + 1) // 3, Symbol=rows % 3)

    def try_on(table: pd.DataFrame, **given: object) -> None:
        run(table, SelectionParameters.parse({"alpha": 1, "max_features": 2, **given}), Runtime())

    try_on(wide)
    try_on(ragged_panel)
    try_on(ragged_panel, cross_section=True)
    try_on(series, permutation="within", feature_grouping="tails")
