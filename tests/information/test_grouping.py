import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mifs.information.grouping import Grouping, assign_groups

INF, NAN = np.inf, np.nan


def groups(values, kind, size):
    values = np.array(values, float)
    return assign_groups(values, Grouping(kind, size).edges(values))


@pytest.mark.parametrize(
    ("values", "kind", "size", "sizes"),
    [
        (range(12), "frequency", 3, [4, 4, 4]),
        (range(10), "frequency", 3, [3, 4, 3]),
        ([0] * 100 + [1] * 101, "frequency", 2, [100, 101]),
        ([0] * 8 + [1, 2], "frequency", 3, [8, 1, 1]),
        ([1, 2] + [3] * 8, "frequency", 3, [1, 1, 8]),
        ([0] * 80 + list(range(1, 21)), "frequency", 5, [80, 5, 5, 5, 5]),
        ([1, 2, 2, 2, 2, 2, 3, 4, 5, 6], "frequency", 2, [6, 4]),
        (np.arange(12) * 1e-13, "frequency", 3, [4, 4, 4]),
        ([-INF, 1, 2, INF], "frequency", 2, [2, 2]),
        ([1, 2, NAN, 3, 4], "frequency", 2, [2, 2, 1]),
        ([5] * 6, "frequency", 2, [6]),
        (range(100), "tails", 0.1, [10, 80, 10]),
        (range(101), "tails", 0.5, [50, 51]),
        ([0] * 30 + [1] * 70, "tails", 0.1, [30, 70]),
        (range(6), "tails", 0.01, [1, 4, 1]),
        ([0, 1, 2, 3, 4, 10], "width", 2, [5, 1]),
        ([0, 0.1, 0.2, 0.3], "width", 3, [1, 1, 2]),
        ([0, 1, 2, 3, 100], "width", 4, [4, 1]),
        ([0, 1, 100], "width", 3, [1, 1, 1]),
        ([-INF, 0, 1, 9, 10, INF], "width", 2, [3, 3]),
        ([-INF, 3, INF], "width", 2, [1, 2]),
    ],
)
def test_group_sizes(values, kind, size, sizes):
    assert np.bincount(groups(values, kind, size)).tolist() == sizes


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=60), st.integers(2, 8))
def test_equal_values_share_a_bin_and_no_bin_is_wasted(values, bins):
    codes = groups(values, "frequency", bins)

    pairs = sorted(set(zip(values, codes, strict=True)))
    assert len(pairs) == len(set(values))
    assert [code for _, code in pairs] == sorted(code for _, code in pairs)
    assert set(codes) == set(range(min(bins, len(set(values)))))


def test_distinct_values_are_cut_as_pandas_cuts_them():
    values = np.random.default_rng(0).standard_normal(1000)

    assert (groups(values, "frequency", 5) == pd.qcut(values, 5, labels=False)).all()
    assert (groups(values, "width", 5) == pd.cut(values, 5, labels=False)).all()
