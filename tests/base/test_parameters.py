import numpy as np
import pandas as pd
import pytest

import mifs
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE, NUMPY, PLAIN


def test_values_of_numpy_and_pandas_are_taken():
    result = mifs.select(EXAMPLE, threads=np.int64(1), **NUMPY)

    assert result.model_dump_json() == mifs.select(EXAMPLE, **PLAIN).model_dump_json()


def test_clusters_may_be_arrays():
    given = {"clusters": (np.array(["a", "b"]), pd.Index(["c"]))}

    assert MODELS["clustered-importance"].parameters.parse(given).clusters == ["a,b", "c"]


@pytest.mark.parametrize("bins", [np.uint8(2), np.float64(2)])
def test_bins_may_be_of_numpy(bins):
    assert mifs.entropy([1.5, 2.5, 3.5, 4.5], bins=bins) == pytest.approx(np.log(2))


@pytest.mark.parametrize("threads", [np.int64(0), 1.5, "2", float("inf"), float("nan")])
def test_threads_are_a_whole_number(threads):
    with pytest.raises(mifs.InputError, match=r"^threads is .* a whole number from 1\.$"):
        mifs.select(EXAMPLE, threads=threads)


@pytest.mark.parametrize(
    ("interface", "meant", "listed"),
    [
        ("python", "max_features", "time_column, symbol_column"),
        ("command", "--max-features", "--time-column, --symbol-column"),
        ("http", "maxFeatures", "timeColumn, symbolColumn"),
    ],
)
def test_an_unknown_parameter(interface, meant, listed):
    def refusal(name):
        with pytest.raises(mifs.InputError) as raised:
            MODELS["mifs"].parameters.parse({name: 1})
        return raised.value.spelled(interface)

    assert refusal("maxFeature") == f"Unknown parameter 'maxFeature'. Did you mean {meant}?"
    assert listed in refusal("zzz")
