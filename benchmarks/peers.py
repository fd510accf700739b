"""False alarms and power of MIFS and of four other selectors, on the calibration's own trials.

uv run --group peers python -m benchmarks.peers [--trials N] [--only PATTERN] [--without-mifs]
"""

import argparse
import math
import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from arch.bootstrap import StepM
from hidimstat import DesparsifiedLasso
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits
from tsfresh.feature_selection.relevance import calculate_relevance_table

from benchmarks.calibration import ALPHA, make_trial, selected
from benchmarks.measuring import print_table
from benchmarks.scenarios.rows import NOTHING_TO_FIND, ONE_REAL_FEATURE

ORDINARY_NULLS = [
    "independent features and returns",
    "AR(0.98) features, overlapping 20-row returns",
    "AR(0.98) features, clustered volatility",
    "39 indicators of a random walk",
    "one feature: the random walk's own level",
    "12 symbols, staggered, features by both",
    "momentum and levels of 50 random walks",
    "fixed traits of 40 symbols",
    "a mean that drifts by 0.1",
    "noisy copies of a continuous pick, in mean",
]
MOST_PERIODS = 250


class Problem(NamedTuple):
    """What every peer gets. The features are standardised, with their gaps at 0."""

    features: pd.DataFrame
    target: pd.Series
    dates: pd.Series
    horizon: int

    def strategy_returns(self):
        """By date, of holding each feature's value as a position in each symbol."""
        return self.features.mul(self.target, axis=0).groupby(self.dates).sum()


def as_problem(trial):
    table, parameters = trial.table, trial.parameters
    horizon, target = parameters.get("horizon", 1), table.NAV
    if parameters.get("target_kind", "nav") == "nav":
        symbols = table.get("Symbol", np.zeros(len(table)))
        target = target.groupby(symbols).shift(-horizon) / target - 1
    columns = table.filter(regex=r"^x\d").assign(target=target)[target.notna()]
    dates = table.Date[columns.index]
    if parameters.get("cross_section"):
        columns -= columns.groupby(dates).transform("mean")
    columns = (columns - columns.mean()).fillna(0)
    if included := parameters.get("include"):  # Out of the candidates too, or they lose power.
        picks, columns = columns[included].to_numpy(), columns.drop(columns=included)
        columns -= picks @ np.linalg.lstsq(picks, columns)[0]
    columns /= columns.std()
    return Problem(columns.drop(columns="target"), columns.target, dates, horizon)


def step_m(problem, seed):
    returns = problem.strategy_returns()
    dates_per_period = math.ceil(len(returns) / MOST_PERIODS)
    dates_per_block = max(len(returns) ** 0.5, 2 * problem.horizon)
    # Sums within a block lose next to nothing, and make the bootstrap many times as fast.
    returns = returns.groupby(np.arange(len(returns)) // dates_per_period).sum()
    losses = pd.concat([-returns, returns], axis=1, keys=["long", "short"])
    test = StepM(
        np.zeros(len(losses)),
        losses.to_numpy(),
        size=ALPHA,
        block_size=math.ceil(dates_per_block / dates_per_period),
        reps=500,
        seed=seed,
    )
    test.compute()
    return list(losses.columns.get_level_values(1)[test.superior_models])


def newey_west(problem, seed):
    """Each feature's own slope. Summing a panel by date gives Driscoll and Kraay's errors."""
    features, target = problem.features, problem.target.to_numpy()[:, None]
    moments = (features * target).sum()
    errors = target - features * (moments / (features**2).sum())
    scores = (features * errors).groupby(problem.dates).sum().to_numpy()
    lags = max(int(4 * (len(scores) / 100) ** (2 / 9)), 2 * problem.horizon)
    variance = (scores**2).sum(axis=0)
    for lag in range(1, lags + 1):
        variance += 2 * (1 - lag / (lags + 1)) * (scores[lag:] * scores[:-lag]).sum(axis=0)
    p_values = 2 * stats.t.sf(moments.abs() / np.sqrt(variance), len(scores) - 1)
    return past_bonferroni(features.columns, p_values)


def tsfresh_relevance(problem, seed):
    table = calculate_relevance_table(
        problem.features, problem.target, ml_task="regression", n_jobs=0, fdr_level=ALPHA
    )
    return list(table.feature[table.relevant])


def desparsified_lasso(problem, seed):
    features, target = problem.features, problem.target
    if features.shape[1] == 1:  # It needs two features, and for one would be least squares.
        p_values = stats.linregress(features.iloc[:, 0], target).pvalue
    else:
        lasso = DesparsifiedLasso(random_state=seed)
        lasso.fit_importance(features.to_numpy(), target.to_numpy())
        p_values = lasso.pvalues_
    return past_bonferroni(features.columns, p_values)


def past_bonferroni(names, p_values):
    return list(names[np.atleast_1d(p_values) <= ALPHA / len(names)])


PEERS = {
    "arch `StepM`": step_m,
    "Newey-West, Bonferroni": newey_west,
    "tsfresh": tsfresh_relevance,
    "hidimstat": desparsified_lasso,
}


def outcomes(name, selectors, number):
    """For each: whether it finds anything or, where there are real features, the share of them."""
    trial, is_null = make_trial(name, number), name in NOTHING_TO_FIND
    problem = as_problem(trial)
    findings = (
        PEERS[selector](problem, number) if selector in PEERS else selected(trial, number, is_null)
        for selector in selectors
    )
    return [bool(found) if is_null else np.isin(trial.real, found).mean() for found in findings]


def rows(names, selectors, trials):
    def row(title, figures):
        return [title, *(f"{figure:.0%}" for figure in figures)]

    false_alarms, powers = [], []
    for name in names:
        is_null = name in NOTHING_TO_FIND
        rates = np.mean([outcomes(name, selectors, number) for number in range(trials)], axis=0)
        (false_alarms if is_null else powers).append(rates)
        yield row(f"{'false alarms' if is_null else 'found'}: {name}", rates)
    if false_alarms:
        yield row("**highest rate of false alarms**", np.max(false_alarms, axis=0))
    if powers:
        yield row("**mean power**", np.mean(powers, axis=0))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--without-mifs", action="store_true")
    options = parser.parse_args()
    selectors = [*PEERS] if options.without_mifs else ["MIFS", *PEERS]
    names = [name for name in (*ORDINARY_NULLS, *ONE_REAL_FEATURE) if re.search(options.only, name)]
    # hidimstat's lassos reach their limit of iterations on collinear features, and each says so.
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        header = [f"{options.trials} trials a row", *selectors]
        print_table(header, rows(names, selectors, options.trials))


if __name__ == "__main__":
    main()
