"""Random series from which the scenarios are built."""

from functools import cache

import numpy as np
from scipy.signal import lfilter

from benchmarks.scenarios.trials import ROWS


def autoregressive(random, persistence, shape):
    """Stationary with unit variance, along the first axis."""
    shocks = random.standard_normal(shape)
    if not persistence:
        return shocks
    shocks[1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], shocks, axis=0)


def normal_noise(random, rows):
    return random.standard_normal(rows)


def clustered_noise(random, shape):
    return np.exp(0.5 * autoregressive(random, 0.99, shape)) * random.standard_normal(shape)


def drifting_noise(random, rows):
    """Volatility that doubles or halves over the sample."""
    return 2 ** (random.choice([-1, 1]) * np.linspace(0, 1, rows)) * random.standard_normal(rows)


def skewed_noise(random, rows):
    """Many small gains and a few large losses, as from selling options."""
    return (np.exp(0.32) - np.exp(0.8 * random.standard_normal(rows))) / 1.3


def crashes(random, rows):
    """A small premium, and a large loss in one row of a hundred."""
    return random.standard_normal(rows) + 0.1 - 10 * (random.random(rows) < 0.01)


def regimes(random, changes, rows=ROWS, columns=1):
    """A level that jumps `changes` times in each column, at times of its own."""
    times = random.integers(rows, size=(changes, 1, columns))
    regime = (np.arange(rows)[:, None] >= times).sum(axis=0)
    return np.take_along_axis(random.standard_normal((changes + 1, columns)), regime, axis=0)


def drifting_mean(random, rows, size):
    return size * autoregressive(random, 0.98, rows) + random.standard_normal(rows)


def changing_mean(random, rows):
    """A strategy whose edge comes or goes once."""
    return 0.15 * regimes(random, 1)[:, 0] + random.standard_normal(rows)


@cache
def market_returns(stocks):
    from skfolio.datasets import load_sp500_dataset, load_sp500_index

    prices = load_sp500_dataset() if stocks else load_sp500_index()
    return 100 * np.diff(np.log(prices.to_numpy()), axis=0)


def random_signs(random, rows):
    """The sizes of real returns, with all their clusters. No past can tell their direction."""
    start = random.integers(len(market_returns(False)) - rows)
    return market_returns(False)[start : start + rows, 0] * random.choice([-1, 1], rows)
