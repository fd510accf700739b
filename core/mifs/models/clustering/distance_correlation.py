"""Distance correlation in time n·log n and memory n, with no matrix of rows by rows.

With a[i, j] = |x[i] − x[j]| and b likewise for y, the squared distance covariance is
Σ a·b / n² − 2 Σ_i a[i, :]·b[i, :] / n³ + Σ a · Σ b / n⁴, where a[i, :] is the sum of a row.
"""

import numpy as np

from mifs.base.arrays import Floats, Rows
from mifs.base.compiling import kernel
from mifs.base.runtime import Runtime, batches

_ROWS_PER_BATCH = 2_000_000
_ROUNDING = 1e-12


def distance_correlations(values: Floats, fewest: int, stage: str, runtime: Runtime) -> Floats:
    """Above the diagonal. Two features with under `fewest` rows in common get 0."""
    features, rows = values.shape
    orders = np.empty(values.shape, np.uint32)

    def order(feature: int) -> None:
        orders[feature] = np.argsort(values[feature])

    runtime.map_columns("Ranking", order, features, rows)
    found = np.zeros((features, features))
    firsts, seconds = np.triu_indices(features, 1)

    def compare(pairs: slice) -> None:
        for x, y in zip(firsts[pairs], seconds[pairs], strict=True):
            found[x, y] = _correlation(values[x], orders[x], values[y], orders[y], fewest)

    runtime.map(stage, compare, batches(len(firsts), _ROWS_PER_BATCH // rows))
    return found


@kernel
def _correlation(x: Floats, by_x: Rows, y: Floats, by_y: Rows, fewest: int) -> float:
    by_x, by_y = _common(by_x, x, y), _common(by_y, x, y)
    n = len(by_x)
    if n < fewest:
        return 0.0
    a, b = _row_sums(x, by_x), _row_sums(y, by_y)
    sum_x = sum_y = xx = yy = xy = sum_a = sum_b = aa = bb = ab = 0.0
    for i in by_x:
        sum_x, sum_y, sum_a, sum_b = sum_x + x[i], sum_y + y[i], sum_a + a[i], sum_b + b[i]
        xx, yy, xy = xx + x[i] ** 2, yy + y[i] ** 2, xy + x[i] * y[i]
        aa, bb, ab = aa + a[i] ** 2, bb + b[i] ** 2, ab + a[i] * b[i]
    # Σ |dx|·|dy| is Σ dx·dy, less twice the part of the pairs that x and y order differently.
    crossed = 2 * (n * xy - sum_x * sum_y) - 4 * _discordant_products(x, by_x, y, by_y)
    covariance = crossed - 2 * ab / n + sum_a * sum_b / n / n
    of_x = 2 * (n * xx - sum_x**2) - 2 * aa / n + (sum_a / n) ** 2
    of_y = 2 * (n * yy - sum_y**2) - 2 * bb / n + (sum_b / n) ** 2
    if of_x <= _ROUNDING * n * xx or of_y <= _ROUNDING * n * yy:
        return 0.0
    return float(np.sqrt(max(covariance, 0.0) / np.sqrt(of_x * of_y)))


@kernel
def _common(order: Rows, x: Floats, y: Floats) -> Rows:
    kept, count = np.empty_like(order), np.uint64(0)
    for row in order:
        kept[count] = row
        count += np.uint64(not np.isnan(x[row] + y[row]))
    return kept[:count]


@kernel
def _row_sums(x: Floats, by_x: Rows) -> Floats:
    sums, total, below = np.empty(len(x)), 0.0, 0.0
    for row in by_x:
        total += x[row]
    for rank, row in enumerate(by_x):
        sums[row] = x[row] * (2 * rank - len(by_x)) + total - 2 * below
        below += x[row]
    return sums


@kernel
def _discordant_products(x: Floats, by_x: Rows, y: Floats, by_y: Rows) -> float:
    """Σ dx·dy over the pairs of rows that x and y order differently.

    That is Σ_i x[i] · Σ (y[i] − y[j]) over the partners j of i: the rows before it by x or by y,
    but not by both. A binary tree over the ranks by y counts and sums those before it by both.
    """
    n = len(by_x)
    ranks, sum_by_y, running = np.empty(len(y), np.uint32), np.empty(len(y)), 0.0
    for rank, row in enumerate(by_y):
        ranks[row], sum_by_y[row] = rank, running
        running += y[row]
    levels = 1
    while n >> levels:
        levels += 1
    tree = np.zeros((2 << levels, 2))
    total = sum_by_x = 0.0
    for place, row in enumerate(by_x):
        both = sum_by_both = 0.0
        node, value = np.uint64(ranks[row] + (1 << levels)), y[row]
        for _ in range(levels):  # With no branch, since none could be foreseen.
            sibling, is_right = node ^ np.uint64(1), np.float64(node & np.uint64(1))
            both += is_right * tree[sibling, 0]
            sum_by_both += is_right * tree[sibling, 1]
            tree[node, 0] += 1
            tree[node, 1] += value
            node >>= np.uint64(1)
        partners = place + ranks[row] - 2 * both
        total += x[row] * (partners * value - (sum_by_x + sum_by_y[row] - 2 * sum_by_both))
        sum_by_x += value
    return total
