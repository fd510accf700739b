import numpy as np
import pandas as pd
import pytest

from mifs.fitting.ranks import ranks_of


@pytest.mark.parametrize("levels", [1, 4, 10_000])
def test_ranks_agree_with_pandas(levels):
    random = np.random.default_rng(levels)
    values, dates = 1.0 * random.integers(levels, size=300), random.integers(20, size=300)
    values[random.integers(300, size=60)] = [np.nan, np.inf, -np.inf] * 20

    np.testing.assert_array_equal(ranks_of(values), pd.Series(values).rank())
    np.testing.assert_array_equal(ranks_of(values, dates), pd.Series(values).groupby(dates).rank())
