import numpy as np
import pytest

import mifs
from mifs.base.runtime import Runtime
from mifs.fitting.folds import make_folds
from mifs.fitting.parameters import FoldParameters
from mifs.table.prepare.samples import prepare_samples
from tests.support.data import series


@pytest.fixture
def planted():
    """Twelve features, of which x02, x05 and x09 predict the next return."""

    def make(seed=0, rows=1201, shared=0.0):
        random = np.random.default_rng(seed)
        values = random.standard_normal((12, rows)) + shared * random.standard_normal(rows)
        returns = values[2] - 0.8 * values[5] + 0.7 * values[9] + random.standard_normal(rows)
        return series(returns, **{f"x{j:02}": 10.0**j * x + j for j, x in enumerate(values)})

    return make


@pytest.fixture
def for_scikit_learn():
    """A table's features, its target and its folds."""

    def split(table, **given):
        parameters = FoldParameters.parse(given)
        samples = prepare_samples(mifs.read(table), parameters, Runtime())
        features = table.iloc[samples.timeline.rows][list(samples.columns)]
        return features, samples.target, make_folds(samples, parameters)

    return split
