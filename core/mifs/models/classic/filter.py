"""One run of the filter model: score each feature alone, and test it as the mifs model would."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mifs.base.arrays import Codes, Floats
from mifs.base.ordering import best_first
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.cross_section import within_dates
from mifs.fitting.matrix import with_usable_target
from mifs.inference.choice import Testing
from mifs.inference.moves.mover import Mover
from mifs.inference.moves.permutations import Permutations
from mifs.inference.moves.scheme_choice import choose_scheme, has_time_order
from mifs.inference.neutralizing import neutralized
from mifs.inference.p_values import corrected_p_values
from mifs.inference.parameters import Scheme
from mifs.inference.significance import Question
from mifs.information.grouping import HALVES, Grouping, assign_groups
from mifs.information.target_groups import target_edges, target_groups, without_zeros_for_sign
from mifs.models.classic.measures import Measured, measure_groups, measure_numbers
from mifs.models.classic.parameters import FilterParameters
from mifs.models.classic.result import FilteredFeature, FilterResult
from mifs.table.prepare.samples import Samples

_SPARSE = 0.1


@without_library_threads
def run(samples: Samples, parameters: FilterParameters, runtime: Runtime) -> FilterResult:
    """Score each feature against the target, and list them by falling score."""
    if parameters.neutralize:
        samples = neutralized(samples, parameters.span, runtime, not parameters.correlates)
    elif parameters.cross_section:
        samples = within_dates(samples, runtime)
    if parameters.groups_target:
        samples = without_zeros_for_sign(samples, parameters)
        groups = assign_groups(samples.target, target_edges(samples, parameters))
    else:
        samples = with_usable_target(samples)
        groups = target_groups(samples, parameters.target_bins)  # The moves need some.
    scheme = choose_scheme(samples, groups, parameters, is_tested=parameters.runs > 0)
    measure = measure_groups if parameters.groups_features else measure_numbers
    measured, samples = measure(samples, groups, parameters, runtime)

    names = list(samples.columns)
    p_values = _p_values(measured, samples, groups, scheme, parameters, runtime)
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
            samples.roles,
            test=parameters.chosen_test,
            permutation=scheme,
            permutations=parameters.runs,
        ),
    )


def _p_values(
    measured: Measured,
    samples: Samples,
    groups: Codes,
    scheme: Scheme,
    parameters: FilterParameters,
    runtime: Runtime,
) -> Floats:
    """From the first step of the mifs model's test, or else by permuting the score itself."""
    rounds, count = (parameters.runs,), len(samples.columns)
    if parameters.runs and parameters.chosen_test == "combined":
        grouping = Grouping.of_features(parameters) if parameters.groups_features else HALVES
        testing = Testing.of(samples, groups, grouping, scheme, parameters, runtime)
        if parameters.correlates:
            of_ranks = parameters.method != "pearson" or parameters.cross_section
            test = testing.make_correlation_test(rounds, of_ranks)
        else:
            test = testing.make_test(rounds, "any")
        evidence = test.evidence(Question(np.arange(count), [], 0, "Testing"))
        if evidence.runs:  # A target with too long a memory leaves no signs to flip.
            return evidence.p_values
    if not parameters.runs or (parameters.is_slow and parameters.chosen_test == "combined"):
        return np.full(count, np.nan)
    runs = Permutations(
        Mover.of(samples, groups, scheme, parameters.cross_section),
        rounds,
        parameters.seed,
        runtime,
    )
    (by_run,) = runs.values_of(measured.statistic(has_time_order(samples, scheme)))
    return corrected_p_values(by_run, runs.is_panel)


def warm_up_tables() -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Tiny tables, with parameters, that reach the kernels which the other models do not."""
    rows = np.arange(24.0)
    series = pd.DataFrame({"Time": rows, "NAV": 2 + np.sin(rows), "slow": rows})
    for method in ("chi_square", "spearman"):
        yield series, {"method": method, "permutations": 1, "test": "information"}
