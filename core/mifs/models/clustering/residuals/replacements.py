"""The residuals that replace the features which fit no cluster."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.parameters import fold
from mifs.base.runtime import Runtime
from mifs.fitting.matrix import Matrix
from mifs.models.clustering.residuals.past_rows import fit_on_past_rows
from mifs.models.clustering.residuals.whole_table import fit_on_whole_table
from mifs.models.clustering.result import Residual
from mifs.table.prepare.observations import Observations
from mifs.table.roles import NAV_NAMES


class Replacement(NamedTuple):
    """A feature's residual, and what the result says of it."""

    about: Residual
    values: Floats
    """In the feature's own units."""


def find_residuals(
    matrix: Matrix,
    observed: Observations,
    clusters: list[Integers],
    is_misfit: Flags,
    runtime: Runtime,
) -> Iterator[Replacement]:
    """Of each misfit. Those of the first cluster have nothing to be regressed on."""
    clusters = [members[~matrix.is_unordered[members]] for members in clusters]
    clusters = [members for members in clusters if len(members)]
    last = max((k for k, members in enumerate(clusters) if is_misfit[members].any()), default=0)
    if not last:
        return
    clusters = clusters[: last + 1]
    if has_past := _is_in_time_order(observed):
        dates = observed.timeline.dates
        remainders = fit_on_past_rows(matrix.values, dates, clusters, is_misfit, runtime)
    else:
        remainders = fit_on_whole_table(matrix.values, clusters, is_misfit, runtime)
    for feature, regressors, left in remainders:
        is_present = ~np.isnan(left)
        variance = matrix.values[feature, is_present].var()
        about = Residual(
            feature=matrix.names[feature],
            regressors=regressors,
            fitted_on="past" if has_past else "all",
            explained=round(1 - left[is_present].var() / variance, 12) if variance else 0,
        )
        left *= matrix.scales[feature]
        left += 0.0  # No −0 in the file.
        yield Replacement(about, left)


def _is_in_time_order(observed: Observations) -> bool:
    timeline = observed.timeline
    has_nav = any(fold(name) in NAV_NAMES for name in observed.table.columns)
    is_series = bool(observed.roles.time) or timeline.symbol_count > 1 or has_nav
    return is_series and timeline.date_count > 1
