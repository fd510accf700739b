"""How often walk-forward's p-values claim too much, and what it gives on real indicators.

uv run --group benchmarks python -m benchmarks.walk_forward [--trials N] [--only PATTERN] [PART ...]
"""

import argparse
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import mifs
from benchmarks.calibration import ALPHA, make_trial
from benchmarks.measuring import print_table
from benchmarks.shapes import real_indicators

NOTHING_TO_FIND = [
    "AR(0.98) features, overlapping 20-row returns",
    "39 indicators of a random walk",
    "the random walk's own level, 20-row returns",
    "random-walk features, clustered volatility",
    "the same, 20-row returns, AR(0.995)",
    "a mean that drifts by 0.1",
    "coin-flip trades on 19% of days, else interest",
    "12 symbols, ragged",
    "12 symbols, each with a mean that drifts",
    "the same, staggered, 20-row returns",
    "fixed traits of 40 symbols",
    "`crossSection`, fixed traits of 150 symbols",
    "`crossSection`, momentum and levels",
    "`crossSection`, ready-made 10-row returns",
]
TO_FIND = [
    "0.1·x, all independent",
    "12 symbols, staggered, likewise, `crossSection`",
    "`crossSection`, a slow factor of 200 symbols",
]
IN_FULL = {
    "the same, 20-row returns, AR(0.995)": "S&P 500 20-row returns, AR(0.995) features",
    "the same, staggered, 20-row returns": "momentum and levels, 50 staggered symbols, 20 rows",
}
P_VALUES = ["picks", "all features", "top correlations", "lead over all", "lead over top"]
REFITS = 3


def passes(name, has_usual_refits, number):
    """Whether each p-value of one trial is at or under alpha."""
    trial = make_trial(name, number)
    parameters = {"horizon": 10} if "ready-made" in name else {}
    if not has_usual_refits:  # Few refits leave time for many trials.
        dates = trial.table.Date.nunique() // (REFITS + 1) + 1
        parameters |= {"train_dates": dates, "refit_every": dates}
    parameters |= trial.parameters | {"periods": 1, "seed": number}
    result = mifs.run("walk-forward", trial.table, threads=1, **parameters)
    p_values = [one.p_value for one in result.signals.values()]
    p_values += [one.lead_p_value for one in result.baselines]
    return [p_value is not None and p_value <= ALPHA for p_value in p_values]


def calibration(options):
    with ProcessPoolExecutor(options.processes) as pool:

        def row(name):
            trial = partial(passes, name, options.usual_refits)
            rates = np.mean(list(pool.map(trial, range(options.trials), chunksize=5)), axis=0)
            return [IN_FULL.get(name, name), *(f"{rate:.1%}" for rate in rates)]

        for title, rows in {"nothing to find": NOTHING_TO_FIND, "to find": TO_FIND}.items():
            names = (name for name in rows if re.search(options.only, name))
            print_table([title, *P_VALUES], map(row, names))


def indicators(options):
    table = mifs.read(real_indicators())

    def rows():
        for horizon in (1, 21):
            result = mifs.run("walk-forward", table, horizon=horizon, threads=options.processes)
            picking = f"{sum(bool(one.picks) for one in result.refits)} of {len(result.refits)}"
            for name, one in result.signals.items():
                figures = one.rank_correlation, one.p_value, one.spread, one.turnover
                shown = ("-" if figure is None else f"{figure:.3g}" for figure in figures)
                yield [horizon, name, *shown, picking if one is result.signal else ""]

    figures = ["rank correlation", "p-value", "spread", "turnover", "refits with a pick"]
    print_table(["horizon", "signal", *figures], rows())


def main():
    parts = {part.__name__: part for part in (calibration, indicators)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--usual-refits", action="store_true", help=f"and not {REFITS} a trial")
    parser.add_argument("--processes", type=int, help="default: one a core")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
