import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import mifs
from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.fitting.folds import make_folds
from mifs.fitting.parameters import FoldParameters
from mifs.table.prepare.samples import prepare_samples
from tests.support.data import panel, series


def folds_of(table, **given):
    parameters = FoldParameters.parse(given)
    samples = prepare_samples(mifs.read(table), parameters, Runtime())
    return samples, make_folds(samples, parameters)


def test_by_hand():
    table = series(np.sin(np.arange(33)), x=np.arange(33))

    _, folds = folds_of(table, folds=3, horizon=2, lag=1, embargo=0.05)

    assert [fold.test.tolist() for fold in folds] == np.arange(30).reshape(3, 10).tolist()
    assert [fold.train.tolist() for fold in folds] == [
        [*range(14, 30)],
        [*range(7), *range(24, 30)],
        [*range(17)],
    ]


@pytest.mark.parametrize("seed", range(3))
def test_in_a_ragged_panel_no_two_targets_overlap_and_dates_stay_whole(seed):
    table = panel(seed, holes=0.4)
    table["end"] = table.groupby("Symbol").DateTime.shift(-7)

    samples, folds = folds_of(table, horizon=5, lag=2, embargo=0, time_column="DateTime")

    rows = table.iloc[samples.timeline.rows]
    assert sorted(np.concatenate([fold.test for fold in folds])) == [*range(len(rows))]
    for train, test in ((rows.iloc[fold.train], rows.iloc[fold.test]) for fold in folds):
        assert train.DateTime.between(test.DateTime.min(), test.DateTime.max()).sum() == 0
        pairs = train.merge(test, how="cross")
        assert ((pairs.end_x < pairs.DateTime_y) | (pairs.end_y < pairs.DateTime_x)).all()
        assert len(train) > len(rows) / 2


def test_undated_rows_that_are_sorted_by_class_are_dealt_evenly():
    samples, folds = folds_of(load_iris(as_frame=True).frame, target="target", target_kind="label")

    assert [np.bincount(samples.target[f.test].astype(int)).tolist() for f in folds] == [
        [10] * 3
    ] * 5


def test_an_undated_series_is_purged_too():
    slow = np.sin(np.arange(200) / 9)
    table = pd.DataFrame({"x": slow**2, "y": slow})

    _, folds = folds_of(table, target="y", target_kind="value")

    assert folds[0].test.tolist() == [*range(40)]
    assert folds[0].train[0] == 43
    _, dealt = folds_of(table, target="y", target_kind="value", split="random")
    assert len(dealt[0].train) == 160


def test_more_folds_than_dates_are_refused():
    with pytest.raises(InputError, match="folds is 9, but the table has only 7 usable dates"):
        folds_of(series(np.arange(8), x=np.arange(8)), folds=9)
