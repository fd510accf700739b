"""The target's groups, rid of what the picks' full values tell beyond their own groups."""

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers
from mifs.fitting.regression import logistic_chances


def regrouped(target: Codes, basis: Floats, joint: Integers) -> Codes:
    """Each row keeps its group, or moves on if the picks made that group likelier than usual.

    A logistic model gives each row its chances of the groups. The row draws a quantile within its
    own group's chance, and takes the group which that quantile has among its joint group of the
    picks. Unlike a residual, this suits classes and tied values as well as numbers.
    """
    cuts = range(int(target.max()))
    up_to = np.array([logistic_chances((target <= cut).astype(np.float64), basis) for cut in cuts])
    up_to = np.maximum.accumulate(up_to)
    rows = np.arange(len(target))
    bounds = np.concatenate([np.zeros((1, len(rows))), up_to, np.ones((1, len(rows)))])
    low, high = bounds[target, rows], bounds[target + 1, rows]
    quantiles = low + (high - low) * np.random.default_rng(0).random(len(rows))
    sizes, groups = np.bincount(joint), np.zeros(len(rows), np.uint8)
    for chances in up_to:
        groups += quantiles > (np.bincount(joint, chances) / sizes)[joint]
    return groups
