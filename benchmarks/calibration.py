"""How often the test finds something, in markets where the truth is known.

uv run --group benchmarks python -m benchmarks.calibration [--trials 2000] [--only WORD]
"""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import mifs
from benchmarks.measuring import print_table
from benchmarks.scenarios import NOTHING_TO_FIND, ONE_REAL_FEATURE

CLASSIC = {"permutation": "shuffle", "correction": "none"}


def findings(name, tests, number):
    """For each test: did it take anything or, where there is a real feature, take that first?"""
    scenario = (NOTHING_TO_FIND | ONE_REAL_FEATURE)[name]
    trial = scenario(np.random.default_rng([zlib.crc32(name.encode()), number]))
    forced = len(trial.parameters.get("include", []))
    most = forced + (2 if trial.parameters.get("pairs") else 1)
    found = []
    for test in tests:
        parameters = trial.parameters | test | {"max_features": most, "seed": number}
        pick = mifs.select(trial.table, threads=1, **parameters).features[forced:][:1]
        found.append(
            any(p.significant and (name in NOTHING_TO_FIND or p.feature == "x0") for p in pick)
        )
    return found


def rates(name, trials, tests=({},), apply=map):
    return np.mean(list(apply(partial(findings, name, tests), range(trials))), axis=0)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:

        def rows(scenarios, tests):
            for name in (name for name in scenarios if options.only in name):
                found = rates(name, options.trials, tests, partial(pool.map, chunksize=50))
                yield [name, *(f"{rate:.1%}" for rate in found)]

        print_table(
            ["nothing to find", "classic test", "MIFS"], rows(NOTHING_TO_FIND, [CLASSIC, {}])
        )
        print_table(["one real feature", "found"], rows(ONE_REAL_FEATURE, [{}]))


if __name__ == "__main__":
    main()
