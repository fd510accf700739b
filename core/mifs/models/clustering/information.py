"""The mutual information of each two features, from the counts of their groups."""

import math

import numpy as np

from mifs.base.arrays import Floats, Integers, Rows
from mifs.base.compiling import kernel
from mifs.base.runtime import Runtime
from mifs.fitting.matrix import Matrix
from mifs.information.grouping import Grouping, assign_groups, category_edges
from mifs.information.packing import pack_features

_USUAL_BINS = 10
_ROWS_PER_CELL = 5
_LEAST_NATS_PER_CELL = 2


def information_shares(
    matrix: Matrix, bins: int | None, of_joint: bool, stage: str, runtime: Runtime
) -> Floats:
    """I(X; Y) as a share of H(X, Y), or else of the smaller of H(X) and H(Y)."""
    features, rows = matrix.values.shape
    codes, groups = np.empty((features, rows), np.uint8), np.empty(features, np.int64)

    def group(feature: int) -> None:
        values = matrix.values[feature]
        if matrix.is_unordered[feature]:
            edges = category_edges(values)
        else:
            edges = Grouping("frequency", bins or _bins_for(values)).edges(values)
        codes[feature], groups[feature] = assign_groups(values, edges), len(edges) + 1

    runtime.map_columns("Grouping", group, features, rows)
    packed = pack_features(codes, runtime)

    def shares_with(feature: int) -> Floats:
        counts = packed.counts(codes[feature])[: groups[feature]]  # The last may be the gaps.
        return _shares(counts, groups, packed.k_ln_k, of_joint)

    return np.array(runtime.map_columns(stage, shares_with, features, rows * len(packed.tiles)))


def _bins_for(values: Floats) -> int:
    present = np.count_nonzero(~np.isnan(values))
    return min(max(math.isqrt(present // _ROWS_PER_CELL), 2), _USUAL_BINS)


@kernel
def _shares(counts: Rows, groups: Integers, k_ln_k: Floats, of_joint: bool) -> Floats:
    """counts[y, feature, x]. With f(k) = k·ln k, an entropy is in proportion to f(n) − Σ f(k)."""
    shares, all_rows = np.zeros(len(groups)), len(k_ln_k) - 1
    by_x = np.empty(counts.shape[2], np.uint32)
    for feature, width in enumerate(groups):
        by_x[:] = 0
        rows, of_x, of_y, of_both = np.uint64(0), 0.0, 0.0, 0.0
        for y in range(len(counts)):
            in_y, terms = np.uint64(0), 0.0
            for x in range(width):
                count = counts[y, feature, x]
                by_x[x] += count
                in_y += count
                terms += k_ln_k[count]
            rows, of_y, of_both = rows + in_y, of_y + k_ln_k[in_y], of_both + terms
        for x in range(width):
            of_x += k_ln_k[by_x[x]]
        of_x, of_y, of_both = k_ln_k[rows] - of_x, k_ln_k[rows] - of_y, k_ln_k[rows] - of_both
        whole = of_both if of_joint else min(of_x, of_y)
        # Chance gives half a nat for each cell. That must be little of what there is to tell.
        to_tell = min(of_x, of_y) * all_rows
        if to_tell >= min(_LEAST_NATS_PER_CELL * width * len(counts), all_rows / 4):
            shares[feature] = (of_x + of_y - of_both) / whole
    return shares
