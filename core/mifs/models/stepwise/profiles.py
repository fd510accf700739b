"""The target in each group of a feature."""

import math

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.models.stepwise.result import Group
from mifs.table.prepare.samples import Samples


def describe_groups(name: str, codes: Codes, samples: Samples, target: Codes) -> list[Group]:
    """For each group of the named feature, its values and the target in it."""
    values, groups = samples.feature(name), []
    has_numbers, unranked = not samples.has_classes, samples.unranked_target
    for code in range(int(codes.max()) + 1):
        rows = np.flatnonzero(codes == code)
        outcomes = unranked[rows]
        outcomes = outcomes[np.isfinite(outcomes) & has_numbers]
        with np.errstate(all="ignore"):
            mean = outcomes.sum() / len(outcomes)
            spread = np.sqrt(((outcomes - mean) ** 2).sum() / max(len(outcomes) - 1, 0))
        shares = np.bincount(target[rows], minlength=int(target.max()) + 1) / len(rows)
        label = _label(values[rows], samples.categories.get(name))
        groups.append(
            Group(values=label, count=len(rows), mean=mean, spread=spread, shares=shares.tolist())
        )
    return groups


def describe_target(samples: Samples, target: Codes) -> list[str]:
    """The range or class of each of the target's groups."""
    return [
        _label(samples.target[target == code], samples.classes)
        for code in range(int(target.max()) + 1)
    ]


def _label(values: Floats, categories: list[str] | None) -> str:
    low, high = values.min() + 0.0, values.max() + 0.0  # No negative zero.
    if math.isnan(low):
        return "missing"
    if categories:
        return categories[int(low)]
    return _short(low) if low == high else f"{_short(low)} to {_short(high)}"


def _short(number: float) -> str:
    return f"{number:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number:.4g}"
