"""A market with nothing to find, whose features went through the `clusters` model first."""

import numpy as np
import pandas as pd

import mifs
from benchmarks.scenarios import ROWS, Trial, as_table


def cluster_residuals(random):
    """Trending indicators of a random walk, each less what the earlier clusters say of it."""
    returns = random.standard_normal(ROWS)
    past = pd.Series(returns).shift(1).fillna(0)
    level = past.cumsum()
    averages = [level.rolling(window).mean() for window in (10, 21)]
    volumes = np.exp(random.standard_normal((4, ROWS)))
    # Running totals, such as on-balance volume, wander as far as the price does.
    steps = [*(past * volume for volume in volumes), np.sign(past), past**3, past**2 - 1]
    table = as_table(returns, np.column_stack([level, *averages, *(s.cumsum() for s in steps)]))
    result = mifs.run("clusters", table, n_clusters=5, critical_threshold=1, threads=1)
    return Trial(result.file("residuals.csv").to_frame())
