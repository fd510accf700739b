"""The target's groups, rid of what the picks' full values tell beyond their own groups."""

import numpy as np

from mifs.base.arrays import Codes, Integers, Singles
from mifs.fitting.regression import logistic_chances


def regrouped(target: Codes, basis: Singles, joint: Integers) -> Codes:
    """Each row keeps its group, or moves on if the picks made that group likelier than usual.

    A logistic model gives each row its chances of the groups. The row draws a quantile within its
    own group's chance, and takes the group which that quantile has among its joint group of the
    picks. Unlike a residual, this suits classes and tied values as well as numbers.
    """
    low, up_to = np.zeros((2, len(target)), np.float32)
    high = np.ones_like(low)
    sizes, usual_by_cut = np.bincount(joint), []
    for cut in range(int(target.max())):
        up_to = np.maximum(up_to, logistic_chances((target <= cut).astype(np.float32), basis))
        low, high = np.where(target == cut + 1, up_to, low), np.where(target == cut, up_to, high)
        usual_by_cut.append(np.bincount(joint, up_to) / sizes)
    quantiles = low + (high - low) * np.random.default_rng(0).random(len(target), np.float32)
    groups = np.zeros(len(target), np.uint8)
    for usual in usual_by_cut:
        groups += quantiles > usual[joint]
    return groups
