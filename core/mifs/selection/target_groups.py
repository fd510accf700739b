"""The target in groups."""

import numpy as np

from mifs.compiled import Floats
from mifs.errors import InputError, quote
from mifs.selection.grouping import Grouping, category_edges
from mifs.selection.schema import GroupedTestParameters
from mifs.table.samples import Samples
from mifs.table.schema import MOST_GROUPS


def class_edges(samples: Samples) -> Floats:
    edges = category_edges(samples.target)
    if len(edges) >= MOST_GROUPS:
        raise InputError(
            f"The target {quote(samples.roles.target)} has {len(edges) + 1:,} classes, and at "
            f"most {MOST_GROUPS} can be counted. For a number, set targetKind=value."
        )
    return edges


def target_edges(samples: Samples, parameters: GroupedTestParameters) -> Floats:
    samples.require_varying_target()
    values = samples.target
    if samples.has_classes:
        return class_edges(samples)
    if parameters.target_grouping == "bins":
        return Grouping(parameters.bin_edges, parameters.target_bins).edges(values)
    if values.min() > 0 or values.max() < 0:
        raise InputError(
            f"The target, {samples.target_in_words}, always has the same sign. "
            "Set targetGrouping=bins."
        )
    return np.zeros(1)
