"""How alike each two features are, on the rows in which both have a value."""

from dataclasses import replace

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import own_products, products
from mifs.fitting.matrix import Matrix
from mifs.fitting.ranks import ranked
from mifs.models.clustering.distance_correlation import distance_correlations
from mifs.models.clustering.information import information_shares
from mifs.models.clustering.parameters import ClusteringParameters, Distance

_STAGE = "Comparing features"
_FEWEST_COMMON_ROWS = 20
_ROUNDING = 1e-12
_SHUFFLED_FEATURES = 16
_FAR_OUT = 5  # For a correlation, 5.5 standard deviations.
_NEVER_CHANCE = 0.3


def dependence_of(matrix: Matrix, parameters: ClusteringParameters, runtime: Runtime) -> Floats:
    """1 for a feature and its copy, and 0 for two that are unrelated or hardly share a row."""
    values = matrix.values
    fewest = min(_FEWEST_COMMON_ROWS, values.shape[1] // 2 + 1)
    if parameters.counts_groups:
        of_joint = parameters.dependence == "information_variation"
        found = information_shares(matrix, parameters.bins, of_joint, _STAGE, runtime)
    elif parameters.dependence == "distance_correlation":
        found = distance_correlations(values, fewest, _STAGE, runtime)
    else:
        if parameters.dependence == "spearman":
            values = ranked(values, runtime)
        found = _correlations(values, fewest, runtime)
    # Rounded, so that a copy is at a distance of just 0.
    dependence: Floats = np.triu(found.round(12).clip(-1, 1), 1)
    if not parameters.counts_groups:  # Their numbers have no order.
        dependence[matrix.is_unordered] = dependence[:, matrix.is_unordered] = 0
    dependence += dependence.T + np.eye(len(dependence))
    return dependence


def chance_level(matrix: Matrix, parameters: ClusteringParameters, runtime: Runtime) -> float:
    """A dependence that unrelated features hardly ever reach, judged by a few shuffled ones."""
    random = np.random.default_rng(parameters.seed)
    drawn = random.integers(len(matrix.names), size=_SHUFFLED_FEATURES)
    values = random.permuted(matrix.values[drawn], axis=1)
    shuffled = replace(matrix, values=values, is_unordered=matrix.is_unordered[drawn])
    found = np.abs(dependence_of(shuffled, parameters, runtime))[np.triu_indices(len(drawn), 1)]
    usual, high = np.quantile(found, [0.5, 0.9])
    return float(min(usual + _FAR_OUT * (high - usual), _NEVER_CHANCE))


def distances_from(dependence: Floats, distance: Distance | None) -> Floats:
    """From 0 to 1. Without `distance`, the dependence is 1 less the variation of information."""
    if distance is None:
        return 1 - dependence
    if distance == "angular":
        nearness = (1 + dependence) / 2
    else:
        nearness = np.abs(dependence) if distance == "abs_angular" else dependence**2
    distances: Floats = np.sqrt(1 - nearness)
    return distances


def _correlations(values: Floats, fewest: int, runtime: Runtime) -> Floats:
    """From sums over each pair's common rows. The values lie around 0, so little cancels."""
    is_present = ~np.isnan(values)
    filled, is_full = np.where(is_present, values, 0), is_present.all(axis=0)
    # Full rows count for every pair alike, so only the others need products.
    present = is_present.compress(~is_full, 1).astype(np.float64)
    in_others = filled.compress(~is_full, 1)
    rows = is_full.sum() + own_products(present, _STAGE, runtime)
    sums = (filled @ is_full)[:, None] + products(in_others, present, _STAGE, runtime)
    squares = products(in_others**2, present, _STAGE, runtime)
    squares += np.einsum("ij,ij,j->i", filled, filled, is_full)[:, None]
    covariance = own_products(filled, _STAGE, runtime) - sums * sums.T / np.maximum(rows, 1)
    variance = squares - sums**2 / np.maximum(rows, 1)
    variance[(variance <= _ROUNDING * squares) | (rows < fewest)] = np.inf
    correlations: Floats = covariance / np.sqrt(variance * variance.T)
    return correlations
