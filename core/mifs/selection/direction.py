"""Whether a pick tells of the direction of the target, or only of its size."""

import numpy as np

from mifs.compiled import Codes, Floats
from mifs.runtime import Runtime
from mifs.selection.candidates import Candidates
from mifs.selection.counting import GAIN_TOLERANCE, pack_features
from mifs.selection.grouping import Grouping, assign_groups
from mifs.selection.permutations import Mover
from mifs.selection.result import Direction, Predicts
from mifs.selection.schema import Scheme, SelectionParameters
from mifs.selection.significance import PermutationTest
from mifs.table.samples import Samples

_RUNS = 59  # Enough to decide at 5%.
_ALPHA = 0.05
_HALVES = Grouping("frequency", 2)


def judge_directions(
    features: list[int],
    candidates: Candidates,
    samples: Samples,
    scheme: Scheme,
    parameters: SelectionParameters,
    runtime: Runtime,
) -> list[tuple[Predicts, Direction]]:
    """For each pick, given the earlier ones."""
    is_up, is_large = _up_and_large(samples.target, parameters.target_grouping == "sign")
    mover = Mover(scheme, samples.timeline, is_up, samples.target)
    test = PermutationTest(mover, _RUNS if parameters.permutations else 0, parameters.seed, runtime)
    picks = pack_features(candidates.tested_codes[features])
    verdicts = []
    for step in range(len(features)):
        joint = candidates.tested_joint(features[:step])
        this = np.arange(len(features)) == step
        evidence = test.evidence(picks, this, joint, step, f"Describing pick {step + 1}")
        direction = Direction(
            gain=picks.observed_gains(joint, is_up)[step],
            p_value=evidence.p_values[step],
            size_gain=picks.observed_gains(joint, is_large)[step],
        )
        verdicts.append((_verdict(direction), direction))
    return verdicts


def _up_and_large(target: Floats, about_zero: bool) -> tuple[Codes, Codes]:
    """Two halvings of the rows: by the side of the centre, and by the distance from it.

    The centre is the median, since about zero a drift would make calm days look like up days. Flat
    days go to each side in turn, so that knowing of them tells nothing of direction.
    """
    is_flat = (target == 0) & (target.min() < 0 < target.max())
    centre = np.zeros(1) if about_zero else _HALVES.edges(target[~is_flat])
    is_up = assign_groups(target, centre)
    is_up[is_flat] = np.arange(is_flat.sum()) % 2
    with np.errstate(over="ignore"):
        distance = np.abs(np.nan_to_num(target) - np.nan_to_num(centre[0]))
    return is_up, assign_groups(distance, _HALVES.edges(distance))


def _verdict(direction: Direction) -> Predicts:
    is_size_ahead = direction.size_gain > direction.gain + GAIN_TOLERANCE
    if direction.p_value is None or direction.p_value <= _ALPHA:
        return "mostly_size" if is_size_ahead else "direction"
    return "size" if is_size_ahead else "unclear"
