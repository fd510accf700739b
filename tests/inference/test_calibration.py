"""A small, seeded part of the calibration benchmark. Each row guards one part of the method."""

import pytest
from scipy.stats import binom

from benchmarks.calibration import CLASSIC, rates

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
    ],
)
def test_noise_is_seldom_significant(name):
    assert rates(name, TRIALS) <= MOST_ALARMS


def test_the_classic_test_is_fooled():
    assert rates("AR(0.98) features, overlapping 20-row returns", 20, [CLASSIC]) == 1


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("0.12·x, independent among AR(0.99), clustered volatility", 0.6),
        ("12 symbols, timing beside a fixed difference", 0.4),
        ("+1.0 each January, 600 months, 19 AR(0.9) others", 0.85),
    ],
)
def test_a_real_feature_is_found(name, least):
    assert rates(name, 100) >= least
