"""What the result says of each pick, and the searches on request."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import mifs
from tests.support.data import EXAMPLE, example, names, series

LABEL = {"target": "y", "target_kind": "label", "permutation": "within"}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_groups_agree_with_pandas():
    table = example().assign(y=lambda t: t.StrategyNAV.pct_change().shift(-1))[:-1]
    halves = table.y.groupby(table.momentum >= table.momentum.median())

    result = mifs.select(EXAMPLE)

    groups = result.features[0].groups
    assert [g.count for g in groups] == halves.count().tolist()
    assert [g.mean for g in groups] == pytest.approx(halves.mean().tolist())
    assert [g.spread for g in groups] == pytest.approx(halves.std().tolist())
    assert groups[1].values == f"{table.momentum.median():.4g} to {table.momentum.max():.4g}"
    assert groups[1].shares[2] > 0.4 > groups[1].shares[0]
    assert result.features[1].entropy_share == pytest.approx(
        result.features[1].score / entropy([1] * 3)
    )


def test_categories_classes_and_gaps_keep_their_names():
    table = pd.DataFrame({"x": ["Calm", "Wild", None] * 20, "y": ["Up", "Down", "Up"] * 20})

    result = mifs.select(table, **LABEL)

    assert result.target_groups == ["Down", "Up"]
    groups = [(g.values, g.shares, g.mean) for g in result.features[0].groups]
    assert groups == [("Calm", [0, 1], None), ("Wild", [1, 0], None), ("missing", [0, 1], None)]
    assert result.features[0].predicts is None


def test_direction_is_told_from_size(random):
    size, side, noise = random.standard_normal((3, 5000))
    table = series(0.1 + np.exp(0.5 * size) * noise + 0.2 * side, size=size, side=side)

    result = mifs.select(table)

    assert {p.feature: p.predicts for p in result.features} == {"size": "size", "side": "direction"}
    assert "These tell the size of a move, and not its direction: 'size'." in result.notes()


def test_noise_tells_of_neither(random):
    def verdict():
        table = series(random.standard_normal(500), x=random.standard_normal(500))
        return mifs.select(table, include="x").features[0].predicts

    assert [verdict() for _ in range(40)].count("unclear") >= 32


def test_ticks_and_both_halves_of_a_pair_tell_of_direction(random):
    a, b, noise = random.standard_normal((3, 2000))
    ticks = pd.DataFrame({"a": a, "y": np.sign((a + noise).round())})

    paired = mifs.select(series(np.sign(a * b) * abs(noise), a=a, b=b), pairs=True)

    assert [pick.predicts for pick in paired.features] == ["direction"] * 2
    assert mifs.select(ticks, target="y", target_kind="value").features[0].predicts == "direction"


def test_knowing_the_flat_days_is_no_direction(random):
    is_invested = random.random(3000) < 0.4
    table = series(is_invested * random.standard_normal(3000), is_invested=is_invested)

    assert mifs.select(table, idle_rows="keep").features[0].predicts == "size"


@pytest.mark.parametrize("parameters", [{}, {"permutations": 0, "max_features": 2}])
def test_substitutes(random, parameters):
    result = mifs.select(
        example().assign(negated=lambda t: -2 * t.spread + random.standard_normal(len(t))),
        **parameters,
    )

    assert [set(p.substitutes) | {p.feature} for p in result.features] == [
        {"momentum", "momentum_copy"},
        {"spread", "negated"},
    ]


def two_halves(random, later_effect):
    x, noise = random.standard_normal((2, 4000))
    return series(np.repeat([0.6, later_effect], 2000) * x + noise, x=x)


def test_a_signal_of_the_first_half_shows_in_the_periods_and_fails_the_holdout(random):
    table = two_halves(random, later_effect=0)

    whole, split = mifs.select(table), mifs.select(table, holdout=0.3)

    gains, rows = whole.features[0].period_gains, [period.rows for period in whole.periods]
    assert min(gains[:2]) > 0.03 > 0 > max(gains[2:])
    assert np.average(gains, weights=rows) == pytest.approx(whole.features[0].gain)
    assert split.features[0].significant
    assert split.features[0].holdout_gain < 0
    assert "failed the holdout" in split.notes()[0]


def test_a_lasting_signal_keeps_its_gain_in_the_holdout(random):
    (pick,) = mifs.select(two_halves(random, later_effect=0.6), holdout=0.3).features

    assert pick.holdout_gain == pytest.approx(pick.gain, rel=0.3)


def test_the_holdout_gain_by_hand():
    x, y = list("aaaabbbb" + "a" + "abbc"), list("uuudddud" + "u" + "udud")

    result = mifs.select(pd.DataFrame({"x": x, "y": y}), holdout=0.3, **LABEL)

    # A group has seen 3 of 4 alike, plus 2 rows at even odds: 2/3. Group c is new.
    assert result.features[0].holdout_gain == pytest.approx(np.log([4 / 3, 4 / 3, 2 / 3, 1]).mean())
    assert result.data.rows_dropped == {"holdout": 4, "holdout_gap": 1}


def test_nothing_of_the_holdout_reaches_the_selection():
    table, parameters = example(), {"holdout": 0.3, "horizon": 5, "lag": 2}
    result = mifs.select(table, **parameters)
    changed = table.copy()
    changed.loc[table.DateTime >= result.holdout.first_date, ["StrategyNAV", "momentum"]] *= 3

    other = mifs.select(changed, **parameters)

    assert other.candidates == result.candidates
    assert other.features[0].holdout_gain != result.features[0].holdout_gain
    assert result.data.rows_dropped["holdout_gap"] == 7


def test_pairs_find_what_no_single_feature_shows():
    table = pd.DataFrame(
        list(product(range(3), range(3), range(4), range(2), range(3))) * 2, columns=list("abcde")
    )
    table["y"] = (table.a == table.b) | (table.c == 0)
    parameters = {"feature_bins_or_tails": 4, **LABEL}

    paired = mifs.select(table, pairs=True, **parameters)

    assert names(mifs.select(table, **parameters)) == ["c"]
    assert [(p.feature, p.paired_with) for p in paired.features] == [
        ("c", None),
        ("a", "b"),
        ("b", "a"),
    ]
    assert paired.features[-1].entropy_share == pytest.approx(1)
    assert paired.features[-1].p_value == 2 / (paired.features[-1].runs + 1)
    assert names(mifs.select(table, pairs=True, max_features=2, **parameters)) == ["c"]


def test_prune_drops_a_decoy(random):
    table = pd.DataFrame(random.integers(2, size=(600, 5)), columns=list("abcde"))
    table["y"] = table.a & table.b | table.c & table.d
    table["decoy"] = table.y ^ (random.random(600) < 0.2)

    pruned = mifs.select(table, prune=True, **LABEL)

    assert names(mifs.select(table, **LABEL))[0] == "decoy"
    assert sorted(names(pruned)) == list("abcd")
    assert pruned.features[-1].entropy_share == pytest.approx(1)
    assert (pruned.candidates[0].feature, pruned.candidates[0].outcome) == ("decoy", "pruned")
    assert names(mifs.select(EXAMPLE, prune=True)) == ["momentum", "spread"]


def test_cross_section_sees_past_what_all_symbols_share(random):
    market, shared_level, move = random.standard_normal((3, 300))
    parts = []
    for symbol in "ABCDEF":
        edge, noise = random.standard_normal((2, 300))
        returns = 3 * market + 3 * move + 0.4 * edge + noise
        parts.append(
            series(returns, edge=edge + 20 * shared_level, market=market).assign(Symbol=symbol)
        )
    table = pd.concat(parts)

    result = mifs.select(table, cross_section=True)

    assert names(mifs.select(table)) == ["market"]
    assert names(result) == ["edge"]
    assert result.data.columns_skipped == {"constant_within_date": ["market"]}
    assert [group.count for group in result.features[0].groups] == [3 * 299] * 2


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"cross_section": True}, "needs a panel"),
        ({"holdout": 0.999}, "each needs 4"),
        ({"holdout": 0.3, "target": "spread", "target_kind": "value"}, "Set horizon"),
        ({"prune": True, "alpha": 1, "max_features": 2}, "rest on the test"),
        ({"pairs": True, "min_cramers_v": 5}, "would screen out"),
        ({"pairs": True, "alpha": 0.005, "permutations": 200}, "under 2/201"),
    ],
)
def test_requests_that_cannot_be_met(parameters, message):
    with pytest.raises(mifs.InputError, match=message):
        mifs.select(EXAMPLE, **parameters)
