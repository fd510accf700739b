"""How often the test finds something, in markets where the truth is known.

uv run --group benchmarks python -m benchmarks.calibration [--trials N] [--only PATTERN] [TEST ...]
"""

import argparse
import re
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import mifs
from benchmarks.measuring import print_table
from benchmarks.scenarios.rows import NOTHING_TO_FIND, ONE_REAL_FEATURE
from benchmarks.scenarios.trials import SelectorTrial

ALPHA = 0.05


def make_trial(name, number):
    scenario = (NOTHING_TO_FIND | ONE_REAL_FEATURE)[name]
    return scenario(np.random.default_rng([zlib.crc32(name.encode()), number]))


def selected(trial, seed, is_null, **test):
    """The significant picks, or None if the test does not apply to the trial."""
    parameters = trial.parameters | test
    if test and "predict" in parameters:
        return None
    if is_null:  # One false pick, or pair, settles it.
        forced = len(parameters.get("include", []))
        parameters["max_features"] = forced + (2 if parameters.get("pairs") else 1)
    if isinstance(trial, SelectorTrial):
        result = mifs.MIFS(seed=seed, threads=1, **parameters).fit(trial.table, trial.y).result_
    else:
        result = mifs.select(trial.table, seed=seed, threads=1, **parameters)
    return [pick.feature for pick in result.picks if pick.significant]


def filtered(trial, seed, is_null, method):
    if {"include", "pairs", "predict"} & set(trial.parameters) or isinstance(trial, SelectorTrial):
        return None
    result = mifs.run(
        "filter", trial.table, method=method, seed=seed, threads=1, **trial.parameters
    )
    return [feature.feature for feature in result.features if feature.p_value <= ALPHA]


TESTS = {
    "default": selected,
    "information": partial(selected, test="information", permutations=200),
    "classic": partial(selected, permutation="shuffle", correction="none"),
    "spearman": partial(filtered, method="spearman"),
}


def outcome(name, test, number):
    """Whether anything is found or, where there are real features, the share of them that are."""
    trial, is_null = make_trial(name, number), name in NOTHING_TO_FIND
    found = TESTS[test](trial, number, is_null)
    if found is None:
        return np.nan
    return bool(found) if is_null else np.isin(trial.real, found).mean()


def rate(name, trials, test="default", apply=map):
    """NaN if the test does not apply."""
    if np.isnan(first := outcome(name, test, 0)):
        return np.nan
    return np.mean([first, *apply(partial(outcome, name, test), range(1, trials))])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("tests", nargs="*", default=["default"], help=", ".join(TESTS))
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        apply = partial(pool.map, chunksize=max(options.trials // 100, 1))

        def row(name):
            rates = (rate(name, options.trials, test, apply) for test in options.tests)
            return [name, *("-" if np.isnan(found) else f"{found:.1%}" for found in rates)]

        for title, rows in {
            "nothing to find": NOTHING_TO_FIND,
            "to find": ONE_REAL_FEATURE,
        }.items():
            names = (name for name in rows if re.search(options.only, name))
            print_table([title, *options.tests], map(row, names))


if __name__ == "__main__":
    main()
