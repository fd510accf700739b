"""What the benchmarks share: a clock, test tables, and Markdown output."""

import sys
import time

import numpy as np
import pandas as pd


def best_time(work, repeats=5):
    """Seconds, after one call to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def planted_table(rows, features, seed=0):
    """Dated normal columns. The first five predict the next return, each less than the last."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((features, rows))
    returns = 1e-4 * (np.linspace(0.6, 0.2, 5) @ values[:5] + random.standard_normal(rows))
    keys = {
        "DateTime": pd.date_range("2000-01-01", periods=rows, freq="h"),
        "StrategyNAV": 100 * np.cumprod([1, *(1 + returns[:-1])]),
    }
    return pd.DataFrame(keys | {f"x{j:04}": column for j, column in enumerate(values)})


def print_table(header, rows):
    """Each row is printed as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def run_parts(*parts):
    """Those named on the command line, or all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
