"""The largest differences between the factor figures of MIFS and those of alphalens-reloaded.

uv run --group benchmarks python -m benchmarks.factor_figures

alphalens needs an older pandas, and so runs in an environment of its own.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import mifs
from benchmarks.measuring import print_table
from benchmarks.shapes import stock_panel

FEATURES = ["x0000", "x0001"]
HORIZONS = (1, 5)


def ragged_panel():
    """Symbols come and go."""
    table = stock_panel(symbols=150, dates=200, features=len(FEATURES))
    table = table.astype({"Symbol": str, **dict.fromkeys(FEATURES, float)})
    table["sector"] = table.Symbol.str[-1].map(lambda digit: "ABC"[int(digit) % 3])
    return table[table.groupby(["Date", "sector"]).NAV.transform("size") >= 3]


def our_figures(table, name, horizon):
    def factor(**parameters):
        given = {"features": name, "horizon": horizon, "permutations": 0, "max_features": 1}
        return mifs.select(table, **given, **parameters).features[0].factor

    plain, neutral = factor(cross_section=True), factor(neutralize="sector")
    return [later.dates_later for later in plain.decay], {
        "correlation": [plain.mean_correlation],
        "fifths": [fifth.mean for fifth in plain.fifths],
        "top minus bottom": [plain.top_minus_bottom],
        "turnover": [plain.top_turnover, plain.bottom_turnover],
        "decay": [later.mean for later in plain.decay],
        "correlation, net of sectors": [neutral.mean_correlation],
        "fifths, net of sectors": [fifth.mean for fifth in neutral.fifths],
    }


def their_figures(table, horizon, lags):
    with TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder) / "panel.parquet")
        script = Path(__file__).with_name("alphalens_figures.py")
        command = ["uv", "run", "--quiet", "--script", script, path, horizon, *lags]
        return json.loads(subprocess.check_output(list(map(str, command))))


def main():
    table, rows = ragged_panel(), []
    for horizon in HORIZONS:
        lags, ours = zip(*(our_figures(table, name, horizon) for name in FEATURES), strict=True)
        theirs = their_figures(table, horizon, lags[0])
        for figure in ours[0]:
            found = np.array([one[figure] for one in ours])
            differences = found - [theirs[name][figure] for name in FEATURES]
            sizes = (f"{np.abs(one).max():.1e}" for one in (found, differences))
            rows.append([figure, str(horizon), *sizes])
    print_table(["figure", "horizon", "largest value", "largest difference"], rows)


if __name__ == "__main__":
    main()
