"""Print the seconds that alphalens takes for the information coefficients of a panel's features.

Only its own function is timed, on ready-made forward returns.
"""

# /// script
# dependencies = ["alphalens-reloaded", "pyarrow"]
# ///

import sys
import time

import pandas as pd
from alphalens.performance import factor_information_coefficient

panel = pd.read_parquet(sys.argv[1]).set_index(["Date", "Symbol"]).rename_axis(["date", "asset"])
nav = panel.pop("NAV")
returns = nav.groupby("asset", observed=True).shift(-1) / nav - 1
seconds = 0
for _, feature in panel.items():
    factor_data = pd.DataFrame({"1D": returns, "factor": feature}).dropna()
    start = time.perf_counter()
    factor_information_coefficient(factor_data)
    seconds += time.perf_counter() - start
print(seconds)
