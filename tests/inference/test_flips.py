import numpy as np
import pandas as pd
import pytest
from scipy import fft, stats

from benchmarks.scenarios.processes import autoregressive
from mifs.base.runtime import Runtime
from mifs.fitting.ranks import ranks_of
from mifs.inference.flips.contrasts import OrderedTarget, make_contrast
from mifs.inference.flips.drift import Waves
from mifs.inference.flips.flip_test import Flips, FlipTest, _Flippable
from mifs.inference.flips.memory import calm_weights, memory_of
from mifs.inference.flips.order import RowOrder
from mifs.inference.flips.running import Weighting, averaged_over_span
from mifs.inference.flips.sums import Summation
from mifs.inference.normal_scores import NormalScores, scores_of_ranks
from mifs.inference.significance import Question
from mifs.inference.term_choice import Terms
from mifs.inference.tested_features import FeaturesAsTested
from mifs.table.prepare.timeline import Timeline


@pytest.fixture
def random():
    return np.random.default_rng(0)


def timeline_of(present):
    dates, symbols = np.nonzero(present)
    return Timeline(np.arange(len(dates)), dates.copy(), symbols.copy(), [])


def scores_of(features, rows):
    return NormalScores.of(
        [scores_of_ranks(ranks_of(one))[None] for one in features], rows, Runtime()
    )


def in_time(target, timeline, span=1):
    order = RowOrder.in_time(timeline)
    return OrderedTarget(target[order.rows], order, span, is_numeric=True, is_cross_section=False)


def test_normal_scores_agree_with_scipy(random):
    values = random.standard_t(1, 500).round(1)
    values[::7] = np.nan
    shares = (stats.rankdata(values, nan_policy="omit") - 0.5) / np.isfinite(values).sum()

    expected = np.nan_to_num(stats.norm.ppf(shares).clip(-2.5, 2.5))

    assert scores_of([values], np.arange(500)).series(0) / 50 == pytest.approx(expected, abs=0.03)


def test_running_means_agree_with_pandas(random):
    values, symbols = random.standard_normal((30, 2)), np.repeat([0, 1, 2], [20, 2, 8])
    starts, by_symbol = np.array([0, 20, 22, 30]), pd.DataFrame(values).groupby(symbols)

    averaged = averaged_over_span(values.T.copy(), starts, 5).T
    recentred = Weighting.recursive(np.ones(30), starts, 1).of(values.T.copy(), starts).T

    assert averaged == pytest.approx(by_symbol.rolling(5, 1).mean().to_numpy(), abs=1e-6)
    past = by_symbol.transform(lambda one: one.expanding().mean().shift()).fillna(0).to_numpy()
    before = by_symbol.cumcount().to_numpy()[:, None]
    assert recentred == pytest.approx((values - past) * np.sqrt(before / (before + 1)), abs=1e-6)


def test_a_weight_falls_after_a_large_value_and_not_before(random):
    values = np.ones(100)
    values[50] = 40

    weights = calm_weights(values, np.array([0, 100]))

    assert weights[50] > weights[49] > 1.5 * weights[51]


@pytest.mark.parametrize(("span", "least", "most"), [(1, 0, 0), (10, 8, 40)])
def test_memory_follows_the_overlap_of_the_targets(random, span, least, most):
    values = np.convolve(random.standard_normal(5000), np.ones(span), "same")

    memory = memory_of(
        values - values.mean(), RowOrder.in_time(timeline_of(np.ones((5000, 1)))), shortest=1
    )

    assert least <= memory <= most


def test_the_bound_is_over_the_share_of_runs_and_near_it(random):
    shares = random.standard_normal((200, 4, 30)).astype(np.float32)
    shares /= np.sqrt((shares**2).sum(axis=0))
    t_values = np.tile(np.linspace(3, 4, 30), (4, 1))
    flips = Flips([_Flippable(t_values, np.ones(30), shares, np.arange(30))], seed=[0])

    bounds = flips.most_p_values([0, 1])

    highest = flips.highest_by_run(20_000)[:2].max(axis=0)
    reached = (highest >= t_values[0, :, None] ** 2).mean(axis=1)
    assert (reached < bounds).all()
    assert (bounds < 30 * reached).all()


