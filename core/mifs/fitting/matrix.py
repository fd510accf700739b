"""The features and the target as arrays of numbers of a moderate size."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.base.limits import enforce
from mifs.base.runtime import Runtime
from mifs.information.grouping import assign_groups
from mifs.information.target_groups import class_edges
from mifs.table.data_report import SkipReason
from mifs.table.prepare.observations import Observations
from mifs.table.prepare.samples import Samples

Observed = TypeVar("Observed", bound=Observations)

_LARGEST = 1e30  # Sums of such numbers, or of their squares, stay finite.
_ROWS_THAT_SHOW_THE_SCALE = 1000


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    values: Floats
    """By feature and row: (as read − centre) / scale. NaN where it is missing or infinite."""
    scales: Floats
    is_unordered: Flags
    """Text with over two categories, whose numbers have no order."""


class _Scaled(NamedTuple):
    values: Floats
    scale: float


def as_matrix(
    observed: Observed, takes_categories: bool, runtime: Runtime
) -> tuple[Matrix, Observed]:
    """The features that vary, and the observations without the others."""
    names = list(observed.columns)
    enforce("max_cells", len(names) * len(observed.timeline.rows))  # Parquet may have more.
    values = np.empty((len(names), len(observed.timeline.rows)))
    scales, is_unordered = np.empty(len(names)), np.zeros(len(names), np.bool_)

    def fill(number: int) -> SkipReason | None:
        column = observed.feature(names[number])
        if names[number] in observed.categories:
            levels = len(np.unique(column[~np.isnan(column)]))
            is_unordered[number] = levels > 2
            if observed.has_too_many_levels(levels):
                return "too_many_levels"
            if is_unordered[number] and not takes_categories:
                return "unordered_categories"
        if (scaled := _scale(column)) is None:
            return "constant" if np.isfinite(column).any() else "empty"
        values[number], scales[number] = scaled
        return None

    reasons = runtime.map_columns("Scaling", fill, *values.shape)
    left = observed.skip({name: why for name, why in zip(names, reasons, strict=True) if why})
    kept = [not why for why in reasons] if any(reasons) else slice(None)
    return Matrix(list(left.columns), values[kept], scales[kept], is_unordered[kept]), left


def with_usable_target(samples: Samples) -> Samples:
    if not samples.has_classes:
        samples = samples.drop(np.isinf(samples.target), "no_target_value")
    samples.require_varying_target()
    return samples


def target_numbers(samples: Samples) -> Floats:
    """Classes are numbered from 0. Any other target gets a mean of 0 and a variance of 1."""
    if samples.has_classes:
        return assign_groups(samples.target, class_edges(samples)).astype(np.float64)
    scaled = _scale(samples.target)
    assert scaled
    numbers: Floats = (scaled.values - scaled.values.mean()) / scaled.values.std()
    return numbers


def centred(values: Floats) -> Floats:
    """Each feature less its mean, which also fills its gaps."""
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values)
    filled -= filled.sum(axis=1, keepdims=True) / np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
    filled[gaps] = 0
    return filled


def _scale(column: Floats) -> _Scaled | None:
    """By the typical values and not the extremes, since trees see only seven digits."""
    is_finite = np.isfinite(column)
    finite = column if is_finite.all() else column[is_finite]
    if not len(finite) or finite.min() == finite.max():
        return None
    sample = np.sort(finite[:: max(len(finite) // _ROWS_THAT_SHOW_THE_SCALE, 1)])
    low, centre, high = (sample[len(sample) * quarter // 4] / 2 for quarter in (1, 2, 3))
    half_scale = (high - low) or (finite.max() / 2 - finite.min() / 2) or 1.0
    with np.errstate(over="ignore"):
        values = ((column / 2 - centre) / half_scale).clip(-_LARGEST, _LARGEST)
        values[~is_finite] = np.nan
        return _Scaled(values, 2 * half_scale)
