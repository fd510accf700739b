"""Permutation runs: a statistic of every candidate, computed again after each move of the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Rows, as_rows
from mifs.base.runtime import Runtime, batches
from mifs.inference.moves.mover import Move, Mover
from mifs.inference.moves.randomness import Keys, run_keys, shuffle
from mifs.inference.rounds import Rounds
from mifs.inference.significance import Question
from mifs.information.counting import Cells
from mifs.information.packing import PackedFeatures

_RUNS_FOR_ASPECTS = 59
_RUNS_PER_BATCH = 20
_FEW_ROWS = 12_500  # Below this, a batch takes more runs, so that its overhead stays small.
_MOST_ROWS_PER_BATCH = 1 << 21
_WORK_PER_BATCH = 10**8  # About a tenth of a second.
_LEAST_RESEMBLANCE = 0.01  # In nats: a correlation of about 0.14.

Statistic = Callable[[Rows, Runtime], Floats]
"""From the row whose target each row takes in each run, to a figure by run and feature."""


@dataclass(frozen=True)
class Permutations:
    """Results are by run and feature. Nothing moves in run 0."""

    mover: Mover
    rounds: Rounds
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
    ) -> Iterator[Floats]:
        """After each round: what each feature adds to the joint groups of the picks."""

        def count(keys: Keys | None) -> Floats:
            return features.gains(
                Cells.of(joint, self.mover.target) if keys is None else move(keys)
            )

        def count_all(parts: list[Keys | None]) -> list[Floats]:
            return self.runtime.map(question.stage, count, parts)

        return self._by_round(count_all, question.step, self._runs_per_batch(features, joint))

    def values_of(self, statistic: Statistic) -> Iterator[Floats]:
        """After each round of a first step: any other statistic, for which the target moves."""
        move, rows = self.mover.move_targets, len(self.mover.target)

        def compute_all(parts: list[Keys | None]) -> list[Floats]:
            return [
                statistic(
                    np.arange(rows, dtype=np.uint32)[None] if keys is None else move(keys),
                    self.runtime.part(batch, len(parts)),
                )
                for keys, batch in zip(parts, batches(len(parts), 1), strict=True)
            ]

        return self._by_round(compute_all, 0, _MOST_ROWS_PER_BATCH // rows)

    def _by_round(
        self, compute: Callable[[list[Keys | None]], list[Floats]], step: int, batch_size: int
    ) -> Iterator[Floats]:
        """`compute` takes the keys of some batches of runs, and None for run 0."""
        by_batch: list[Floats] = []
        for done, runs in pairwise((0, *self.rounds)):
            keys = run_keys(self.seed, step, runs)[done:]
            parts: list[Keys | None] = [keys[batch] for batch in batches(len(keys), batch_size)]
            by_batch += compute(parts if done else [None, *parts])
            yield np.concatenate(by_batch)

    def for_aspects(self) -> Self:
        """Just enough runs to decide on one feature at 5%, on the caller's thread."""
        return replace(self, rounds=(_RUNS_FOR_ASPECTS,), runtime=Runtime())

    def of_target(self, target: Codes) -> Self:
        """The same moves, for other groups of the target."""
        return replace(self, mover=replace(self.mover, target=target))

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
