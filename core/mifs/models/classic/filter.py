"""One run of the filter model: score each feature alone, and test it as the mifs model would."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mifs.base.ordering import best_first
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.matrix import with_usable_target
from mifs.inference.moves import Mover
from mifs.inference.p_values import corrected_p_values
from mifs.inference.permutations import Permutations
from mifs.inference.scheme_choice import choose_scheme, has_time_order
from mifs.information.grouping import assign_groups
from mifs.information.target_groups import target_edges, target_groups, without_zeros_for_sign
from mifs.models.classic.measures import measure_groups, measure_numbers
from mifs.models.classic.parameters import FilterParameters
from mifs.models.classic.result import FilteredFeature, FilterResult
from mifs.table.prepare.samples import Samples

_SPARSE = 0.1


@without_library_threads
def run(samples: Samples, parameters: FilterParameters, runtime: Runtime) -> FilterResult:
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
        runs = Permutations(mover, parameters.runs, parameters.seed, runtime)
        p_values = corrected_p_values(runs.values_of(measured.statistic), runs.is_panel)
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


def warm_up_tables() -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Tiny tables, with parameters, that reach the kernels which the other models do not."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    for method in ("chi_square", "spearman"):
        yield series, {"method": method, "permutations": 1}
