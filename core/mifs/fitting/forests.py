"""scikit-learn's trees and forests, grown a few at a time so that a job can be stopped."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime, batches
from mifs.fitting.scores import for_all_classes

Inputs = NDArray[np.float32]
"""By row and feature, as trees take them."""

_TREES_PER_BATCH = 10
_MOST_ROWS_PER_TREE = 10_000
_MOST_CELLS_PER_TREE = 10_000_000  # Some seconds of work, in which no cancel is seen.
_MOST_LEAVES = 100
_SMALLEST_LEAF = 2


def as_inputs(values: Floats) -> Inputs:
    return values.T.astype(np.float32, order="C")


class Forest(NamedTuple):
    trees: list[Any]
    seen_classes: Floats | None
    """The classes in the rows that it learned from."""

    def predict(self, inputs: Inputs, classes: int) -> Floats:
        """By row: the number, or each class's probability."""
        if self.seen_classes is None:
            return self._mean(tree.predict(inputs, False)[:, None] for tree in self.trees)
        shares = self._mean(tree.predict_proba(inputs, False) for tree in self.trees)
        return for_all_classes(shares, self.seen_classes, classes)

    def impurity_shares(self) -> list[Floats]:
        """By tree and feature. A tree with no split has no shares."""
        return [shares for tree in self.trees if (shares := tree.feature_importances_).any()]

    def _mean(self, by_tree: Iterable[Floats]) -> Floats:
        return np.asarray(sum(by_tree), np.float64) / len(self.trees)


@dataclass(frozen=True)
class Grower:
    criterion: str
    """gini or entropy for classes, and squared_error for a number."""
    seed: int

    @classmethod
    def usual(cls, has_classes: bool, seed: int, criterion: str | None = None) -> "Grower":
        return cls(criterion or ("gini" if has_classes else "squared_error"), seed)

    def tree(self, inputs: Inputs, target: Floats, most_leaves: int = _MOST_LEAVES) -> Forest:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor  # Slow to import.

        most = max(_MOST_CELLS_PER_TREE // inputs.shape[1], _MOST_ROWS_PER_TREE)
        if len(inputs) > most:
            rows = np.random.default_rng(self.seed).choice(len(inputs), most, replace=False)
            inputs, target = inputs[rows], target[rows]
        kind = DecisionTreeClassifier if self._classifies else DecisionTreeRegressor
        tree = kind(**self._options(len(inputs), most_leaves, batch=0)).fit(inputs, target)
        return Forest([tree], self._classes_in(target))

    def forest(self, inputs: Inputs, target: Floats, trees: int, runtime: Runtime) -> Forest:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor  # Likewise.

        kind = RandomForestClassifier if self._classifies else RandomForestRegressor
        rows = min(len(inputs), _MOST_ROWS_PER_TREE)

        def grow(batch: slice) -> list[Any]:
            options = self._options(rows, _MOST_LEAVES, batch.start)
            grove = kind(batch.stop - batch.start, max_features="sqrt", max_samples=rows, **options)
            return list(grove.fit(inputs, target).estimators_)

        groves = runtime.map("Growing trees", grow, batches(trees, _TREES_PER_BATCH))
        return Forest([tree for grove in groves for tree in grove], self._classes_in(target))

    @property
    def _classifies(self) -> bool:
        return self.criterion != "squared_error"

    def _classes_in(self, target: Floats) -> Floats | None:
        return np.unique(target) if self._classifies else None

    def _options(self, rows: int, most_leaves: int, batch: int) -> dict[str, object]:
        """Leaves of one row would credit whichever feature has the most distinct values."""
        return {
            "criterion": self.criterion,
            "min_samples_leaf": max(rows // most_leaves, _SMALLEST_LEAF),
            "random_state": int(np.random.SeedSequence([self.seed, batch]).generate_state(1)[0]),
        }
