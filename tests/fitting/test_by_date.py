"""Figures by date, against pandas and scipy on a ragged panel with gaps and ties."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from mifs.fitting.by_date import (
    NO_FIFTH,
    TOP,
    fifths_of,
    mean_over_dates,
    means_by_fifth,
    rank_correlations,
    turnover,
)
from mifs.table.prepare.timeline import Timeline


def timeline_of(dates, symbols):
    return Timeline(np.arange(len(dates)), np.asarray(dates), np.asarray(symbols), [])


@pytest.fixture(scope="module")
def panel():
    rng = np.random.default_rng(0)
    sizes = [1, 2, 4, 5, 6, 11, 16, *rng.integers(3, 30, 25)]
    rows = [(d, s) for d, n in enumerate(sizes) for s in np.sort(rng.permutation(30)[:n])]
    frame = pd.DataFrame(rows, columns=["date", "symbol"])
    for name in ("x", "y"):
        is_gap = (rng.random(len(frame)) < 0.1) & (frame.date > 6)
        frame[name] = np.where(is_gap, np.nan, rng.normal(size=len(frame)))
    frame["tied"] = frame.x.round().where(frame.date != 9, 1.0)
    return frame, timeline_of(frame.date, frame.symbol)


@pytest.mark.parametrize("name", ["x", "tied"])
def test_rank_correlations_are_scipys(panel, name):
    frame, timeline = panel
    both = [rows[[name, "y"]].dropna() for _, rows in frame.groupby("date")]
    expected = [stats.spearmanr(b)[0] if b[name].nunique() > 1 else np.nan for b in both]
    found = rank_correlations(frame[name].to_numpy(), frame.y.to_numpy(), timeline)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_fifths_their_means_and_turnover_are_pandas(panel):
    frame, timeline = panel
    fifth = frame.groupby("date").x.transform(
        lambda x: pd.qcut(x, 5, labels=False) if x.count() >= 5 else np.nan
    )
    fifths = fifths_of(frame.x.to_numpy(), timeline)
    np.testing.assert_array_equal(fifths, fifth.fillna(NO_FIFTH))

    used = frame.assign(fifth=fifth).dropna()
    excess = used.y - used.groupby("date").y.transform("mean")
    means = excess.groupby([used.date, used.fifth]).mean().unstack().reindex(frame.date.unique())
    found = means_by_fifth(fifths, frame.y.to_numpy(), timeline)
    np.testing.assert_allclose(found, means, atol=1e-12)

    top = frame[fifth == TOP].groupby("date").symbol.agg(set).to_dict()
    for back in (1, 3, 100):
        expected = [
            len(top[d] - top[d - back]) / len(top[d]) if {d, d - back} <= top.keys() else np.nan
            for d in range(timeline.date_count)
        ]
        np.testing.assert_allclose(turnover(fifths == TOP, timeline, back), expected)


def test_equal_values_share_the_fifth_of_their_mean_rank():
    values = np.array([0, 0, 0, 0, 0, 0, 0, 0, 1, 1, *[7] * 10], float)
    fifths = fifths_of(values, timeline_of(np.arange(20) // 10, np.arange(20) % 10))
    assert fifths.tolist() == [1] * 8 + [4] * 2 + [2] * 10


@pytest.mark.parametrize(("overlap", "memory"), [(1, 0), (21, 0), (1, 0.9), (5, 0.8)])
def test_the_error_of_a_mean_allows_for_overlap_and_memory(overlap, memory):
    noise = np.random.default_rng(1).normal(size=(1000, 700))
    series = signal.lfilter(np.ones(overlap), [1, -memory], noise)[:, 200:]
    values, errors, freedom = np.array([mean_over_dates(one, overlap) for one in series]).T
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(values.std(), rel=0.1)
    assert 0.03 < np.mean(2 * stats.t.sf(np.abs(values / errors), freedom) < 0.05) < 0.075


def test_a_mean_of_too_few_dates_has_no_error():
    assert np.isnan(mean_over_dates(np.full(3, np.nan)).value)
    short = mean_over_dates(np.array([1, np.nan, 2, 6]))
    assert short.value == pytest.approx(3)
    assert np.isnan(short.error)
    assert mean_over_dates(np.zeros(100))[:2] == (0, 0)
