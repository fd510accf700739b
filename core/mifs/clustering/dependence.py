"""How alike each two features are, on the rows in which both have a value."""

import numpy as np

from mifs.clustering.distance_correlation import distance_correlations
from mifs.clustering.information import information_shares
from mifs.clustering.schema import ClusteringParameters, Distance
from mifs.compiled import Floats
from mifs.learning.algebra import own_products, products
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
    gaps, deviations = np.isnan(values), centred(values)
    covariance = own_products(deviations, _STAGE, runtime)
    variance = covariance.diagonal()[:, None].copy()
    if (has_gaps := gaps.any(axis=0)).any():
        # A pair's own sums are each feature's whole ones, less those in the other's gaps.
        missing = gaps.compress(has_gaps, 1).astype(np.float64)
        beside, lost = deviations.compress(has_gaps, 1), missing.sum(axis=1)
        rows = values.shape[1] - lost - lost[:, None] + own_products(missing, _STAGE, runtime)
        sums = -products(beside, missing, _STAGE, runtime)
        squares = variance - products(beside**2, missing, _STAGE, runtime)
        covariance -= sums * sums.T / np.maximum(rows, 1)
        shared = squares - sums**2 / np.maximum(rows, 1)
        variance = np.where((shared > _ROUNDING * variance) & (rows >= fewest), shared, np.inf)
    correlations: Floats = covariance / np.sqrt(variance * variance.T)
    return correlations
