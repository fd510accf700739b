"""The search over pairs, for features that tell nothing alone and much together."""

import numpy as np

from mifs.base.arrays import Flags
from mifs.base.ordering import highest
from mifs.inference.significance import Question, SignificanceTest
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.steps import Pick, Step


def best_pair(
    step: Step,
    of_singles: Question,
    eligible: Flags,
    test: SignificanceTest,
    parameters: SelectionParameters,
) -> tuple[Pick, Pick] | None:
    """The pair with the highest gain among those that pass, its stronger half first."""
    features = np.flatnonzero(eligible)
    pairs = features[np.column_stack(np.triu_indices(len(features), 1))]
    stage, alpha = f"Testing pairs at step {of_singles.step + 1}", of_singles.alpha
    question = of_singles._replace(candidates=pairs, stage=stage, gains=None)
    evidence = test.pair_evidence(question) if len(pairs) else None
    if evidence is None or evidence.p_values.min() > alpha:
        return None
    best, gains = highest(evidence.merits(), evidence.p_values <= alpha), step.gains_as_tested
    finding = evidence.about(best)
    finding = finding._replace(p_value=finding.p_value * parameters.searches)
    stronger, weaker = sorted(pairs[best].tolist(), key=lambda half: -gains[half].round(12))
    return Pick(stronger, finding, partner=weaker), Pick(weaker, finding, partner=stronger)
