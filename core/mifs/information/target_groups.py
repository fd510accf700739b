"""The target in groups."""

from dataclasses import replace

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.base.errors import InputError, quote
from mifs.information.grouping import Grouping, assign_groups, category_edges
from mifs.information.parameters import GroupingParameters
from mifs.table.bounds import MOST_GROUPS
from mifs.table.prepare.samples import Samples


def class_edges(samples: Samples) -> Floats:
    edges = category_edges(samples.target)
    if len(edges) >= MOST_GROUPS:
        raise InputError(
            f"The target {quote(samples.roles.target)} has {len(edges) + 1:,} classes, and at "
            f"most {MOST_GROUPS} can be counted. For a number, set `target_kind=value`."
        )
    return edges


def target_groups(samples: Samples, bins: int) -> Codes:
    """Its classes, or else bins of equal frequency."""
    samples.require_varying_target()
    target = samples.target
    edges = (
        class_edges(samples) if samples.has_classes else Grouping("frequency", bins).edges(target)
    )
    return assign_groups(target, edges)


def as_classes(samples: Samples, bins: int) -> Samples:
    """For a learner that takes only classes."""
    groups = target_groups(samples, bins).astype(np.float64)
    words = "" if samples.has_classes else f", in {bins} bins of equal frequency"
    return replace(
        samples, target=groups, target_in_words=samples.target_in_words + words, has_classes=True
    )


def without_zeros_for_sign(samples: Samples, parameters: GroupingParameters) -> Samples:
    by_sign = parameters.target_grouping == "sign"
    return samples.drop((samples.target == 0) & by_sign, "zero_target")


def target_edges(samples: Samples, parameters: GroupingParameters) -> Floats:
    samples.require_varying_target()
    values = samples.target
    if samples.has_classes:
        return class_edges(samples)
    if parameters.target_grouping == "bins":
        return Grouping(parameters.bin_edges, parameters.target_bins).edges(values)
    if values.min() > 0 or values.max() < 0:
        raise InputError(
            f"The target, {samples.target_in_words}, always has the same sign. "
            "Set `target_grouping=bins`."
        )
    return np.zeros(1)
