"""Whether a pick tells of the direction of the target, or only of its size."""

from dataclasses import replace

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.base.ordering import GAIN_TOLERANCE
from mifs.base.runtime import Runtime
from mifs.inference.permutation_test import PermutationTest
from mifs.information.counting import pack_features
from mifs.information.features import Candidates
from mifs.information.grouping import Grouping, assign_groups
from mifs.models.stepwise.result import Direction, Predicts
from mifs.models.stepwise.steps import Pick

_RUNS = 59  # Enough to decide at 5%.
_ALPHA = 0.05
_STAGE = "Describing the picks"
_HALVES = Grouping("frequency", 2)


def judge_directions(
    picks: list[Pick], candidates: Candidates, test: PermutationTest, about_zero: bool
) -> list[tuple[Predicts, Direction]]:
    """For each pick, given the earlier ones and its partner."""
    is_up, is_large = _up_and_large(test.mover.values, about_zero)
    direction_test, size_test = (
        replace(test, mover=replace(test.mover, target=halves), runs=_RUNS, runtime=Runtime())
        for halves in (is_up, is_large)
    )
    features = [pick.feature for pick in picks]
    packed = pack_features(candidates.tested_codes[features])

    def judge(step: int) -> tuple[Predicts, Direction]:
        partner, this = picks[step].partner, np.arange(len(features)) == step
        joint = candidates.tested_joint(features[:step] + ([] if partner is None else [partner]))
        evidence = direction_test.evidence(packed, this, joint, step, _STAGE)
        direction = Direction(
            gain=evidence.first_runs[0, step],
            p_value=evidence.p_values[step],
            size_gain=packed.observed_gains(joint, is_large)[step],
        )
        is_size_ahead = direction.size_gain > direction.gain + GAIN_TOLERANCE
        if direction.p_value <= _ALPHA:
            return "mostly_size" if is_size_ahead else "direction", direction
        if (
            is_size_ahead
            and size_test.evidence(packed, this, joint, step, _STAGE).p_values[step] <= _ALPHA
        ):
            return "size", direction
        return "unclear", direction

    return test.runtime.map(_STAGE, judge, range(len(picks)))


def _up_and_large(target: Floats, about_zero: bool) -> tuple[Codes, Codes]:
    """Two halvings of the rows: by the side of the centre, and by the distance from it.

    The centre is the median, since about zero a drift would make calm days look like up days. Flat
    days go to each side in turn, so that knowing of them tells nothing of direction.
    """
    is_flat = (target == 0) & (target.min() < 0 < target.max())
    values = np.nan_to_num(target) / 2  # Halved, so that no difference overflows.
    moves = values[~is_flat]
    lowest_up = np.zeros(1) if about_zero else _HALVES.edges(moves)
    is_up = assign_groups(values, lowest_up)
    is_up[is_flat] = np.arange(is_flat.sum()) % 2
    around_cut = [*lowest_up, *np.sort(moves[moves < lowest_up.max(initial=-np.inf)])[-1:]]
    centre = 0 if about_zero or not around_cut else sum(around_cut) / 2
    distance = np.abs(values - centre)
    return is_up, assign_groups(distance, _HALVES.edges(distance))
