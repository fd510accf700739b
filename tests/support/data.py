"""Tables for tests."""

import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

import mifs

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "strategy.csv"
SLOW = {"permutations": 100_000, "alpha": 1, "maxFeatures": 12, "featureBinsOrTails": 5}
"""Parameters that keep a worker busy with the example for far longer than any test."""
PLAIN = {
    "target_bins": 4,
    "feature_bins_or_tails": 3,
    "alpha": 0.25,
    "prune": True,
    "bin_edges": "width",
    "features": ["momentum", "spread", "noise_1"],
    "exclude": ["noise_1"],
    "include": ["spread"],
}
NUMPY = {
    "target_bins": np.int64(4),
    "feature_bins_or_tails": np.uint8(3),
    "alpha": np.float32(0.25),
    "prune": np.True_,
    "bin_edges": np.str_("width"),
    "features": pd.Index(PLAIN["features"]),
    "exclude": np.array(["noise_1"]),
    "include": (np.str_("spread"),),
}
"""The parameters of PLAIN, as numpy and pandas hand them out."""


@cache
def brief(seconds=4):
    """Parameters that keep a worker busy with the example for about so long on this machine."""
    parameters, runs = {"alpha": 1, "maxFeatures": 7}, 4000

    def time_of_a_run():
        start = time.process_time()
        mifs.select(EXAMPLE, permutations=runs, threads=1, **parameters)
        return (time.process_time() - start) / runs

    each = min(time_of_a_run(), time_of_a_run())
    return parameters | {"permutations": min(round(seconds / each), 100_000)}


def example():
    return pd.read_csv(EXAMPLE)


def series(next_return, **features):
    """A dated table whose NAV has these forward returns, in percent."""
    nav = 100 * np.cumprod([1, *(1 + np.asarray(next_return)[:-1] / 100)])
    dates = pd.bdate_range("2000-01-03", periods=len(nav))
    return pd.DataFrame({"DateTime": dates, "StrategyNAV": nav, **features})


def panel(seed=0, symbols=5, dates=300, holes=0.1):
    """A ragged panel in which `signal` predicts its own symbol's next return."""
    random = np.random.default_rng(seed)
    parts = []
    for number in range(symbols):
        signal, noise, other = random.standard_normal((3, dates))
        part = series(0.5 * signal + noise, signal=signal, other=other, level=other.cumsum())
        parts.append(part.assign(Symbol=f"S{number}")[20 * number :])
    table = pd.concat(parts, ignore_index=True)
    return table[random.random(len(table)) >= holes].reset_index(drop=True)


def noisy_copies(seed=0, rows=10_000):
    """López de Prado's kind of test set. I2 is informative, I2_7 repeats it, and N0 is noise."""
    values, classes = make_classification(
        rows, 10, n_informative=5, n_redundant=0, shuffle=False, random_state=seed
    )
    table = pd.DataFrame(values, columns=[f"{kind}{j}" for kind in "IN" for j in range(5)])
    random = np.random.default_rng(seed)
    for copy, source in enumerate(random.integers(5, size=30)):
        table[f"I{source}_{copy}"] = table[f"I{source}"] + 0.1 * random.standard_normal(rows)
    return table.assign(y=classes)


def blocks(rows, sizes, seed=0, noise=0.5):
    """Features in groups that share a factor. b3_0 is the first of group 3."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            f"b{block}_{j}": factor + noise * random.standard_normal(rows)
            for block, factor in enumerate(random.standard_normal((len(sizes), rows)))
            for j in range(sizes[block])
        }
    )


def names(result):
    return [feature.feature for feature in result.features]


def five_megabytes():
    """More than one chunk of an upload. It passes at submission, and would fail as a job."""
    header, *rows = EXAMPLE.read_bytes().splitlines(keepends=True)
    return b"".join([header, *rows * 50])
