from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from mifs.selection.permutations import mover, run_keys
from mifs.selection.significance import corrected_evidence, uncorrected_evidence
from mifs.table.timeline import Timeline
from tests.support import naive


def timeline_of(present):
    dates, symbols = np.nonzero(present)
    return Timeline(np.arange(len(dates)), dates.copy(), symbols.copy(), [])


def sources(scheme, timeline, runs, joint=None):
    joint = np.zeros(len(timeline.rows), np.int64) if joint is None else joint
    return mover(scheme, timeline, joint)(run_keys(0, 0, runs)).astype(int)


def test_a_run_depends_on_seed_step_and_its_number_alone():
    assert (run_keys(3, 1, 200)[:50] == run_keys(3, 1, 50)).all()
    assert len({*run_keys(3, 1, 50), *run_keys(3, 2, 50), *run_keys(4, 1, 50)}) == 150


def test_segments_are_at_most_four_unbroken_pieces_of_the_ring():
    runs = sources("segments", timeline_of(np.ones((500, 1))), 300)

    assert (np.sort(runs) == np.arange(500)).all()
    breaks = ((np.roll(runs, -1, axis=1) - runs) % 500 != 1).sum(axis=1)
    assert set(breaks) == {0, 3, 4}


def test_segments_take_a_row_from_anywhere_alike():
    runs = sources("segments", timeline_of(np.ones((20, 1))), 5000)

    assert chisquare(np.bincount(runs[:, 7])).pvalue > 0.01


def test_shuffle_gives_every_order_alike():
    orders = Counter(map(tuple, sources("shuffle", timeline_of(np.ones((4, 1))), 6000)))

    assert len(orders) == 24
    assert chisquare(list(orders.values())).pvalue > 0.01


def test_within_keeps_rows_in_their_joint_group():
    joint = np.random.default_rng(0).integers(5, size=200)

    runs = sources("within", timeline_of(np.ones((200, 1))), 20, joint)

    assert (np.sort(runs) == np.arange(200)).all()
    assert (joint[runs] == joint).all()
    assert (runs == np.arange(200)).mean() < 0.05


@pytest.mark.parametrize("holes", [0, 0.4])
def test_in_a_panel_whole_dates_move_and_a_row_keeps_its_symbol(holes):
    present = np.random.default_rng(0).random((60, 6)) >= holes
    present[:, 0] = True
    timeline = timeline_of(present)

    for source in sources("segments", timeline, 30):
        moves = set(zip(timeline.dates, timeline.dates[source], strict=True))
        assert sorted(to for _, to in moves) == list(range(60))
        exists = present[timeline.dates[source], timeline.symbols]
        assert (timeline.symbols[source] == timeline.symbols)[exists].all()


def test_an_absent_symbol_has_one_stand_in_for_a_whole_run():
    present = np.ones((80, 4), bool)
    present[:40, 3] = False
    timeline = timeline_of(present)

    stand_ins = [
        set(timeline.symbols[source][timeline.symbols == 3]) - {3}
        for source in sources("segments", timeline, 60)
    ]

    assert max(map(len, stand_ins)) == 1
    assert set().union(*stand_ins) == {0, 1, 2}


def test_corrected_p_values_agree_with_the_naive_twin():
    gains = np.random.default_rng(0).integers(6, size=(51, 8)) * np.arange(8) / 100
    gains[0, 3] = 0.5

    evidence = corrected_evidence(gains, np.ones(8, bool))

    assert evidence.p_values == pytest.approx(naive.corrected_p_values(gains))
    assert evidence.p_values[[0, 3]] == pytest.approx([1, 1 / 51])


def test_an_uncorrected_p_value_counts_run_zero_and_ties():
    gains = np.array([[0.3, 9], [0.1 + 0.2, 9], [0.5, 9], [0.1, 9], [0.2, 9]])

    assert uncorrected_evidence(gains, 0).p_values == pytest.approx([3 / 5, np.nan], nan_ok=True)
