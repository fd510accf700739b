"""One run of the mifs model: table, target, groups, search, result."""

import numpy as np
import pandas as pd

from mifs.runtime import Runtime
from mifs.selection.candidates import group_features, group_target
from mifs.selection.schema import SelectionParameters, SelectionResult
from mifs.selection.scheme_choice import choose_scheme
from mifs.selection.search import forward_search
from mifs.selection.significance import PermutationRuns
from mifs.selection.summary import Summary
from mifs.table.reader import Source
from mifs.table.samples import read_samples


def run(table: Source, parameters: SelectionParameters, runtime: Runtime) -> SelectionResult:
    samples = read_samples(table, parameters, runtime)
    if parameters.target_grouping == "sign":
        samples = samples.drop(samples.target == 0, "zero_target")

    target = group_target(samples, parameters)
    scheme = choose_scheme(samples, target, parameters)
    candidates, skipped = group_features(samples, target, parameters, runtime)

    runs = PermutationRuns(
        candidates.tested,
        samples.timeline,
        scheme,
        parameters.permutations,
        parameters.seed,
        runtime,
    )
    forced = [candidates.names.index(name) for name in samples.roles.required]
    search = forward_search(candidates, target, forced, runs, parameters)

    summary = Summary(search, candidates, len(forced), parameters)
    resolved = {"permutation": scheme, "feature_bins_or_tails": parameters.feature_group_size}
    return SelectionResult(
        features=summary.features(),
        stop=summary.stop(),
        candidates=summary.all_candidates(),
        data=samples.skip(skipped).report(),
        parameters=parameters.model_copy(update=samples.roles.as_parameters() | resolved),
    )


def warm_up() -> None:
    """Run tiny tables that between them reach every kernel."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    ragged_panel = series.assign(Symbol=rows % 2)
    for table, given in [(series, {}), (ragged_panel, {}), (series, {"permutation": "within"})]:
        run(table, SelectionParameters.parse(given), Runtime())
