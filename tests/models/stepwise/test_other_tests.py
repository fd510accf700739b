"""The search takes any test."""

import numpy as np
from scipy import stats

import mifs
from mifs.base.runtime import Runtime
from mifs.inference.significance import Evidence, SignificanceTest
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.run import run
from mifs.table.prepare.samples import prepare_samples
from tests.support.data import EXAMPLE, names


class PartialCorrelationTest(SignificanceTest):
    """Pearson's test on what a regression on the picks leaves, with Bonferroni's correction."""

    def __init__(self, samples):
        self.features = np.column_stack([samples.feature(name) for name in samples.columns])
        self.target = samples.target

    def evidence(self, question):
        known = np.column_stack([np.ones(len(self.target)), self.features[:, question.picks]])
        others = np.column_stack([self.target, self.features[:, question.candidates]])
        left = others - known @ np.linalg.lstsq(known, others)[0]
        p_values = stats.pearsonr(left[:, :1], left[:, 1:]).pvalue
        return Evidence(np.minimum(p_values * len(p_values), 1))


def test_a_selection_runs_with_a_test_that_gives_only_p_values():
    parameters = SelectionParameters(prune=True, pairs=True)
    samples = prepare_samples(mifs.read(EXAMPLE), parameters, Runtime())

    result = run(samples, parameters, Runtime(), make_test=PartialCorrelationTest)

    assert names(result) == ["momentum", "spread"]
    pearson = stats.pearsonr(samples.feature("momentum"), samples.target).pvalue
    assert np.isclose(result.features[0].p_value, pearson * len(samples.columns) * 2, atol=0)
    assert result.features[0].chance_gain is None
    assert "momentum" in result.to_html()