def test_waves_agree_with_scipy(random):
    target = random.standard_normal(400)

    waves = Waves.of(target, np.empty((0, 400)), np.arange(400) // 4, is_filtered=False)

    expected = fft.dct(target.reshape(-1, 4).sum(axis=1) / 2, norm="ortho")[1:]
    assert waves.amplitudes == pytest.approx(expected)


@pytest.mark.parametrize(("kind", "picks"), [("with_the_past", 1), ("across_symbols", 6)])
def test_sums_agree_with_the_naive_twin(random, kind, picks):
    timeline = timeline_of(random.random((450, 4)) > 0.2)
    target, feature, *terms = random.standard_normal((2 + picks, len(timeline.rows)))
    outcomes = in_time(target, timeline, span=3)
    rows, symbols = outcomes.order.rows, np.sort(timeline.symbols)
    contrast = make_contrast(kind, outcomes, np.float32(terms)[:, rows].copy())
    scores = scores_of([*[target] * 20, feature + terms[0]], rows)

    sums = Summation(contrast).sums(scores.strips)

    line = scores.series(20) / 50
    curves = pd.DataFrame(np.column_stack([line, line**2, line > 1.47, line < -1.47]))
    curves = curves.groupby(symbols).rolling(3, 1).mean().to_numpy().T.copy()
    curves = contrast.weighting.of(curves, timeline.symbol_starts)[:4].T
    left = curves - contrast.basis.T @ np.linalg.lstsq(contrast.basis.T, curves)[0]
    products = pd.DataFrame(left * contrast.target[:, None])
    by_symbol = products.groupby(symbols).sum() ** 2
    by_cell = products.groupby([symbols, contrast.blocks]).sum() ** 2
    for found, expected in [
        (sums.products, products.groupby(contrast.blocks).sum()),
        (sums.squares, pd.DataFrame(left**2).groupby(contrast.blocks).sum()),
        (sums.by_stretch, pd.DataFrame(left).groupby(outcomes.order.stretches).sum()),
        (sums.between_symbols, by_symbol.sum() - by_cell.sum()),
    ]:
        np.testing.assert_allclose(found[..., 64 + 4 :: 16], expected, rtol=1e-3, atol=1e-3)


def flips_of(target, features, timeline):
    outcomes, trending = in_time(target, timeline), np.zeros(len(features), bool)
    scores = scores_of(features, outcomes.order.rows)
    test = FlipTest([outcomes], FeaturesAsTested(None, trending, None, scores, None, None), 0)
    question = Question(np.arange(len(features)), [], 0, "Testing")
    return test.flips(question, Terms(*np.empty((2, 0, len(target)), np.float32)), Runtime())


def test_on_independent_rows_the_t_value_is_nearly_that_of_least_squares(random):
    features = random.standard_normal((30, 5000))
    target = 0.04 * features[0] - 0.06 * features[1] + random.standard_normal(5000)

    flips = flips_of(target, features, timeline_of(np.ones((5000, 1))))

    fits = [stats.linregress(feature, target) for feature in features]
    assert flips.t_values[0] == pytest.approx([f.slope / f.stderr for f in fits], abs=0.7)
    highest = flips.highest_by_run(4000)[0]
    assert np.mean(highest > stats.t.isf(0.025 / 30, 200) ** 2) == pytest.approx(0.05, abs=0.015)
    assert flips.highest_by_run(50)[0] == pytest.approx(highest[:50], rel=1e-4)


def test_the_momentum_of_many_random_walks_shows_no_reversal(random):
    returns = random.standard_normal((120, 400))
    momentum = pd.DataFrame(returns).shift().rolling(12, 1).sum().fillna(0).to_numpy()
    within = [(one - one.mean(axis=0)).ravel() for one in (momentum, returns)]

    flips = flips_of(returns.ravel(), [momentum.ravel()], timeline_of(np.ones((120, 400))))

    assert stats.pearsonr(*within).pvalue < 1e-5  # The bias that the contrast must avoid.
    assert np.abs(flips.t_values).max() < 3


def test_a_drifting_mean_does_not_pass_for_the_effect_of_slow_features(random):
    features = autoregressive(random, 0.98, (2500, 200)).T.copy()
    target = 0.25 * autoregressive(random, 0.98, 2500) + random.standard_normal(2500)

    flips = flips_of(target, features, timeline_of(np.ones((2500, 1))))

    assert np.std(np.corrcoef(target, features)[0, 1:] * 50) > 1.5
    assert flips.t_values[0].std() < 1.1
