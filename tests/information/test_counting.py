import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mifs.base.indexing import join, join_all, renumber
from mifs.information.counting import Cells
from mifs.information.packing import pack_features
from tests.support import naive


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([4, 7, 8, 9, 60, 248, 249, 513, 1100]),
    features=st.integers(1, 40),
    most_groups=st.sampled_from([2, 3, 6, 101]),
    joint_groups=st.sampled_from([1, 2, 30]),
    target_groups=st.integers(2, 5),
)
def test_gains_agree_with_the_naive_twin(
    seed, rows, features, most_groups, joint_groups, target_groups
):
    random = np.random.default_rng(seed)
    groups = random.integers(1, most_groups + 1, (features, 1))
    codes = random.integers(groups, size=(features, rows)).astype(np.uint8)
    targets = random.integers(target_groups, size=(2, rows)).astype(np.uint8)
    joint = renumber(random.integers(joint_groups, size=rows))

    gains = pack_features(codes).gains(Cells.of(joint, targets))

    expected = [[naive.gain(x, target, joint) for x in codes] for target in targets]
    np.testing.assert_allclose(gains, expected, rtol=0, atol=1e-11)
    assert (gains >= 0).all()


@pytest.mark.parametrize("features", [3, 140])
def test_a_long_table_is_counted_in_stretches(features):
    random = np.random.default_rng(0)
    codes = random.integers(2, size=(features, 50_001), dtype=np.uint8)
    targets = random.integers(3, size=(2, 50_001), dtype=np.uint8)
    joint = np.arange(50_001) // 20_000  # So some cells are empty in each stretch.
    packed, cells = pack_features(codes), Cells.of(joint, targets)

    gains, counts = packed.gains(cells), packed.counts(targets[0])

    assert cells.starts.shape[1] == 3
    expected = [[naive.gain(x, target, joint) for x in codes[-3:]] for target in targets]
    np.testing.assert_allclose(gains[:, -3:], expected, rtol=0, atol=1e-11)
    assert counts[:, -1].ravel().tolist() == np.bincount(2 * targets[0] + codes[-1]).tolist()


def test_every_lane_of_several_tiles_is_its_own_feature():
    random = np.random.default_rng(0)
    codes = random.integers(2, size=(1100, 90), dtype=np.uint8)
    target, joint = random.integers(3, size=90, dtype=np.uint8), np.zeros(90, np.int64)

    gains = pack_features(codes).observed_gains(joint, target)

    np.testing.assert_allclose(gains, [naive.gain(x, target, joint) for x in codes], atol=1e-12)


def test_a_cell_of_over_65535_rows_does_not_overflow():
    target = np.repeat(np.array([0, 1], np.uint8), 70_000)
    joint = np.zeros(len(target), np.int64)

    assert pack_features(target[None]).observed_gains(joint, target) == pytest.approx([np.log(2)])


def test_joint_groups_never_outnumber_the_rows():
    joint = np.zeros(50, np.int64)
    for codes in np.random.default_rng(0).integers(2, size=(70, 50), dtype=np.uint8):
        joint = join(joint, codes)

    assert sorted(joint) == list(range(50))


def test_many_columns_are_joined_in_the_order_of_their_values():
    codes = np.random.default_rng(0).integers([[2], [101], [3], [256], [2]] * 3, size=(15, 400))

    for columns in (codes[:0], codes[:2], codes):
        _, expected = np.unique(np.vstack([np.zeros(400), columns]), axis=1, return_inverse=True)
        assert (join_all(list(columns.astype(np.uint8)), 400) == expected).all()


def test_packed_features_give_their_groups_back():
    random = np.random.default_rng(0)
    codes = random.integers(random.integers(1, 40, size=(80, 1)), size=(80, 700), dtype=np.uint8)

    for some in (codes, codes[:3]):
        packed = pack_features(some)
        assert np.array_equal([packed.unpack(feature) for feature in range(len(some))], some)
