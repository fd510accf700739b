import numpy as np
import pytest

from benchmarks.scenarios.processes import autoregressive
from mifs.inference.trending import is_trending, recent_groups, standing_if_trending
from mifs.information.grouping import Grouping, assign_groups
from mifs.table.prepare.timeline import Timeline
from tests.support import naive


def timeline(dates, symbols=1):
    rows = np.arange(dates * symbols)
    return Timeline(rows, rows // symbols, rows % symbols, [])


def test_a_level_trends_and_a_stationary_series_does_not():
    random = np.random.default_rng(0)

    assert is_trending(random.standard_normal(2500).cumsum(), timeline(2500))
    assert is_trending(random.standard_normal(2500) + (np.arange(2500) > 900), timeline(2500))
    assert not is_trending(autoregressive(random, 0.95, 2500), timeline(2500))
    assert is_trending(random.standard_normal((500, 5)).cumsum(axis=0).ravel(), timeline(500, 5))


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [("wwnn", True), ("nnww", True), ("wnn", False), ("nww", True), ("--w", True), ("--", False)],
)
def test_half_of_the_symbols_with_values_decide(kinds, expected):
    noise = np.random.default_rng(0).standard_normal(500)
    columns = {"w": noise.cumsum(), "n": noise, "-": noise * np.nan}

    values = np.column_stack([columns[kind] for kind in kinds]).ravel()

    assert is_trending(values, timeline(500, len(kinds))) == expected


def test_recent_groups_agree_with_the_naive_twin():
    random = np.random.default_rng(0)
    values = random.standard_normal(300).cumsum().round()
    values[random.random(300) < 0.1] = np.nan
    values[[40, 50, 200]] = np.inf
    line, codes = timeline(100, 3), assign_groups(values, Grouping("tails", 0.2).edges(values))

    recent = recent_groups(standing_if_trending(values, line, groups=3), codes, groups=3)

    standing = naive.recent_standing(values, line.dates, window=20)
    cuts = [np.mean(codes[codes < 3] < group) for group in (1, 2)]
    assert recent.tolist() == np.where(codes == 3, 3, np.digitize(standing, cuts)).tolist()
