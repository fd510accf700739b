from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from mifs.base.runtime import Runtime
from mifs.inference.moves.mover import Mover, Ungrouped
from mifs.inference.moves.permutations import Permutations
from mifs.inference.moves.randomness import run_keys
from mifs.inference.p_values import corrected_p_values
from mifs.information.counting import Cells
from mifs.information.packing import pack_features
from mifs.table.prepare.timeline import Timeline
from tests.support import naive


def timeline_of(present):
    dates, symbols = np.nonzero(present)
    return Timeline(np.arange(len(dates)), dates.copy(), symbols.copy(), [])


def sources(scheme, timeline, runs, joint=None):
    """By run: the row whose features each row gets."""
    rows = len(timeline.rows)
    joint = np.zeros(rows, np.int64) if joint is None else joint
    target = np.random.default_rng(0).integers(3, size=rows, dtype=np.uint8)
    mover = Mover(scheme, timeline, target, Ungrouped(target * 1.0))
    moved = mover.move(joint)(run_keys(0, 0, runs))
    return moved.rows[:, np.argsort(Cells.of(joint, target).rows[0])].astype(int)


def ragged_targets(timeline, target, joint=None, move=Mover.move):
    """By run: the target that each row gets."""
    mover = Mover("segments", timeline, target.astype(np.uint8), Ungrouped(target * 1.0))
    cells = move(mover, np.zeros_like(target) if joint is None else joint)(run_keys(0, 0, 30))
    for rows, (starts,) in zip(cells.rows, cells.starts, strict=True):
        yield np.repeat(np.arange(len(starts) - 1), np.diff(starts))[np.argsort(rows)] % cells.width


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


def test_in_a_full_panel_whole_dates_move_and_a_row_keeps_its_symbol():
    timeline = timeline_of(np.ones((60, 6)))

    for source in sources("segments", timeline, 30):
        moves = set(zip(timeline.dates, timeline.dates[source], strict=True))
        assert sorted(to for _, to in moves) == list(range(60))
        assert (timeline.symbols[source] == timeline.symbols).all()


RAGGED = timeline_of(np.random.default_rng(0).random((200, 6)) >= [0, 0.3, 0.3, 0.5, 0.5, 0.7])


def test_in_a_ragged_panel_a_symbol_gets_only_targets_of_its_own():
    for moved in ragged_targets(RAGGED, RAGGED.symbols):
        assert (moved == RAGGED.symbols).all()


def test_in_a_ragged_panel_what_symbols_share_on_a_date_is_kept():
    market = np.random.default_rng(1).permutation(200)[RAGGED.dates]

    for moved in ragged_targets(RAGGED, market):
        same_date = np.diff(RAGGED.dates) == 0
        assert np.corrcoef(moved[1:][same_date], moved[:-1][same_date])[0, 1] > 0.95
        assert (moved != market).mean() > 0.1


def test_the_second_move_keeps_symbol_group_and_most_of_the_order():
    joint = np.random.default_rng(2).integers(2, size=len(RAGGED.rows))
    stratum = np.flatnonzero((RAGGED.symbols == 0) & (joint == 0))

    # A row's number takes two targets, of a byte each.
    high, low = (
        np.array([*ragged_targets(RAGGED, digits, joint, Mover.move_within_groups)])
        for digits in np.divmod(RAGGED.rows, 256)
    )

    runs = 256 * high + low
    assert (np.sort(runs) == RAGGED.rows).all()
    assert (joint[runs] == joint).all()
    assert (RAGGED.symbols[runs] == RAGGED.symbols).all()
    assert 0 < (np.diff(np.searchsorted(stratum, runs[:, stratum])) != 1).sum(axis=1).max() <= 5


@pytest.mark.parametrize("is_panel", [False, True])
def test_corrected_p_values_agree_with_the_naive_twin(is_panel):
    gains = np.random.default_rng(0).integers(6, size=(51, 8)) * np.arange(8) / 100
    gains[0, 3] = 5

    p_values = corrected_p_values(gains, is_panel)

    assert p_values == pytest.approx(naive.corrected_p_values(gains, is_panel))
    assert p_values[[0, 3]] == pytest.approx([1, 1 / 51])


def test_a_p_value_counts_run_zero_and_ties():
    assert corrected_p_values(np.array([[0.1 + 0.2], [0.3], [0.5], [0.1], [0.2]]), False) == [3 / 5]


@pytest.mark.parametrize(("share_copied", "count"), [(0, 1), (0.3, 2)])
def test_a_second_move_is_for_more_resemblance_than_chance_gives(share_copied, count):
    random, rows = np.random.default_rng(0), 10_000
    joint = random.integers(300, size=rows)  # By chance, each feature shares 0.015 nats with it.
    codes = random.integers(2, size=(20, rows), dtype=np.uint8)
    codes[0] = np.where(random.random(rows) < share_copied, joint % 2, codes[0])
    mover = Mover("segments", timeline_of(np.ones((rows, 1))), codes[1], Ungrouped(codes[1] * 1.0))
    runs = Permutations(mover, (200,), 0, Runtime())

    assert len(list(runs.moves(pack_features(codes), np.arange(20), joint))) == count
