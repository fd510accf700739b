"""The p-values, on signals that would fool a plain test. The benchmark has the full rates."""

import numpy as np
from scipy.stats import spearmanr, ttest_1samp

from mifs.models.walk_forward.luck import LuckTest
from mifs.table.prepare.timeline import Timeline

TRIALS = 100


def luck_test(target, is_cross_section=False, reach=1, candidates=1):
    """`target` is by date and symbol."""
    dates, symbols = np.indices(target.shape).reshape(2, -1)
    timeline = Timeline(np.arange(target.size), dates, symbols, [])
    return LuckTest(target.ravel(), timeline, reach, is_cross_section, candidates)


def rate(p_values):
    return np.mean(np.array(p_values) <= 0.05)


def test_a_bet_on_the_reversal_of_random_walks_is_luck():
    ours, plain = [], []
    for seed in range(TRIALS):
        returns = np.random.default_rng(seed).standard_normal((300, 1))
        signal = (returns - returns.cumsum(axis=0)).ravel()
        ours.append(luck_test(returns).p_value(signal, 1))
        plain.append(spearmanr(signal, returns.ravel(), alternative="greater").pvalue)

    assert rate(ours) <= 0.1 < 0.25 < rate(plain)


def test_a_slow_signal_against_overlapping_targets_is_luck():
    ours, plain = [], []
    for seed in range(TRIALS):
        steps, returns = np.random.default_rng(seed).standard_normal((2, 619))
        signal, target = (np.convolve(one, np.ones(20), "valid") for one in (steps, returns))
        ours.append(luck_test(target[:, None], reach=20).p_value(signal, 1))
        plain.append(spearmanr(signal, target, alternative="greater").pvalue)

    assert rate(ours) <= 0.1 < 0.2 < rate(plain)


def test_traits_that_were_fitted_to_the_symbols_means_are_luck():
    ours, plain = [], []
    for seed in range(TRIALS):
        random = np.random.default_rng(seed)
        means, traits = random.standard_normal(60), random.standard_normal((60, 5))
        target = 0.5 * means + random.standard_normal((40, 60))
        signal = traits @ np.linalg.lstsq(traits, means)[0] + 0.01 * random.random(target.shape)
        ours.append(luck_test(target, True, candidates=5).p_value(signal.ravel(), 5))
        by_date = (signal * target).mean(axis=1)
        plain.append(ttest_1samp(by_date, 0, alternative="greater").pvalue)

    assert rate(ours) <= 0.1 < 0.8 < rate(plain)


def test_a_real_factor_that_never_changes_is_found():
    random = np.random.default_rng(0)
    signal = np.tile(random.standard_normal(200), (100, 1))
    test = luck_test(0.1 * signal + random.standard_normal(signal.shape), True, candidates=10)

    assert test.p_value(signal.ravel(), 1) < 0.01
    assert test.p_value(-signal.ravel(), 1) > 0.5


def test_of_two_equally_good_signals_neither_leads():
    equal, better = [], []
    for seed in range(TRIALS):
        first, second, noise = np.random.default_rng(seed).standard_normal((3, 400))
        test = luck_test((first + second + noise)[:, None])
        equal.append(test.p_value_of_lead(100 * first, second, 1))
        better.append(test.p_value_of_lead(first + second, 100 * second, 1))

    assert rate(equal) <= 0.1 < 0.9 < rate(better)
