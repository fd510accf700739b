"""The forward search: at each step, take the highest gain among the candidates that pass."""

from dataclasses import dataclass

import numpy as np

from mifs.compiled import Codes, Flags, Floats
from mifs.selection.candidates import Candidates
from mifs.selection.counting import GAIN_TOLERANCE, join, sort_into_cells
from mifs.selection.schema import SelectionParameters, StopReason
from mifs.selection.significance import (
    Evidence,
    PermutationRuns,
    corrected_evidence,
    no_evidence,
    uncorrected_evidence,
)


@dataclass(frozen=True)
class Step:
    gains: Floats
    """I(X; Y | S) for each candidate X, where S holds the picks of the earlier steps."""
    evidence: Evidence
    best: int
    """The pick or, in a step that took none, the top gain."""
    is_taken: bool


@dataclass(frozen=True)
class Search:
    steps: list[Step]
    stop: StopReason


def forward_search(
    candidates: Candidates,
    target: Codes,
    forced: list[int],
    runs: PermutationRuns,
    parameters: SelectionParameters,
) -> Search:
    steps: list[Step] = []
    joint = np.zeros(len(target), np.int64)
    remaining = np.ones(len(candidates.names), np.bool_)
    is_strong = candidates.cramers_v >= parameters.min_cramers_v

    while remaining.any():
        if len(steps) == parameters.max_features:
            return Search(steps, "max_features")
        cells = sort_into_cells(joint, target)
        gains = candidates.scored.observed_gains(cells)
        evidence = no_evidence(len(gains))

        if len(steps) < len(forced):
            pick = forced[len(steps)]
        else:
            eligible = remaining & is_strong
            top = _highest(gains, eligible if eligible.any() else remaining)
            if parameters.permutations:
                permuted = runs.gains(len(steps), joint, cells)
                if parameters.correction == "max":
                    evidence = corrected_evidence(permuted, remaining)
                else:
                    evidence = uncorrected_evidence(permuted, top)
            passes = evidence.p_values <= parameters.alpha if parameters.test_decides else remaining
            if not (passes & is_strong).any():
                stop: StopReason = "below_min_cramers_v" if passes.any() else "not_significant"
                return Search([*steps, Step(gains, evidence, top, is_taken=False)], stop)
            pick = _highest(gains, passes & is_strong)

        steps.append(Step(gains, evidence, pick, is_taken=True))
        remaining[pick] = False
        joint = join(joint, candidates.codes[pick])
    return Search(steps, "no_candidates")


def _highest(gains: Floats, among: Flags) -> int:
    """Of equal gains the first, which is the first by name."""
    return int(np.argmax(among & (gains >= gains[among].max() - GAIN_TOLERANCE)))
