"""All that a linear model needs to know of a fold, so that no fit reads the rows again."""

from typing import NamedTuple

import numpy as np

from mifs.compiled import Floats
from mifs.learning.algebra import own_products
from mifs.learning.folds import Fold
from mifs.learning.scores import Outputs
from mifs.runtime import Runtime


class Moments(NamedTuple):
    """Means over rows, with x for the features and y for the outputs."""

    xx: Floats
    xy: Floats
    yy: float

    def error(self, weights: Floats) -> float:
        """The mean squared error of a linear model. `weights` are by feature and output."""
        return float(self.yy + (weights * (self.xx @ weights - 2 * self.xy)).sum())


class FoldMoments(NamedTuple):
    train: Moments
    test: Moments

    @classmethod
    def of(cls, values: Floats, outputs: Outputs, fold: Fold, runtime: Runtime) -> "FoldMoments":
        def moments(x: Floats, y: Floats) -> Moments:
            xx = own_products(x, "Multiplying features", runtime)
            return Moments(xx / len(y), x @ y / len(y), float((y**2).sum()) / len(y))

        train, test = standardised(values, fold)
        y = outputs.values - outputs.values[fold.train].mean(axis=0)
        return cls(moments(train, y[fold.train]), moments(test, y[fold.test]))


def fold_moments(
    values: Floats, outputs: Outputs, folds: list[Fold], runtime: Runtime
) -> list[FoldMoments]:
    return [
        FoldMoments.of(values, outputs, fold, runtime.part(slice(number, number + 1), len(folds)))
        for number, fold in enumerate(folds)
    ]


def standardised(values: Floats, fold: Fold) -> tuple[Floats, Floats]:
    """The training and the test rows, filled in and scaled by the training rows alone."""
    train, test = values.take(fold.train, axis=1), values.take(fold.test, axis=1)
    gaps = np.isnan(train)
    varies = np.fmin.reduce(train, axis=1) < np.fmax.reduce(train, axis=1)
    train[gaps] = 0
    means = (train.sum(axis=1) / np.maximum(len(fold.train) - gaps.sum(axis=1), 1))[:, None]
    train -= means
    train[gaps] = 0
    test -= means
    test[np.isnan(test)] = 0
    deviations = np.sqrt(np.einsum("ij,ij->i", train, train) / len(fold.train))
    factors = np.divide(1, deviations, out=np.zeros_like(deviations), where=varies)[:, None]
    train *= factors
    test *= factors
    return train, test
