"""One score for every learner: the share of the target's variance that it explains."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats, Integers


class Outputs(NamedTuple):
    """For a number the score is R². For classes it is the Brier skill score."""

    values: Floats
    """By row and output: the number, or a flag for each class. Of two classes, one tells all."""
    classes: int
    variance: float
    """Of all rows and not of a fold's, so that a quiet fold cannot blow a score up."""

    @classmethod
    def of(cls, target: Floats, has_classes: bool) -> "Outputs":
        classes = int(target.max()) + 1 if has_classes else 0
        values = np.eye(classes)[target.astype(np.int64)] if classes > 2 else target[:, None]
        return cls(values, classes, float(values.var(axis=0).sum()))

    def score(self, rows: Integers, predicted: Floats) -> float:
        """`predicted` has, by row, the number or each class's probability."""
        errors = self.values[rows] - predicted[:, -self.values.shape[1] :]
        return float(1 - (errors**2).sum() / len(rows) / self.variance)


def for_all_classes(shares: Floats, seen: Floats, classes: int) -> Floats:
    """A model gives probabilities only for the classes that it has seen. The others get 0."""
    spread = np.zeros((len(shares), classes))
    spread[:, seen.astype(np.int64)] = shares
    return spread
