"""How often the test finds something, in markets where the truth is known.

uv run --group benchmarks python -m benchmarks.calibration [--trials 2000] [--only WORD] [--filters]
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
FILTERS = ["pearson", "spearman", "chi_square", "class_distance"]


def make_trial(name, number):
    scenario = (NOTHING_TO_FIND | ONE_REAL_FEATURE)[name]
    return scenario(np.random.default_rng([zlib.crc32(name.encode()), number]))


def findings(name, tests, number):
    """For each test: is any pick significant or, where there is a real feature, is that one?"""
    trial = make_trial(name, number)
    parameters = trial.parameters | {"seed": number, "threads": 1}
    if name in NOTHING_TO_FIND:  # One false pick, or pair, settles it.
        forced = len(parameters.get("include", []))
        parameters["max_features"] = forced + (2 if parameters.get("pairs") else 1)
    return [
        any(
            pick.significant and (name in NOTHING_TO_FIND or pick.feature == "x0")
            for pick in result.picks
        )
        for result in (mifs.select(trial.table, **parameters, **test) for test in tests)
    ]


def filter_findings(name, tests, number):
    trial = make_trial(name, number)
    parameters = trial.parameters | {"seed": number, "threads": 1}
    return [
        any(
            f.p_value <= 0.05 and (name in NOTHING_TO_FIND or f.feature == "x0") for f in r.features
        )
        for r in (mifs.run("filter", trial.table, **parameters, **test) for test in tests)
    ]


def suits_filters(name):
    return not {"include", "pairs", "cross_section"} & set(make_trial(name, 0).parameters)


def rates(name, trials, tests=({},), apply=map, find=findings):
    return np.mean(list(apply(partial(find, name, tests), range(trials))), axis=0)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", default="")
    parser.add_argument("--filters", action="store_true")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:

        def rows(scenarios, tests, find=findings):
            for name in (name for name in scenarios if options.only in name):
                found = rates(name, options.trials, tests, partial(pool.map, chunksize=50), find)
                yield [name, *(f"{rate:.1%}" for rate in found)]

        if options.filters:
            names = filter(suits_filters, NOTHING_TO_FIND | ONE_REAL_FEATURE)
            tests = [{"method": method} for method in FILTERS]
            print_table(["table", *FILTERS], rows(names, tests, filter_findings))
            return
        print_table(
            ["nothing to find", "classic test", "MIFS"], rows(NOTHING_TO_FIND, [CLASSIC, {}])
        )
        print_table(["one real feature", "found"], rows(ONE_REAL_FEATURE, [{}]))


if __name__ == "__main__":
    main()
