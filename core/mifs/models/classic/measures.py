"""Each filter's score, and the statistic that its test computes in every run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Rows, as_rows
from mifs.base.errors import InputError, quote
from mifs.base.runtime import Runtime, batches
from mifs.fitting.algebra import products
from mifs.fitting.matrix import as_matrix, centred, target_numbers
from mifs.fitting.ranks import ranked, ranks_of
from mifs.inference.moves.permutations import Statistic
from mifs.inference.tested_features import Study
from mifs.inference.trending import standing_if_trending
from mifs.information.features import group_features
from mifs.information.grouping import Grouping
from mifs.information.packing import PackedFeatures
from mifs.models.classic.parameters import FilterParameters
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.prepare.samples import Samples

Score = Callable[[Floats, Floats], Floats]
"""From features without gaps, and the target, to a figure for each feature."""

_VALUES_PER_CALL = 100_000
_ROUNDING = 1e-12


class Measured(NamedTuple):
    """By feature."""

    in_words: str
    scores: Floats
    statistic: Callable[[bool], Statistic]
    """Makes what is computed in each permutation run, minding trends or not."""
    correlations: Floats | None = None


def measure_groups(
    samples: Samples, groups: Codes, given: FilterParameters, runtime: Runtime
) -> tuple[Measured, Samples]:
    """The scores that are counted on groups, and the samples whose features have one."""
    grouping = Grouping.of_features(given)
    features, samples = group_features(samples, groups, grouping, runtime)
    score, words = {
        "mutual_information": (_information, "mutual information in nats, counted on groups"),
        "chi_square": (PackedFeatures.chi_squares, "χ² of the table of groups"),
    }[given.method]

    def statistic(mind_trends: bool) -> Statistic:
        tested, _ = Study(samples, mind_trends, None).features(groups, grouping, runtime)
        of_run = partial(score, tested.packed)
        return lambda rows, runtime: np.array(runtime.map("Testing", of_run, list(groups[rows])))

    return Measured(words, score(features.packed, groups), statistic), samples


def _information(features: PackedFeatures, target: Codes) -> Floats:
    return features.observed_gains(np.zeros(len(target), np.int64), target)


def measure_numbers(
    samples: Samples, groups: Codes, given: FilterParameters, runtime: Runtime
) -> tuple[Measured, Samples]:
    """The same for the scores that take the values as they are."""
    matrix, samples = as_matrix(samples, takes_categories=False, runtime=runtime)
    values = matrix.values

    def tested_by(make: Callable[[Floats], Statistic]) -> Callable[[bool], Statistic]:
        return lambda mind_trends: make(
            _without_trends(values, samples, runtime) if mind_trends else values
        )

    if given.method == "class_distance":
        distances = partial(_class_distances, groups=groups)
        scores = distances(values)(as_rows(np.arange(len(groups)))[None], runtime)[0]
        words = "the variance between the target's groups over that within them"
        return Measured(words, scores, tested_by(distances)), samples

    target = target_numbers(samples)
    if given.method == "mutual_information_knn":
        knn = partial(_neighbors_information, samples.has_classes, given.neighbors, given.seed)
        words = "mutual information in nats, estimated from nearest neighbours"
        scores = _on_common_rows(knn, values, target, runtime)
        return Measured(words, scores, tested_by(lambda x: _run_by_run(knn, x, target))), samples

    if samples.has_classes and target.max() > 1:
        raise InputError(
            f"The classes in {quote(samples.roles.target)} have no order, so nothing correlates "
            "with them. Set `method=class_distance` or, if they are ordered, "
            "`target_kind=value`."
        )
    correlate = {"pearson": _pearson, "spearman": _spearman, "kendall": _kendall}[given.method]
    correlations = _on_common_rows(correlate, values, target, runtime)

    def statistic(tested: Floats) -> Statistic:
        if given.method == "kendall":
            return _run_by_run(lambda x, y: _kendall(x, y) ** 2, tested, target)
        if given.method == "spearman":
            return _studentised(ranked(tested, runtime), ranks_of(target))
        return _studentised(tested, target)

    words = f"the square of {given.method.title()}'s correlation{samples.about_signs}"
    return Measured(words, correlations**2, tested_by(statistic), correlations), samples


def _without_trends(values: Floats, samples: Samples, runtime: Runtime) -> Floats:
    """A feature that trends is tested by its standing in the recent past."""

    def as_tested(feature: int) -> Floats:
        standing = standing_if_trending(values[feature], samples.timeline, groups=2)
        return values[feature] if standing is None else standing

    tested = runtime.map_columns("Looking for trends", as_tested, *values.shape)
    return values if all(np.may_share_memory(one, values) for one in tested) else np.array(tested)


def _on_common_rows(score: Score, values: Floats, target: Floats, runtime: Runtime) -> Floats:
    """Score each feature on the rows that it has. Where they are too few to tell, it gets 0."""
    has_gaps, scores = np.isnan(values).any(axis=1), np.zeros(len(values))
    whole = np.flatnonzero(~has_gaps)
    parts = [whole[part] for part in batches(len(whole), _VALUES_PER_CALL // len(target))]

    def score_part(features: Integers) -> None:
        rows = ~np.isnan(values[features[0]])
        if rows.sum() >= FEWEST_ROWS and np.ptp(target[rows]):
            features = features[np.ptp(values[features].compress(rows, 1), axis=1) > 0]
            if len(features):
                scores[features] = score(values[features].compress(rows, 1), target[rows])

    runtime.map("Scoring", score_part, [*parts, *np.argwhere(has_gaps)])
    return scores


def _pearson(values: Floats, target: Floats) -> Floats:
    return np.asarray((_as_unit(values) * _as_unit(target)).sum(axis=1).clip(-1, 1))


def _as_unit(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    centred /= np.abs(centred).max(axis=-1, keepdims=True)  # So that no square overflows.
    return np.asarray(centred / np.linalg.norm(centred, axis=-1, keepdims=True))


def _spearman(values: Floats, target: Floats) -> Floats:
    return _pearson(ranked(values, Runtime()), ranks_of(target))


def _kendall(values: Floats, target: Floats) -> Floats:
    from scipy import stats  # Slow to import.

    return np.array([stats.kendalltau(x, target, method="asymptotic").statistic for x in values])


def _neighbors_information(
    has_classes: bool, neighbors: int, seed: int, values: Floats, target: Floats
) -> Floats:
    from sklearn.feature_selection import mutual_info_classif, mutual_info_regression  # Likewise.

    if len(target) <= (len(np.unique(target)) if has_classes else neighbors):
        return np.zeros(len(values))
    estimate = mutual_info_classif if has_classes else mutual_info_regression
    return np.asarray(estimate(values.T, target, n_neighbors=neighbors, random_state=seed % 2**32))


def _run_by_run(score: Score, values: Floats, target: Floats) -> Statistic:
    def statistic(target_rows: Rows, runtime: Runtime) -> Floats:
        runs = batches(len(target_rows), 1)
        return np.array(
            [
                _on_common_rows(score, values, target[rows], runtime.part(run, len(runs)))
                for run, rows in zip(runs, target_rows, strict=True)
            ]
        )

    return statistic


def _studentised(values: Floats, target: Floats) -> Statistic:
    """(Σ x·y)² / Σ (x·y)². A plain correlation would pass a feature that only shares volatility.

    The divisor is at least what independence gives, or rare events would score by not meeting.
    """
    deviations, target = centred(values), target - target.mean()
    squares = deviations**2
    if_independent = squares.sum(axis=1, keepdims=True) * target.var() + np.finfo(float).tiny

    def statistic(target_rows: Rows, runtime: Runtime) -> Floats:
        targets = target[target_rows]
        sums = products(deviations, targets, "Testing", runtime)
        spreads = products(squares, targets**2, "Testing", runtime)
        return np.transpose(sums**2 / np.maximum(spreads, if_independent))

    return statistic


def _class_distances(values: Floats, groups: Codes) -> Statistic:
    deviations, is_present = centred(values), ~np.isnan(values)
    total = np.einsum("ij,ij->i", deviations, deviations)[:, None] + np.finfo(float).tiny
    present = is_present[:1] if is_present.all() else is_present
    weights = present.astype(np.float64)
    # With a row or so in each group there is no spread within them, whatever the feature.
    can_tell = is_present.sum(axis=1, keepdims=True) >= max(FEWEST_ROWS, int(groups.max()) + 2)

    def statistic(target_rows: Rows, runtime: Runtime) -> Floats:
        targets, between = groups[target_rows], np.zeros((len(values), len(target_rows)))
        for group in range(int(groups.max()) + 1):
            members = (targets == group).astype(np.float64)
            sizes = np.maximum(products(weights, members, "Testing", runtime), 1)
            between += products(deviations, members, "Testing", runtime) ** 2 / sizes
        return np.transpose(can_tell * between / np.maximum(total - between, _ROUNDING * total))

    return statistic
