"""What each pick adds to the log-likelihood of each row's target."""

import numpy as np

from mifs.compiled import Codes, Flags, Floats
from mifs.indexing import join


def gains_by_row(codes: Codes, target: Codes, fitted: Flags, prior_rows: float = 0) -> Floats:
    """ln p(y | picks up to this one) − ln p(y | the picks before it), by pick and row.

    The probabilities are counted in the `fitted` rows. Each joint group also gets `prior_rows`
    rows of what the earlier picks predict, so that a group never seen predicts just that. With all
    rows fitted and no prior, a pick's mean is its gain.
    """
    joint = np.zeros(len(target), np.int64)
    likelihood = np.bincount(target, fitted)[target] / fitted.sum()
    gains = np.empty(codes.shape)
    for step, feature in enumerate(codes):
        joint = join(joint, feature)
        cell = join(joint, target)
        in_cell, in_group = np.bincount(cell, fitted)[cell], np.bincount(joint, fitted)[joint]
        refined = (in_cell + prior_rows * likelihood) / (in_group + prior_rows)
        gains[step] = np.log(refined / likelihood)
        likelihood = refined
    return gains


def entropy(codes: Codes) -> float:
    shares = np.bincount(codes) / len(codes)
    return float(-(shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)).sum())
