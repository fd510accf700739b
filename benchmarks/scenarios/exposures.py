"""Panels whose returns follow sectors and betas, which `neutralize` takes out."""

import numpy as np

from benchmarks.scenarios.processes import autoregressive, skewed_noise
from benchmarks.scenarios.trials import Trial, as_table, lifetimes


def exposed_panel(
    random, symbols=60, sectors=6, dates=250, shape="full", effect=0.0, spells=0.4, **parameters
):
    """Features that know the sectors' next returns and volatilities, and the betas.

    The market rises, beta and its square earn a premium, and both beta and the sector set the size
    and the skew of a symbol's own returns. x0 is half a sector's mean return and half its own, and
    adds `effect` times itself. 3% of the sectors and betas are missing.
    """
    sector, size = random.integers(sectors, size=symbols), (dates, symbols)
    mean, volatility = (autoregressive(random, 0.9, (dates, sectors))[:, sector] for _ in range(2))
    beta = 1 + 0.3 * autoregressive(random, 0.95, size)
    skew = random.choice([-1, 1], sectors)[sector]
    own = np.exp(spells * (volatility + 2 * (beta - 1))) * skew * skewed_noise(random, size)
    factor = (mean + autoregressive(random, 0.9, size)) / np.sqrt(2)
    returns = beta * (0.5 + random.standard_normal((dates, 1))) + 0.5 * (beta - 1) ** 2
    returns += 0.3 * mean + random.standard_normal((dates, sectors))[:, sector]
    returns += own + effect * factor

    def blurred(values):
        return values + 0.5 * values.std() * autoregressive(random, 0.9, size)

    exact = [mean, volatility, np.exp(3 * beta), np.broadcast_to(skew, size)]
    features = np.stack([factor, *exact, *map(blurred, [mean, volatility, beta, exact[3]])], axis=2)
    present = lifetimes(random, shape, dates, symbols)
    table = as_table(returns, features, present)
    table["NAV"] = (returns.cumsum(axis=0) - returns)[present]
    for name, values in {"sector": np.broadcast_to(sector, size), "beta": beta}.items():
        table[name] = np.where(random.random(size) < 0.03, np.nan, values)[present]
    return Trial(table, {"target_kind": "pnl", "neutralize": "sector,beta"} | parameters)
