import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mifs
from mifs.base.runtime import Runtime
from mifs.models.clustering.residuals.past_rows import fit_on_past_rows
from mifs.models.stored import open_result
from tests.support.data import blocks

DAYS = pd.date_range("2020-01-01", periods=300)


def naive_combination(standard, past):
    signs = np.where(standard[past].T @ standard[past].iloc[:, 0] < 0, -1, 1)
    aligned = standard * signs
    if past.sum() < 5 * len(signs):
        return aligned.sum(axis=1)
    return aligned @ np.linalg.pinv(aligned[past].cov(), 1e-9).sum(axis=1)


def naive_residual(table, dates, earlier, name):
    """Date by date, with a new fit wherever the past has grown by a fifth."""
    residual, due = pd.Series(np.nan, table.index), 20
    for date in np.unique(dates):
        past = dates < date
        if past.sum() < due:
            continue
        due, known = int(1.2 * past.sum()), past & table[name].notna()
        if known.sum() < max(20, 5 * len(earlier)):
            continue
        standard = (table - table[past].mean()).fillna(0)
        standard /= standard[past].std()
        is_usable = (table[past].count() >= 20) & (table[past].nunique() > 1)
        parts = [standard[members].loc[:, is_usable] for members in earlier]
        if known.sum() < 5 * sum(map(len, earlier)):
            parts = [naive_combination(part, past) for part in parts if part.size]
        regressors = np.column_stack([np.ones(len(table)), *parts])
        weights = np.linalg.lstsq(regressors[known], table[name][known], 1e-9)[0]
        residual[~past] = table[name] - regressors @ weights
    return residual


@pytest.mark.parametrize(("symbols", "gaps"), [(1, 0), (1, 0.1), (6, 0.1)])
def test_residuals_are_those_of_least_squares_on_earlier_dates(symbols, gaps):
    random = np.random.default_rng(5)
    table = blocks(300, [7, 6, 3]).add(0.02 * np.arange(300), axis=0) * 30 + 1000
    table = table.assign(copy=table.b0_0, b1_1=-table.b1_1).mask(random.random((300, 17)) < gaps)
    table.loc[:70, ["b0_2", "b1_2", "b2_2"]] = np.nan
    table.loc[:30, ["b0_3", "b1_3", "b2_1"]] = 1000.1
    dates, symbol = np.divmod(np.arange(300), symbols)
    shuffled = table.assign(Date=DAYS[dates], Symbol=symbol).sample(frac=1, random_state=0)

    result = mifs.run("clusters", shuffled, n_clusters=3, critical_threshold=1)

    transformed = result.file("residuals.csv").to_frame()
    clusters = [cluster.features for cluster in result.clusters]
    explained = {residual.feature: residual.explained for residual in result.residuals}
    pd.testing.assert_frame_equal(transformed[clusters[0]], table[clusters[0]])
    for number in (1, 2):
        for name in clusters[number]:
            expected = naive_residual(table, dates, clusters[:number], name)
            assert transformed[name].to_numpy() == pytest.approx(expected, abs=1e-5, nan_ok=True)
            share_left = expected.var() / table[name][expected.notna()].var()
            assert explained[name] == pytest.approx(1 - share_left)


def residuals_of_given_clusters(values, dates):
    clusters, residuals = np.split(np.arange(12), [6, 10]), np.full(values.shape, np.nan)
    for feature, _, left in fit_on_past_rows(values, dates, clusters, np.ones(12, bool), Runtime()):
        residuals[feature] = left
    return residuals


@settings(max_examples=40, deadline=None)
@given(
    seed=st.integers(0, 1000),
    symbols=st.integers(1, 8),
    gaps=st.sampled_from([0, 0.05, 0.4]),
    changed=st.integers(80, 199),
    later_rows=st.integers(0, 150),
)
def test_later_rows_do_not_change_earlier_residuals(seed, symbols, gaps, changed, later_rows):
    random = np.random.default_rng(seed)

    def walks(rows):
        steps = random.standard_normal((12, rows))
        return np.where(random.random(steps.shape) < gaps, np.nan, steps.cumsum(axis=1))

    values, dates = walks(200), np.sort(random.integers(200 // symbols, size=200))
    other_values = np.hstack([values[:, :changed], 1e6 * walks(later_rows)])
    other_dates = np.append(dates[:changed], dates[changed] + np.arange(later_rows) // 3)

    before = residuals_of_given_clusters(values, dates)[:, :changed]
    after = residuals_of_given_clusters(other_values, other_dates)[:, :changed]

    assert np.isfinite(before).any()
    np.testing.assert_allclose(after, before, rtol=1e-9, atol=1e-9)


def test_the_level_and_scale_of_later_rows_do_not_reach_earlier_residuals():
    table = blocks(300, [4, 4], noise=0.3).assign(b0_1=lambda t: t.b0_1.mask(t.index % 7 == 0))
    table[["b1_0", "b1_1"]] += 0.7 * np.random.default_rng(1).standard_normal((300, 2))
    changed = pd.concat([table[:100], 50 * table[100:] + 3])

    before, after = (
        mifs.run("clusters", t.assign(Date=DAYS), n_clusters=2, critical_threshold=1)
        .file("residuals.csv")
        .to_frame()[:100]
        for t in (table, changed)
    )

    assert before.b1_0.notna().sum() == 80
    pd.testing.assert_frame_equal(after, before, rtol=1e-9)


@pytest.mark.parametrize(
    ("columns", "fitted_on"),
    [
        ({"Date": DAYS}, "past"),
        ({"NAV": np.linspace(100, 130, 300)}, "past"),
        ({"Symbol": ["a", "b"] * 150}, "past"),
        ({"Date": DAYS[0], "Symbol": [f"s{j}" for j in range(300)]}, "all"),
        ({}, "all"),
    ],
)
def test_only_rows_in_time_order_are_fitted_on_the_past(columns, fitted_on):
    result = mifs.run("clusters", blocks(300, [3, 3]).assign(**columns), critical_threshold=1)

    gaps = result.file("residuals.csv").to_frame()[result.residuals[0].feature].isna()
    assert {residual.fitted_on for residual in result.residuals} == {fitted_on}
    assert gaps.tolist() == [fitted_on == "past"] * 20 + [False] * 280
    assert "future" not in " ".join(result.findings())


def test_what_the_past_explains_in_full_leaves_just_zero_while_that_holds():
    values = np.random.default_rng(0).standard_normal((12, 300))
    values[10] = values[0] - 3 * values[7] + (np.arange(300) == 299)

    left = residuals_of_given_clusters(values, np.arange(300))[10]

    assert not left[60:299].any()
    assert left[299] == pytest.approx(1)


def test_a_feature_with_too_little_past_is_not_replaced():
    result = mifs.run("clusters", blocks(20, [3, 3]).assign(Date=DAYS[:20]), critical_threshold=1)

    assert (result.residuals, result.file_names) == ([], ["dependence.csv"])


def test_a_dated_result_of_format_1_still_warns_of_its_residuals():
    stored = json.loads((Path(__file__).parents[1] / "format_1" / "clusters.json").read_text())

    assert "know the future" in " ".join(open_result("clusters", stored["result"]).findings())
