"""How often a sweep of 12 settings finds something, with and without its correction.

uv run --group benchmarks python -m benchmarks.sweeps [--trials N]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import mifs
from benchmarks.calibration import make_trial
from benchmarks.measuring import print_table
from benchmarks.scenarios.processes import autoregressive
from benchmarks.scenarios.trials import FEATURES, ROWS, as_table

HORIZONS = {"horizon": [1, 2, 5, 21], "target_bins": [2, 3, 4]}
LAGS = {"lag": list(range(12))}
NOTHING_TO_FIND = [
    ("independent features and returns", HORIZONS),
    ("independent features and returns", LAGS),  # The settings are independent: the hardest case.
    ("AR(0.98) features, clustered volatility", HORIZONS),
    ("39 indicators of a random walk", HORIZONS),
    ("12 symbols, staggered, features by both", HORIZONS),
]


def false_alarms(name, vary, number):
    """Whether anything passes for the grid, and whether anything does in a setting of its own."""
    trial = make_trial(name, number)
    result = mifs.run("sweep", trial.table, vary=vary, seed=number, threads=1, **trial.parameters)
    return bool(result.features), any(setting.picks for setting in result.settings)


def late_effect(number, size=0.12):
    """x0 moves only the return that comes ten rows after the next one."""
    random = np.random.default_rng(number)
    features = autoregressive(random, 0, (ROWS, FEATURES))
    table = as_table(size * np.roll(features[:, 0], 10) + random.standard_normal(ROWS), features)
    result = mifs.run("sweep", table, vary=LAGS, seed=number, threads=1)
    passes = any(one.feature == "x0" and one.passes_in == [10] for one in result.features)
    return passes, "x0" in [pick.feature for pick in result.settings[10].picks]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=500)
    trials = range(parser.parse_args().trials)
    works = {
        **{
            f"{name}; {' × '.join(vary)}": partial(false_alarms, name, vary)
            for name, vary in NOTHING_TO_FIND
        },
        "to find: 0.12·x at a lag of 10; lag": late_effect,
    }
    with ProcessPoolExecutor() as pool:
        rows = (
            [name, *(f"{rate:.1%}" for rate in np.mean([*pool.map(work, trials)], axis=0))]
            for name, work in works.items()
        )
        print_table(["table; what varies", "`Features`", "a setting's own picks"], rows)


if __name__ == "__main__":
    main()
