"""Print, as JSON, alphalens' figures for a panel's columns. `factor_figures.py` runs it.

Its arguments are a Parquet file, a horizon, and the dates of decay.
"""

# /// script
# dependencies = ["alphalens-reloaded", "pyarrow"]
# ///

import json
import sys
from contextlib import redirect_stdout
from io import StringIO

import pandas as pd
from alphalens import performance, utils

panel = pd.read_parquet(sys.argv[1]).set_index(["Date", "Symbol"]).rename_axis(["date", "asset"])
horizon, *lags = map(int, sys.argv[2:])
prices = panel.pop("NAV").unstack().asfreq("B")
sectors = panel.pop("sector")
returns = utils.compute_forward_returns(panel.iloc[:, 0], prices, [horizon], filter_zscore=None)
# alphalens carries a price on after a symbol's end, where MIFS has no return.
returns = returns[prices.shift(-horizon).stack().reindex(returns.index).notna()]


def clean(factor, forward_returns):
    with redirect_stdout(StringIO()):
        return utils.get_clean_factor(factor, forward_returns, groupby=sectors, max_loss=1)


def correlation(data, **options):
    return performance.factor_information_coefficient(data, **options).mean().item()


def later(lag):
    by_date = returns.iloc[:, 0].unstack().reindex(prices.index).shift(-lag)
    return by_date.stack().reindex(returns.index).to_frame(returns.columns[0])


def figures(factor):
    data, by_sector = clean(factor, returns), {"group_adjust": True}
    fifths, (by_date, _) = data.factor_quantile, performance.mean_return_by_quantile(data, True)
    half_spread, _ = performance.compute_mean_returns_spread(by_date, 5, 1)
    return {
        "correlation": [correlation(data)],
        "fifths": performance.mean_return_by_quantile(data)[0].iloc[:, 0].tolist(),
        "top minus bottom": [2 * half_spread.mean().item()],
        "turnover": [performance.quantile_turnover(fifths, one, horizon).mean() for one in (5, 1)],
        "decay": [correlation(clean(factor, later(lag))) for lag in lags],
        "correlation, net of sectors": [correlation(data, **by_sector)],
        "fifths, net of sectors": (
            performance.mean_return_by_quantile(data, **by_sector)[0].iloc[:, 0].tolist()
        ),
    }


print(json.dumps({name: figures(factor) for name, factor in panel.items()}))
