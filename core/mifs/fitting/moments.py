"""All that a linear model needs to know of a fold, so that no fit reads the rows again."""

from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import own_products
from mifs.fitting.folds import Fold
from mifs.fitting.scores import Outputs

_NEGLIGIBLE = 1e-10
_WILD = 10  # In standard deviations.


class Moments:
    """Means over some rows, with x for the features and y for the outputs.

    With fewer rows than features the rows are kept, since they are smaller than all the products.
    """

    def __init__(self, x: Floats, y: Floats, runtime: Runtime) -> None:
        self.xy: Floats = x @ y / len(y)
        self.yy = float((y**2).sum()) / len(y)
        self.squares: Floats = np.einsum("ij,ij->i", x, x) / len(y)
        self._has_rows = len(y) < len(x)
        if self._has_rows:
            self._kept = x / len(y) ** 0.5
        else:
            self._kept = own_products(x, "Multiplying features", runtime) / len(y)

    @classmethod
    def of_all_rows(cls, values: Floats, outputs: Outputs, runtime: Runtime) -> "Moments":
        x, _ = standardised(values, Fold(np.arange(values.shape[1]), np.arange(0)))
        return cls(x, outputs.values - outputs.values.mean(axis=0), runtime)

    def xx(self, first: list[int], second: list[int]) -> Floats:
        kept, rows = self._kept, np.array(first, np.int64)
        block: Floats = (
            kept[rows] @ kept[second].T if self._has_rows else kept[rows[:, None], second]
        )
        return block

    def error(self, weights: Floats) -> float:
        """The mean squared error of a linear model. `weights` are by feature and output."""
        product = self._kept.T @ weights
        predicted = (product * (product if self._has_rows else weights)).sum()
        return float(self.yy + predicted - 2 * (weights * self.xy).sum())

    def principal_axes(self) -> tuple[Floats, Floats]:
        """The variance along each axis that has any, and the axes by feature."""
        if self._has_rows:
            axes, lengths, _ = np.linalg.svd(self._kept, full_matrices=False)
            variances = lengths**2
        else:
            variances, axes = np.linalg.eigh(self._kept)
        return variances[variances > _NEGLIGIBLE], axes[:, variances > _NEGLIGIBLE]


class FoldMoments(NamedTuple):
    train: Moments
    test: Moments

    @classmethod
    def of(cls, values: Floats, outputs: Outputs, fold: Fold, runtime: Runtime) -> "FoldMoments":
        train, test = standardised(values, fold)
        y = outputs.values - outputs.values[fold.train].mean(axis=0)
        return cls(Moments(train, y[fold.train], runtime), Moments(test, y[fold.test], runtime))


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
    # Or one bad cell in a test fold would outweigh all other rows, and decide every choice.
    farthest = np.maximum(np.maximum(train.max(axis=1), -train.min(axis=1)), _WILD)[:, None]
    return train, test.clip(-farthest, farthest, out=test)
