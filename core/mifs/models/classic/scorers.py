"""The score of a subset of features. Each subset is scored once, however often it is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.errors import InputError, listing
from mifs.base.indexing import join
from mifs.base.runtime import Runtime
from mifs.fitting.folds import Fold
from mifs.fitting.forests import Grower, as_inputs
from mifs.fitting.matrix import Matrix
from mifs.fitting.moments import FoldMoments, standardised
from mifs.fitting.scores import Outputs, for_all_classes
from mifs.information.entropy import entropy_of
from mifs.information.features import GroupedFeatures

Subset = frozenset[int]
Predict = Callable[[Floats, Fold], Floats]
"""Learns from a fold's training rows of some features, and predicts its test rows."""

_STAGE = "Searching"
_RIDGE = 1e-8  # Only so that a feature and its copy can be in one subset.
_MOST_LEAVES = 30


class Scorer(ABC):
    def __init__(self, names: list[str], runtime: Runtime) -> None:
        self.names, self.everything = names, frozenset(range(len(names)))
        self.expected = 0
        """How many subsets will be scored, for the progress that is reported."""
        self._runtime = runtime
        self._known: dict[bytes, float] = {}  # By a bit for each feature. Such ints hash badly.

    @property
    def evaluations(self) -> int:
        return len(self._known)

    def of(self, subset: Subset) -> float:
        return float(self.toggled(subset - {max(subset)}, [max(subset)])[0])

    def toggled(self, subset: Subset, features: Iterable[int]) -> Floats:
        """The scores with each feature added or, if they are all in the subset, taken out."""
        bits, size = sum(1 << feature for feature in subset), len(self.names) // 8 + 1
        keys = {feature: (bits ^ (1 << feature)).to_bytes(size) for feature in features}
        if new := [feature for feature, key in keys.items() if key not in self._known]:
            batch = slice(self.evaluations, self.evaluations + len(new))
            runtime = self._runtime.part(batch, max(self.expected, batch.stop))
            runtime.progress(_STAGE, 0)
            scores = self._score(sorted(subset), new, runtime)
            if not np.isfinite(scores).all():
                faulty = subset ^ {new[np.argmin(np.isfinite(scores))]}
                raise InputError(
                    f"The score of {listing([self.names[j] for j in sorted(faulty)])} is not a "
                    "number. Look for extreme values in these columns, or exclude them."
                )
            self._known.update(zip(map(keys.__getitem__, new), scores.tolist(), strict=True))
        return np.array([self._known[key] for key in keys.values()])

    @abstractmethod
    def _score(self, subset: list[int], toggles: list[int], runtime: Runtime) -> Floats: ...


class LinearScorer(Scorer):
    """Least squares. One feature more or less moves the weights along one direction."""

    def __init__(
        self, names: list[str], folds: list[FoldMoments], outputs: Outputs, runtime: Runtime
    ) -> None:
        super().__init__(names, runtime)
        self._folds, self._variance = folds, outputs.variance

    def _score(self, subset: list[int], toggles: list[int], runtime: Runtime) -> Floats:
        errors = [_errors(fold, subset, toggles) for fold in self._folds]
        scores: Floats = 1 - np.mean(errors, axis=0) / self._variance
        return scores


def _errors(fold: FoldMoments, subset: list[int], toggles: list[int]) -> Floats:
    """The test error with each toggle. The weights of the subset change by `steps` · `along`."""
    train, test = fold
    gram = train.xx(subset, subset) + _RIDGE * np.eye(len(subset))
    test_gram = test.xx(subset, subset)
    is_removal = toggles[0] in subset
    pushes = 1.0 * np.equal.outer(subset, toggles) if is_removal else -train.xx(subset, toggles)
    solved = np.linalg.solve(gram, np.concatenate([pushes, train.xy[subset]], axis=1))
    along, weights = solved[:, : len(toggles)], solved[:, len(toggles) :]
    gradient = test_gram @ weights - test.xy[subset]
    error = test.yy + (weights * (gradient - test.xy[subset])).sum()
    slopes, curvatures = along.T @ gradient, (along * (test_gram @ along)).sum(axis=0)
    if is_removal:
        steps = -(pushes.T @ weights) / (pushes * along).sum(axis=0)[:, None]
    else:  # The new feature gets a weight of `steps` itself.
        unexplained = train.squares[toggles] - (pushes * along).sum(axis=0)
        steps = (train.xy[toggles] + pushes.T @ weights) / (unexplained.clip(0) + _RIDGE)[:, None]
        shared = test.xx(subset, toggles)
        slopes += shared.T @ weights - test.xy[toggles]
        curvatures += test.squares[toggles] + 2 * (along * shared).sum(axis=0)
    errors: Floats = error + (steps * (2 * slopes + steps * curvatures[:, None])).sum(axis=1)
    return errors


class FittingScorer(Scorer):
    """A model that is fitted anew for each subset and fold."""

    def __init__(
        self,
        matrix: Matrix,
        predict: Predict,
        outputs: Outputs,
        folds: list[Fold],
        runtime: Runtime,
    ) -> None:
        super().__init__(matrix.names, runtime)
        self._values, self._predict = matrix.values, predict
        self._outputs, self._folds = outputs, folds

    def _score(self, subset: list[int], toggles: list[int], runtime: Runtime) -> Floats:
        def score(toggle: int) -> float:
            values = self._values[sorted(set(subset) ^ {toggle})]
            if not len(values):
                values = np.zeros((1, values.shape[1]))
            by_fold = [self._outputs.score(f.test, self._predict(values, f)) for f in self._folds]
            return sum(by_fold) / len(by_fold)

        return np.array(runtime.map(_STAGE, score, toggles))


def by_tree(grower: Grower, target: Floats, values: Floats, fold: Fold) -> Floats:
    """A tree needs no scale, and learns where gaps belong."""
    tree = grower.tree(as_inputs(values[:, fold.train]), target[fold.train], _MOST_LEAVES)
    return tree.predict(as_inputs(values[:, fold.test]), int(target.max()) + 1)


def by_logistic_model(target: Floats, values: Floats, fold: Fold) -> Floats:
    from sklearn.linear_model import LogisticRegression  # Slow to import.

    train, test = standardised(values, fold)
    model = LogisticRegression(max_iter=1000).fit(train.T, target[fold.train])
    return for_all_classes(model.predict_proba(test.T), model.classes_, int(target.max()) + 1)


class InformationScorer(Scorer):
    """Joint mutual information with the target. No feature can lower it. It only adds features."""

    def __init__(self, candidates: GroupedFeatures, runtime: Runtime) -> None:
        super().__init__(candidates.names, runtime)
        self._candidates = candidates

    def is_saturated(self, subset: Subset) -> bool:
        """With more joint groups than rows, the score is near its ceiling whatever they hold."""
        groups = [len(self._candidates.edges[feature]) + 1 for feature in subset]
        return bool(np.log(groups).sum() > np.log(len(self._candidates.target)))

    def _score(self, subset: list[int], toggles: list[int], runtime: Runtime) -> Floats:
        candidates = self._candidates
        joint, target = candidates.joint(subset), candidates.target
        so_far = entropy_of(target) + entropy_of(joint) - entropy_of(join(joint, target))
        scores: Floats = so_far + candidates.packed.observed_gains(joint, target)[toggles]
        return scores
