"""The permutation test of one step."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.compiled import Flags, Floats, Integers
from mifs.runtime import Runtime, batches
from mifs.selection.counting import GAIN_TOLERANCE, Cells, PackedFeatures
from mifs.selection.permutations import mover, run_keys
from mifs.selection.schema import Scheme
from mifs.table.timeline import Timeline

_SOURCES_PER_BATCH = 1 << 18
_FEWEST_RUNS_PER_BATCH = 4


class Evidence(NamedTuple):
    """By candidate. NaN where it was not tested."""

    p_values: Floats
    chance_gains: Floats


@dataclass(frozen=True)
class PermutationRuns:
    features: PackedFeatures
    timeline: Timeline
    scheme: Scheme
    count: int
    seed: int
    runtime: Runtime

    def gains(self, step: int, joint: Integers, cells: Cells) -> Floats:
        """G[r, j]: the gain of candidate j in run r. Nothing moves in run 0."""
        keys = run_keys(self.seed, step, self.count)
        move = mover(self.scheme, self.timeline, joint)
        moved = self.runtime.map(
            f"Testing step {step + 1}",
            lambda runs: self.features.gains(cells, move(keys[runs])),
            batches(self.count, max(_SOURCES_PER_BATCH // len(joint), _FEWEST_RUNS_PER_BATCH)),
        )
        return np.vstack([self.features.observed_gains(cells), *moved])


def corrected_evidence(gains: Floats, tested: Flags) -> Evidence:
    """Hold each candidate against the best of all in each run, which pays for the search.

    Gains are divided by their means first. Slow features have large gains by chance, and would
    otherwise drown a real fast one.
    """
    means = gains.mean(axis=0)
    usable = tested & (means > 0)
    ratios = gains[:, usable] / means[usable]
    best_of_run = np.sort(ratios.max(axis=1, initial=0))
    beaten = np.searchsorted(best_of_run, ratios[0] - GAIN_TOLERANCE / means[usable])
    p_values = np.where(tested, 1.0, np.nan)
    p_values[usable] = (len(gains) - beaten) / len(gains)
    return Evidence(p_values, gains[1:].mean(axis=0))


def uncorrected_evidence(gains: Floats, candidate: int) -> Evidence:
    """Hold one candidate against its own runs."""
    own = gains[:, candidate]
    p_values = np.full(gains.shape[1], np.nan)
    p_values[candidate] = np.mean(own >= own[0] - GAIN_TOLERANCE)
    return Evidence(p_values, gains[1:].mean(axis=0))


def no_evidence(candidates: int) -> Evidence:
    return Evidence(np.full(candidates, np.nan), np.full(candidates, np.nan))
