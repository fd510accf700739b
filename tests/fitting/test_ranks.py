import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from mifs.fitting.ranks import RankedTarget, ranks_of


@pytest.mark.parametrize("levels", [1, 4, 10_000])
def test_ranks_agree_with_pandas(levels):
    random = np.random.default_rng(levels)
    values, dates = 1.0 * random.integers(levels, size=300), random.integers(20, size=300)
    values[random.integers(300, size=60)] = [np.nan, np.inf, -np.inf] * 20

    np.testing.assert_array_equal(ranks_of(values), pd.Series(values).rank())
    np.testing.assert_array_equal(ranks_of(values, dates), pd.Series(values).groupby(dates).rank())


def test_rank_correlations_agree_with_scipy_on_the_rows_that_a_feature_has():
    random = np.random.default_rng(0)
    target = random.integers(30, size=300) * 1.0
    whole = target + random.integers(60, size=300)

    for values in (whole, np.where(target % 4, whole, np.nan)):
        expected = spearmanr(values, target, nan_policy="omit").statistic
        assert RankedTarget(target).correlation(ranks_of(values)) == pytest.approx(expected)
