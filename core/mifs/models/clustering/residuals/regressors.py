"""What the fit on the whole table and the fit on the past have in common."""

from typing import Literal, NamedTuple

import numpy as np

from mifs.base.arrays import Floats

ROWS_PER_REGRESSOR = 5
NEGLIGIBLE = 1e-9


class Remainder(NamedTuple):
    """What the regressors leave of one of the matrix's features, in the matrix's units."""

    feature: int
    regressors: Literal["features", "combinations"]
    values: Floats


def aligning_signs(deviations: Floats) -> Floats:
    """They turn each feature to agree with the first: or a negation would cancel it."""
    return np.where(deviations @ deviations[0] < 0, -1.0, 1.0)


def least_variance_weights(deviations: Floats) -> Floats:
    """For features that each have a mean of 0 and a length of 1."""
    signs = aligning_signs(deviations)
    weights: Floats = np.linalg.pinv(deviations @ deviations.T, NEGLIGIBLE, hermitian=True) @ signs
    return weights
