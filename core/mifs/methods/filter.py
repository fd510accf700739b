"""One run of the filter model: score each feature alone, and test it as the mifs model would."""

import numpy as np
import pandas as pd

from mifs.learning.algebra import without_library_threads
from mifs.learning.matrix import with_usable_target
from mifs.methods.measures import measure_groups, measure_numbers
from mifs.methods.result import FilteredFeature, FilterResult
from mifs.methods.schema import FilterParameters
from mifs.runtime import Runtime
from mifs.selection.counting import best_first
from mifs.selection.grouping import assign_groups
from mifs.selection.permutations import Mover
from mifs.selection.scheme_choice import choose_scheme, has_time_order
from mifs.selection.significance import PermutationTest
from mifs.selection.target_groups import target_edges, target_groups, without_zeros_for_sign
from mifs.table.reader import Source
from mifs.table.samples import read_samples

_SPARSE = 0.1


@without_library_threads
def run(table: Source, parameters: FilterParameters, runtime: Runtime) -> FilterResult:
    samples = read_samples(table, parameters, runtime)
    if parameters.groups_target:
        samples = without_zeros_for_sign(samples, parameters)
        groups = assign_groups(samples.target, target_edges(samples, parameters))
    else:
        samples = with_usable_target(samples)
        groups = target_groups(samples, parameters.target_bins)  # The moves need some.
    scheme = choose_scheme(samples, groups, parameters, parameters.runs)
    mind_trends = bool(parameters.runs) and has_time_order(samples, scheme)
    measure = measure_groups if parameters.groups_features else measure_numbers
    measured, samples = measure(samples, groups, parameters, mind_trends, runtime)

    names = list(samples.columns)
    p_values = np.full(len(names), np.nan)
    if parameters.runs:
        mover = Mover(scheme, samples.timeline, groups, samples.target)
        test = PermutationTest(mover, parameters.runs, parameters.seed, runtime)
        p_values = test.p_values_of(measured.statistic)
    rows = np.array([np.count_nonzero(~np.isnan(samples.feature(name))) for name in names])
    # On a few rows a score is large by luck. Counted groups take in the gaps, and are not.
    is_sparse = (rows < _SPARSE * len(groups)) & (not parameters.groups_features)
    order = sorted(best_first(measured.scores), key=lambda j: is_sparse[j])
    return FilterResult(
        features=[
            FilteredFeature(
                feature=names[j],
                score=measured.scores[j],
                rows=rows[j],
                p_value=p_values[j],
                correlation=None if measured.correlations is None else measured.correlations[j],
            )
            for j in order[: parameters.max_features]
        ],
        scored_by=measured.in_words,
        candidates=len(names),
        data=samples.report(),
        parameters=parameters.resolved(
            samples.roles, permutation=scheme, permutations=parameters.runs
        ),
    )


def warm_up() -> None:
    """Reach the kernels that the other models do not."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    for method in ("chi_square", "spearman"):
        run(series, FilterParameters.parse({"method": method, "permutations": 1}), Runtime())
