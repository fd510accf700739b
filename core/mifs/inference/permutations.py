"""Permutation runs: a statistic of every candidate, computed again after each move of the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mifs.base.arrays import Floats, Integers, as_rows
from mifs.base.runtime import Runtime, batches
from mifs.inference.moves import Move, Mover
from mifs.inference.randomness import run_keys, shuffle
from mifs.inference.significance import Question
from mifs.information.counting import Cells
from mifs.information.packing import PackedFeatures

_RUNS_PER_BATCH = 20
_FEW_ROWS = 12_500  # Below this, a batch takes more runs, so that its overhead stays small.
_MOST_ROWS_PER_BATCH = 1 << 21
_WORK_PER_BATCH = 10**8  # About a tenth of a second.
_LEAST_RESEMBLANCE = 0.01  # In nats: a correlation of about 0.14.

Statistic = Callable[[Integers, Runtime], Floats]
"""From the row whose target each row takes in each run, to a figure by run and feature."""


@dataclass(frozen=True)
class Permutations:
    """Results are by run and feature. Nothing moves in run 0."""

    mover: Mover
    runs: int
    seed: int
    runtime: Runtime

    @property
    def is_panel(self) -> bool:
        """Whether the rows are of several symbols."""
        return self.mover.timeline.symbol_count > 1

    def moves(
        self, features: PackedFeatures, tested: Integers, joint: Integers
    ) -> Iterator[tuple[Move, Self]]:
        """The moves that a feature must beat, each with runs of its own.

        Permuting breaks a candidate's correlation with the picks, so the p-values of those that
        resemble a pick come out too small. A second move then keeps them together.
        """
        moves = [self.mover.move(joint)]
        if self.mover.scheme == "segments" and _any_resembles(features, tested, joint):
            moves.append(self.mover.move_within_groups(joint))
        for move, batch in zip(moves, batches(len(moves), 1), strict=True):
            yield move, self.part(batch, len(moves))

    def gains(
        self, features: PackedFeatures, joint: Integers, move: Move, question: Question
    ) -> Floats:
        """What each feature adds to the joint groups of the picks."""
        keys = run_keys(self.seed, question.step, self.runs)

        def count(runs: slice | None) -> Floats:
            return features.gains(move(keys[runs]) if runs else Cells.of(joint, self.mover.target))

        parts = [None, *batches(self.runs, self._runs_per_batch(features, joint))]
        return np.concatenate(self.runtime.map(question.stage, count, parts))

    def values_of(self, statistic: Statistic) -> Floats:
        """Any other statistic, in the runs of a first step."""
        keys, move = run_keys(self.seed, 0, self.runs), self.mover.move_targets()
        rows = len(self.mover.target)
        by_run = [statistic(np.arange(rows)[None], self.runtime.part(slice(0, 0), 1))]
        for runs in batches(self.runs, _MOST_ROWS_PER_BATCH // rows):
            by_run.append(statistic(move(keys[runs]), self.runtime.part(runs, self.runs)))
        return np.concatenate(by_run)

    def part(self, batch: slice, count: int) -> Self:
        """For work that is done once for each batch of `count` items."""
        return replace(self, runtime=self.runtime.part(batch, count))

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


def _any_resembles(features: PackedFeatures, tested: Integers, joint: Integers) -> bool:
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
