import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from mifs.base.indexing import starts_of
from mifs.fitting.ranks import Ranked, ranks_of


@pytest.mark.parametrize("levels", [1, 4, 10_000])
def test_ranks_agree_with_pandas(levels):
    random = np.random.default_rng(levels)
    values, dates = 1.0 * random.integers(levels, size=300), np.sort(random.integers(20, size=300))
    values[random.integers(300, size=60)] = [np.nan, np.inf, -np.inf] * 20

    np.testing.assert_array_equal(ranks_of(values), pd.Series(values).rank())
    by_date = pd.Series(values).groupby(dates).rank()
    np.testing.assert_array_equal(ranks_of(values, starts_of(dates)), by_date)


@pytest.mark.parametrize("close", [3, 30, 3000])
@pytest.mark.parametrize("starts", [[0, 3000], [0, 1, 1000, 3000]])
def test_values_that_differ_only_in_their_last_bits_are_told_apart(close, starts):
    random = np.random.default_rng(close)
    centres = random.standard_normal(3000 // close).repeat(close)
    values = random.permutation(centres * (1 + 2.0**-52 * random.integers(close, size=3000)))
    values[:6] = 0.0, -0.0, 5e-324, np.nan, -np.nan, 0.0

    expected = pd.Series(values).groupby(np.digitize(np.arange(3000), starts)).rank()
    np.testing.assert_array_equal(ranks_of(values, np.array(starts)), expected)


def test_rank_correlations_agree_with_scipy_on_the_rows_that_a_feature_has():
    random = np.random.default_rng(0)
    target = random.integers(30, size=300) * 1.0
    whole = target + random.integers(60, size=300)

    for values in (whole, np.where(target % 4, whole, np.nan)):
        expected = spearmanr(values, target, nan_policy="omit").statistic
        assert Ranked(target).correlations(Ranked(values)).item() == pytest.approx(expected)
