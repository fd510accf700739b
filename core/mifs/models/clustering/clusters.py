"""One run of the clusters model: table, dependence, clusters, residuals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from mifs.base.arrays import Floats
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.matrix import as_matrix
from mifs.models.clustering.onc import quality
from mifs.models.clustering.parameters import ClustersParameters
from mifs.models.clustering.partition import Likeness
from mifs.models.clustering.residuals.replacements import find_residuals
from mifs.models.clustering.result import ClustersResult, FileName, Tree
from mifs.table.prepare.observations import Observations
from mifs.table.read.names import name_columns
from mifs.table.writing import ArrowFile, rewritten

_HEAT_MAP_SIDE = 150


@without_library_threads
def run(observed: Observations, parameters: ClustersParameters, runtime: Runtime) -> ClustersResult:
    matrix, observed = as_matrix(observed, parameters.counts_groups, runtime)
    likeness = Likeness.of(matrix, parameters, runtime)
    partition = likeness.find_clusters(runtime)
    is_misfit = partition.silhouettes < parameters.critical_threshold
    residuals = list(find_residuals(matrix, observed, partition.members, is_misfit, runtime))

    order = np.concatenate(partition.members)
    dependence = likeness.dependence[np.ix_(order, order)]
    files: dict[FileName, ArrowFile] = {
        "dependence.csv": _as_square_table([matrix.names[j] for j in order], dependence)
    }
    if replaced := {about.feature: values for about, values in residuals}:
        files["residuals.csv"] = rewritten(observed, replaced)
    return ClustersResult(
        clusters=list(map(partition.describe, partition.members)),
        quality=quality(partition.silhouettes) if np.ptp(partition.silhouettes) > 1e-5 else None,
        residuals=[residual.about for residual in residuals],
        files=list(files),
        tree=Tree(leaves=matrix.names, merges=likeness.tree.tolist()),
        heat_map=_shrunk(dependence).round(2).tolist(),
        data=observed.report(),
        parameters=parameters.resolved(observed.roles),
    ).with_files({str(name): file for name, file in files.items()})


def warm_up_tables() -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Tiny tables, with parameters, that between them reach every kernel."""
    narrow, wide = (pd.DataFrame(np.sin(np.outer(range(24), range(n)))) for n in (6, 140))
    for dependence in ("spearman", "distance_correlation", "information_variation"):
        yield narrow, {"dependence": dependence}
    yield wide, {"dependence": "information_variation", "n_clusters": 2}


def _as_square_table(names: list[str], values: Floats) -> ArrowFile:
    corner = name_columns([[*names, "Feature"]])[-1]
    return ArrowFile(pa.table([names, *values], [corner, *names]))


def _shrunk(square: Floats) -> Floats:
    starts = np.unique(np.arange(_HEAT_MAP_SIDE) * len(square) // _HEAT_MAP_SIDE)
    sizes = np.diff(starts, append=len(square))
    sums = np.add.reduceat(np.add.reduceat(square, starts), starts, axis=1)
    means: Floats = sums / np.outer(sizes, sizes)
    return means
