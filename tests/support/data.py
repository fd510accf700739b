"""Tables for tests."""

from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "strategy.csv"
SLOW = {"permutations": 100_000, "alpha": 1, "maxFeatures": 12, "featureBinsOrTails": 5}
"""Parameters that keep a worker busy with the example for far longer than any test."""
BRIEF = {"permutations": 100_000, "alpha": 1, "maxFeatures": 7}
"""Parameters that keep it busy for a few seconds."""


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


def names(result):
    return [feature.feature for feature in result.features]
