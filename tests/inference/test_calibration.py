"""A small, seeded part of the calibration benchmark. Each row guards one part of the method."""

import pytest
from scipy.stats import binom

from benchmarks.calibration import rate

TRIALS = 200
MOST_ALARMS = binom.ppf(0.995, TRIALS, 0.05) / TRIALS


@pytest.mark.parametrize(
    "name",
    [
        "independent features and returns",
        "AR(0.98) features, overlapping 20-row returns",
        "the same, independent, closer copies",
        "second step, after a strong fast pick",
        "random-walk features, drifting volatility",
        "12 symbols, staggered, features by both",
        "a fixed difference between symbols, with holes",
        "no dates, clustered volatility",
        "no dates, two regimes as classes",
        "`pairs`, independent",
        "`crossSection`, 4 symbols, 25% holes, independent, 3 bins",
        "noisy copies of a continuous pick, in mean",
        "noisy copies of a continuous pick, in size",
        "copies in mean, with ties",
        "fixed traits of 10 symbols",
        "`predict=direction`, the random walk's own level",
        "`predict=direction`, features of size, skewed returns",
        "rare events, skewed returns",
    ],
)
def test_noise_is_seldom_significant(name):
    assert rate(name, TRIALS) <= MOST_ALARMS


@pytest.mark.parametrize(
    "name",
    [
        "`crossSection`, fast exposures to factors",
        "`predict=direction`, levels of 50 random walks",
        "`crossSection`, fixed traits of 40 symbols",
    ],
)
def test_noise_in_a_large_panel_is_seldom_significant(name):
    assert rate(name, 30) <= binom.ppf(0.995, 30, 0.05) / 30


@pytest.mark.parametrize(
    "name",
    ["`crossSection`, a slow factor of 200 symbols", "`crossSection`, own momentum of 100 symbols"],
)
def test_a_factor_is_found(name):
    assert rate(name, 5) >= 0.8


def test_the_classic_test_is_fooled():
    assert rate("AR(0.98) features, overlapping 20-row returns", 20, "classic") == 1


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("0.12·x, independent among AR(0.99), clustered volatility", 0.6),
        ("12 symbols, timing beside a fixed difference", 0.4),
        ("+1.0 each January, 600 months, 19 AR(0.9) others", 0.85),
        ("0.1·x, all AR(0.98)", 0.65),
        ("0.25·x, all AR(0.995), and so trending", 0.5),
    ],
)
def test_a_real_feature_is_found(name, least):
    assert rate(name, 100) >= least
