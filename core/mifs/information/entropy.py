"""What each pick adds to the log-likelihood of each row's target."""

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats, Integers
from mifs.base.indexing import join


def gains_by_row(codes: Codes, target: Codes, fitted: Flags, prior_rows: float = 0) -> Floats:
    """ln p(y | picks up to this one) − ln p(y | the picks before it), by pick and row.

    The probabilities are counted in the `fitted` rows. Each joint group also gets `prior_rows`
    rows of what the earlier picks predict, so that a group never seen predicts just that. With all
    rows fitted and no prior, a pick's mean is its gain.
    """
    joint, cell = np.zeros(len(target), np.int64), target.astype(np.int64)
    likelihood = np.bincount(target, fitted) / fitted.sum()  # By cell of (picks, target).
    gains = np.empty(codes.shape)
    for step, feature in enumerate(codes):
        joint, before, cell = join(joint, feature), cell, join(cell, feature)
        in_cell = np.bincount(cell, fitted)
        a_row = np.empty(len(in_cell), np.int64)
        a_row[cell] = np.arange(len(cell))
        in_group, earlier = (
            np.bincount(joint[a_row], in_cell)[joint[a_row]],
            likelihood[before[a_row]],
        )
        likelihood = (in_cell + prior_rows * earlier) / (in_group + prior_rows)
        np.log(likelihood / earlier).take(cell, out=gains[step])
    return gains


def entropy_of(codes: Codes | Integers) -> float:
    shares = np.bincount(codes) / len(codes)
    return float(abs((shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)).sum()))
