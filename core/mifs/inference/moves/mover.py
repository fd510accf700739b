"""How rows move in a permutation run. A move arranges them into the cells of (picks, target)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Rows, as_rows
from mifs.base.compiling import kernel
from mifs.base.indexing import number_pairs, stable_order, starts_of
from mifs.fitting.ranks import ranks_of
from mifs.fitting.sorting import sort_parts
from mifs.inference.moves.ragged_panel import row_mover, target_mover
from mifs.inference.moves.randomness import Keys, mix, reorder_ring, shuffle
from mifs.inference.parameters import Scheme
from mifs.information.counting import Cells
from mifs.table.prepare.samples import Samples
from mifs.table.prepare.timeline import Timeline

Move = Callable[[Keys], Cells]


@dataclass(frozen=True)
class Ungrouped:
    """The target before it was grouped. All its groupings share one sort."""

    numbers: Floats

    @cached_property
    def lowest_first(self) -> Integers:
        """Ties are broken at random, since row order would be a clock."""
        by_chance = sort_parts(np.random.default_rng(0).random(len(self.numbers))).order
        ranks = ranks_of(self.numbers).astype(np.int64)
        return by_chance[stable_order(ranks[by_chance])].astype(np.int64)


@dataclass(frozen=True)
class Mover:
    """The moves for one target. `joint` numbers each row's joint group of the picks so far."""

    scheme: Scheme
    timeline: Timeline
    target: Codes
    values: Ungrouped
    is_ranked_by_date: bool = False

    @classmethod
    def of(cls, samples: Samples, target: Codes, scheme: Scheme, is_cross_section: bool) -> Self:
        """`target` is the samples' own, in groups."""
        is_ranked = is_cross_section and not samples.has_classes
        return cls(scheme, samples.timeline, target, Ungrouped(samples.target), is_ranked)

    def move(self, joint: Integers) -> Move:
        if self.scheme == "segments" and self.timeline.is_ragged:
            move_target = self._move_target
            return lambda keys: Cells.of(joint, move_target(keys))
        cells = self._unmoved(joint)
        rows, symbols = cells.rows[0], self.timeline.symbol_count
        if self.scheme == "segments":
            return lambda keys: cells._replace(rows=_move_dates(rows, symbols, keys))
        stride = cells.width if self.scheme == "within" else cells.starts.size - 1
        starts = cells.starts[0, 0, ::stride].copy()
        return lambda keys: cells._replace(rows=_shuffle_within(rows, starts, keys))

    @cached_property
    def move_targets(self) -> Callable[[Keys], Rows]:
        """The first step's move, as the row whose target each row takes, by run and row."""
        if self.scheme == "segments" and self.timeline.is_ragged:
            return row_mover(self.timeline, self.target, self.values.lowest_first)
        no_picks = np.zeros(len(self.target), np.int64)
        move, places = self.move(no_picks), self._unmoved(no_picks).rows[0]

        return lambda keys: _inverted(move(keys).rows, places)

    def move_within_groups(self, joint: Integers) -> Move:
        """The segments move, but each row stays with its symbol and its joint group."""
        timeline = self.timeline
        strata = number_pairs(joint, timeline.symbols)
        layout = _Strata(*map(as_rows, [strata, starts_of(strata), timeline.date_starts]))
        targets = self.target[stable_order(strata)]
        return lambda keys: Cells.of(joint, _move_dates_within(layout, targets, keys))

    def _unmoved(self, joint: Integers) -> Cells:
        return Cells.of(joint, self.target, is_whole=self.scheme != "segments")

    @cached_property
    def _move_target(self) -> Callable[[Keys], Codes]:
        return target_mover(
            self.timeline, self.target, self.values.lowest_first, self.is_ranked_by_date
        )


class _Strata(NamedTuple):
    of_row: Rows
    starts: Rows
    date_starts: Rows


@kernel
def _inverted(moved: Rows, places: Rows) -> Rows:
    """From the row whose features each place takes, to the place whose target each row takes."""
    rows = np.empty_like(moved)
    for run in range(len(moved)):
        for item in range(len(places)):
            rows[run, moved[run, item]] = places[item]
    return rows


@kernel
def _shuffle_within(rows: Rows, group_starts: Rows, keys: Keys) -> Rows:
    moved = np.empty((len(keys), len(rows)), np.uint32)
    for run, key in enumerate(keys):
        for place in range(len(rows)):
            moved[run, place] = rows[place]
        for group in range(len(group_starts) - 1):
            shuffle(moved[run, group_starts[group] : group_starts[group + 1]], mix(key, group))
    return moved


@kernel
def _move_dates(rows: Rows, symbols: int, keys: Keys) -> Rows:
    """Every symbol has every date, so a date is a block of rows, and the blocks move."""
    moved = np.empty((len(keys), len(rows)), np.uint32)
    for run, key in enumerate(keys):
        reorder_ring(rows, moved[run], symbols, key)
    return moved


@kernel
def _move_dates_within(strata: _Strata, targets: Codes, keys: Keys) -> Codes:
    """In the new order of the dates, each stratum's k-th row takes the k-th of its targets."""
    moved = np.empty((len(keys), len(targets)), np.uint8)
    in_order = np.arange(len(strata.date_starts) - 1).astype(np.uint32)
    dates = np.empty_like(in_order)
    for run, key in enumerate(keys):
        reorder_ring(in_order, dates, 1, key)
        free = strata.starts.copy()
        for date in dates:
            for row in range(strata.date_starts[date], strata.date_starts[date + 1]):
                stratum = strata.of_row[row]
                moved[run, row] = targets[free[stratum]]
                free[stratum] += 1
    return moved
