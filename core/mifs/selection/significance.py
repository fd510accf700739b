"""The permutation test."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mifs.compiled import Flags, Floats, Integers
from mifs.runtime import Runtime, batches
from mifs.selection.counting import GAIN_TOLERANCE, PackedFeatures
from mifs.selection.permutations import Move, Mover, run_keys

_ROWS_PER_BATCH = 1 << 17
_LEAST_RESEMBLANCE = 0.01  # In nats: a correlation of about 0.14.
_ROUNDING = 1e-9


class Evidence(NamedTuple):
    """By candidate. NaN where it was not tested."""

    p_values: Floats
    chance_gains: Floats


@dataclass(frozen=True)
class PermutationTest:
    mover: Mover
    runs: int
    seed: int
    runtime: Runtime

    def evidence(
        self, features: PackedFeatures, tested: Flags, joint: Integers, step: int, stage: str
    ) -> Evidence:
        """Hold each tested feature against the best of them in each run."""
        if not self.runs:
            return Evidence(*np.full((2, len(tested)), np.nan))
        moves = self.moves(features, tested, joint)
        by_move = [
            self.part(batch, len(moves)).gains(features, joint, move, step, stage)
            for move, batch in zip(moves, batches(len(moves), 1), strict=True)
        ]
        chance_gains = np.max([gains[1:].mean(axis=0) for gains in by_move], axis=0)
        # Each move misses some of what makes a gain by chance, so the first gets the higher mean.
        first = by_move[0][1:]
        first *= chance_gains / np.maximum(first.mean(axis=0), GAIN_TOLERANCE)
        p_values = np.full(len(tested), np.nan)
        p_values[tested] = np.max([corrected_p_values(g[:, tested]) for g in by_move], axis=0)
        return Evidence(p_values, chance_gains)

    def moves(self, features: PackedFeatures, tested: Flags, joint: Integers) -> list[Move]:
        """The moves that a feature must beat, each in runs of its own.

        Segments part the candidates from the picks. That makes the runs too tame for those that
        resemble a pick, so then a second move keeps them together.
        """
        moves = [self.mover.move(joint)]
        if self.mover.scheme == "segments" and joint.any():
            shared = features.observed_gains(np.zeros_like(joint), joint)
            if shared[tested].max() > _LEAST_RESEMBLANCE:
                moves.append(self.mover.move_within_groups(joint))
        return moves

    def gains(
        self, features: PackedFeatures, joint: Integers, move: Move, step: int, stage: str
    ) -> Floats:
        """G[r, j]: the gain of feature j in run r. Nothing moves in run 0."""
        keys = run_keys(self.seed, step, self.runs)
        moved = self.runtime.map(
            stage,
            lambda runs: features.gains(move(keys[runs])),
            batches(self.runs, _ROWS_PER_BATCH // len(joint)),
        )
        return np.vstack([features.observed_gains(joint, self.mover.target), *moved])

    def part(self, batch: slice, count: int) -> "PermutationTest":
        return replace(self, runtime=self.runtime.part(batch, count))


def standardise(gains: Floats) -> Floats:
    """T[r, j]: the cube root of each gain, as a z-score among the candidate's own runs.

    Slow features have large gains by chance, and in a panel some have a large gain that no run
    changes. Unscaled, either would drown a real feature. The root makes chance gains, which are
    like χ², nearly normal. A gain that never varies gets -inf.
    """
    roots = np.cbrt(gains)
    spread = roots.std(axis=0)
    varies = spread > _ROUNDING
    return np.where(varies, (roots - roots.mean(axis=0)) / np.where(varies, spread, 1), -np.inf)


def share_at_least(by_run: Floats, observed: Floats) -> Floats:
    return (len(by_run) - np.searchsorted(np.sort(by_run), observed - _ROUNDING)) / len(by_run)


def corrected_p_values(gains: Floats) -> Floats:
    """The maximum over the candidates pays for having searched them all."""
    scores = standardise(gains)
    return share_at_least(scores.max(axis=1), scores[0])
