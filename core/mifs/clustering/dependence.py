"""How alike each two features are, on the rows in which both have a value."""

import numpy as np

from mifs.clustering.distance_correlation import distance_correlations
from mifs.clustering.information import information_shares
from mifs.clustering.schema import ClusteringParameters, Distance
from mifs.compiled import Floats
from mifs.learning.algebra import products
from mifs.learning.matrix import Matrix, centred, ranked
from mifs.runtime import Runtime

_STAGE = "Comparing features"
_FEWEST_COMMON_ROWS = 20
_ROUNDING = 1e-12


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
    dependence: Floats = np.triu(
        found.round(12).clip(-1, 1), 1
    )  # So that a copy is at a distance of just 0.
    dependence += dependence.T + np.eye(len(dependence))
    return dependence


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
    is_present, deviations = ~np.isnan(values), centred(values)
    covariance = products(deviations, deviations, _STAGE, runtime)
    variance = covariance.diagonal()[:, None]
    if not is_present.all():  # Each pair has means and variances of its own.
        present = is_present.astype(np.float64)
        rows = products(present, present, _STAGE, runtime)
        sums = products(deviations, present, _STAGE, runtime)
        squares = products(deviations**2, present, _STAGE, runtime)
        covariance -= sums * sums.T / np.maximum(rows, 1)
        variance = squares - sums**2 / np.maximum(rows, 1)
        variance[(variance <= _ROUNDING * squares) | (rows < fewest)] = np.inf
    correlations: Floats = covariance / np.sqrt(variance * variance.T)
    return correlations
