"""Write strategy.csv: four years of a made-up strategy, with two planted signals among 12 columns.

Tomorrow's return rises with `momentum` and falls with `spread`. `momentum_copy` is `momentum` plus
noise, so it predicts well on its own and adds nothing. The other nine are slow or fast noise.
"""

from pathlib import Path

import numpy as np
import pandas as pd

DAYS = 1000


def make_example() -> pd.DataFrame:
    random = np.random.default_rng(1)

    def series(persistence: float) -> np.ndarray:
        values = random.standard_normal(DAYS)
        for day in range(1, DAYS):
            values[day] = persistence * values[day - 1] + np.sqrt(1 - persistence**2) * values[day]
        return values

    momentum, spread = series(0.8), series(0.5)
    next_return = 0.005 * (0.45 * momentum - 0.3 * spread + random.standard_normal(DAYS))
    features = {
        "momentum": momentum,
        "momentum_copy": momentum + 0.4 * series(0),
        "spread": spread,
        **{f"noise_{number}": series(0.11 * number) for number in range(1, 10)},
    }
    return pd.DataFrame(
        {
            "DateTime": pd.bdate_range("2021-01-04", periods=DAYS).strftime("%Y-%m-%d"),
            "Symbol": "STRAT1",
            "StrategyNAV": (10_000 * np.cumprod([1, *(1 + next_return[:-1])])).round(2),
            **{name: values.round(3) for name, values in features.items()},
        }
    )


if __name__ == "__main__":
    make_example().to_csv(Path(__file__).with_name("strategy.csv"), index=False)
