"""The permutation test."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers, as_rows
from mifs.base.ordering import GAIN_TOLERANCE
from mifs.base.runtime import Runtime, batches
from mifs.inference.moves import Move, Mover
from mifs.inference.randomness import run_keys, shuffle
from mifs.information.counting import Cells, PackedFeatures

_RUNS_PER_BATCH = 20
_FEW_ROWS = 12_500  # Below this, a batch takes more runs, so that its overhead stays small.
_MOST_ROWS_PER_BATCH = 1 << 21
_WORK_PER_BATCH = 10**8  # About a tenth of a second.
_LEAST_RESEMBLANCE = 0.01  # In nats: a correlation of about 0.14.
_RUNS_SHOWN = 200
_ROUNDING = 1e-9

Statistic = Callable[[Integers, Runtime], Floats]
"""From the row whose target each row takes in each run, to a figure by run and feature."""


class Evidence(NamedTuple):
    """By candidate. NaN where it was not tested."""

    p_values: Floats
    chance_gains: Floats
    first_runs: Floats
    """Gains by run and candidate, to show. Run 0 comes first."""


@dataclass(frozen=True)
class PermutationTest:
    mover: Mover
    runs: int
    seed: int
    runtime: Runtime

    @property
    def is_panel(self) -> bool:
        return self.mover.timeline.symbol_count > 1

    def evidence(
        self, features: PackedFeatures, tested: Flags, joint: Integers, step: int, stage: str
    ) -> Evidence:
        """Hold each tested feature against the best of them in each run."""
        if not self.runs:
            unknown = np.full(len(tested), np.nan)
            return Evidence(unknown, unknown, np.empty((0, len(tested))))
        moves = self.moves(features, tested, joint)
        by_move = [
            self.part(batch, len(moves)).gains(features, joint, move, step, stage)
            for move, batch in zip(moves, batches(len(moves), 1), strict=True)
        ]
        first, *others = by_move
        chance_gains = mean = first[1:].mean(axis=0)
        # Each move misses some of what makes a gain by chance, so the first gets the higher mean.
        for gains in others:
            chance_gains = np.maximum(mean, gains[1:].mean(axis=0))
            first[1:] *= chance_gains / np.maximum(mean, GAIN_TOLERANCE)
        p_values = np.full(len(tested), np.nan)
        p_values[tested] = reduce(
            np.maximum, (corrected_p_values(g[:, tested], self.is_panel) for g in by_move)
        )
        return Evidence(p_values, chance_gains, first[: _RUNS_SHOWN + 1])

    def p_values_of(self, statistic: Statistic) -> Floats:
        """The test of a first step, for any statistic that is near 0 without dependence."""
        keys, move = run_keys(self.seed, 0, self.runs), self.mover.move_targets()
        rows = len(self.mover.target)
        by_run = [statistic(np.arange(rows)[None], self.runtime.part(slice(0, 0), 1))]
        for runs in batches(self.runs, _MOST_ROWS_PER_BATCH // rows):
            by_run.append(statistic(move(keys[runs]), self.runtime.part(runs, self.runs)))
        return corrected_p_values(np.concatenate(by_run), self.is_panel)

    def moves(self, features: PackedFeatures, tested: Flags, joint: Integers) -> list[Move]:
        """The moves that a feature must beat, each in runs of its own.

        Segments part the candidates from the picks. That makes the runs too tame for those that
        resemble a pick, so then a second move keeps them together.
        """
        moves = [self.mover.move(joint)]
        if self.mover.scheme == "segments" and _any_resembles(features, tested, joint):
            moves.append(self.mover.move_within_groups(joint))
        return moves

    def gains(
        self, features: PackedFeatures, joint: Integers, move: Move, step: int, stage: str
    ) -> Floats:
        """G[r, j]: the gain of feature j in run r. Nothing moves in run 0."""
        keys = run_keys(self.seed, step, self.runs)

        def count(runs: slice | None) -> Floats:
            return features.gains(move(keys[runs]) if runs else Cells.of(joint, self.mover.target))

        parts = [None, *batches(self.runs, self._runs_per_batch(features, joint))]
        return np.concatenate(self.runtime.map(stage, count, parts))

    def _runs_per_batch(self, features: PackedFeatures, joint: Integers) -> int:
        """Enough to use a tile often while it is in the cache, and few enough to see a cancel."""
        rows = len(joint)
        cells = min((int(joint.max()) + 1) * (int(self.mover.target.max()) + 1), rows)
        work_per_run = features.lanes * cells + len(features.tiles) * rows
        return min(
            _RUNS_PER_BATCH * max(_FEW_ROWS // rows, 1),
            _MOST_ROWS_PER_BATCH // rows,
            _WORK_PER_BATCH // work_per_run,
        )

    def part(self, batch: slice, count: int) -> "PermutationTest":
        return replace(self, runtime=self.runtime.part(batch, count))


def _any_resembles(features: PackedFeatures, tested: Flags, joint: Integers) -> bool:
    """Whether a feature shares more with the picks than with as many groups of random rows."""
    if not joint.any():
        return False
    nothing = np.zeros_like(joint)
    shared = features.observed_gains(nothing, joint)[tested]
    if shared.max() > _LEAST_RESEMBLANCE:
        shuffled = as_rows(joint)
        shuffle(shuffled, np.uint64(0))
        shared -= features.observed_gains(nothing, shuffled.astype(np.int64))[tested]
    return bool(shared.max() > _LEAST_RESEMBLANCE)


def standardise(gains: Floats, is_panel: bool) -> Floats:
    """T[r, j]: each gain against the candidate's own runs, or -inf if there is no scale.

    Slow features have large gains by chance, and would otherwise drown a real fast one. In a panel,
    part of a gain comes from fixed differences between symbols, and no run changes it. A ratio to
    the mean would be diluted by that part; a z-score is not. The cube root makes χ² near normal.
    """
    if is_panel:
        roots = np.cbrt(gains)
        excess, scale = roots - roots.mean(axis=0), roots.std(axis=0)
    else:
        excess, scale = gains, gains.mean(axis=0)
    scores: Floats = excess / np.maximum(scale, _ROUNDING)
    scores[:, scale <= _ROUNDING] = -np.inf
    return scores


def share_at_least(by_run: Floats, observed: Floats) -> Floats:
    return (len(by_run) - np.searchsorted(np.sort(by_run), observed - _ROUNDING)) / len(by_run)


def corrected_p_values(gains: Floats, is_panel: bool) -> Floats:
    """The maximum over the candidates pays for having searched them all."""
    scores = standardise(gains, is_panel)
    return share_at_least(scores.max(axis=1), scores[0])
