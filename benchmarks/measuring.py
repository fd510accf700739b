"""What the benchmarks share: a clock, test tables, and Markdown output."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def best_time(work, repeats=5):
    """Seconds, after one call to warm up."""
    return best_times([work], repeats)[0]


def best_times(works, repeats=5):
    """The same for several, which take turns so that a slow spell of the machine hits them all."""
    times = np.empty((1 + repeats, len(works)))
    for turn, work in np.ndindex(times.shape):
        start = time.perf_counter()
        works[work]()
        times[turn, work] = time.perf_counter() - start
    return times[1:].min(axis=0)


def milliseconds(seconds):
    return f"{seconds * 1e3:,.{int(seconds < 0.1)}f} ms"


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0]) / 1e6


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
