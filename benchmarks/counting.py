"""A whole selection against the counting alone of a plain compiled histogram loop.

uv run python -m benchmarks.counting
"""

import numba
import numpy as np

import mifs
from benchmarks.measuring import best_time, planted_table, print_table

ROWS, FEATURES, STEPS, RUNS = 10_000, 500, 5, 201


@numba.njit
def histograms(codes, cells, cell_count):
    """One increment for each value. Moving the cells is as good as moving the features."""
    counts = np.zeros((len(codes), cell_count, 2), np.int32)
    for feature in range(len(codes)):
        column, table = codes[feature], counts[feature]
        for row in range(len(cells)):
            table[cells[row], column[row]] += 1
    return counts


def plain_loop(codes, target):
    cells = target
    for step in range(STEPS):
        for run in range(RUNS):
            histograms(codes, np.roll(cells, 37 * run), 3 * 2**step)
        cells = 2 * cells + codes[step]


def main():
    table = planted_table(ROWS, FEATURES)
    codes = np.ascontiguousarray((table.iloc[:, 2:] > 0).to_numpy(np.uint8).T)
    target = np.random.default_rng(0).integers(3, size=ROWS, dtype=np.uint8)
    ours = best_time(lambda: mifs.select(table, alpha=1, max_features=STEPS, threads=1))
    plain = best_time(lambda: plain_loop(codes, target), repeats=2)
    row = [f"{ours * 1e3:.0f} ms", f"{plain * 1e3:,.0f} ms", f"{plain / ours:.0f}×"]
    print_table(["mifs.select", "plain loop", "ratio"], [row])


if __name__ == "__main__":
    main()
