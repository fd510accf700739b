"""Tables in which some true features have been picked already."""

import numpy as np

from benchmarks.scenarios.processes import autoregressive
from benchmarks.scenarios.trials import FEATURES, ROWS, Trial, as_table


def third_step(random, persistence, blur=1.0):
    true = np.sign(autoregressive(random, persistence, (ROWS, 2)))
    copies = np.tile(true, 24) + blur * autoregressive(random, persistence, (ROWS, 48))
    returns = 0.4 * true.sum(axis=1) + autoregressive(random, persistence, ROWS)
    return Trial(as_table(returns, np.hstack([true, copies])), {"include": ["x0", "x1"]})


def after_strong_picks(random, picks, persistence, as_classes=False):
    """Picks that explain half of a slow target, among slow candidates that are related to them."""
    true = np.sign(autoregressive(random, persistence, (ROWS, picks)))
    others = 0.5 * true[:, np.arange(40) % picks] + autoregressive(random, 0.95, (ROWS, 40))
    target = true.sum(axis=1) / np.sqrt(picks) + autoregressive(random, 0.95, ROWS)
    table = as_table(target, np.hstack([true, others]))
    parameters = {"include": [f"x{j}" for j in range(picks)]}
    if as_classes:
        return Trial(table.assign(NAV=target > 0), parameters | {"target_kind": "label"})
    return Trial(table, parameters)


def second_pick(random):
    """The feature to find is correlated 0.8 with one that is taken already."""
    features = autoregressive(random, 0.9, (ROWS, FEATURES))
    known = np.sign(features[:, 1])
    returns = 0.3 * known + 0.17 * features[:, 0] + random.standard_normal(ROWS)
    features[:, 0], features[:, 1] = 0.8 * known + 0.6 * features[:, 0], known
    return Trial(as_table(returns, features), {"include": ["x1"]})


def copies(random, target, persistence=0.9, symbols=1, likeness=0.8, picks=1, **parameters):
    """Noisy copies of continuous picks. `target` takes the sum of the picks, and some noise."""
    shape = (ROWS // symbols, symbols)
    true = autoregressive(random, persistence, (*shape, picks))
    blur = np.sqrt(1 - likeness**2) * autoregressive(random, persistence, (*shape, 20))
    features = np.concatenate([true, likeness * true[:, :, np.arange(20) % picks] + blur], axis=2)
    outcome = target(true.sum(axis=2), random.standard_normal(shape))
    table = as_table(np.zeros(shape), features).assign(NAV=outcome.ravel())
    kind = "label" if outcome.dtype == bool else "value"
    included = [f"x{j}" for j in range(picks)]
    return Trial(table, {"include": included, "target_kind": kind, **parameters})


def in_mean(pick, noise):
    return pick + noise


def in_size(pick, noise):
    return np.exp(0.5 * pick) * noise
