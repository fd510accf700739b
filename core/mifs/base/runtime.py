"""What a running model gets from its host: threads, and a place to report progress."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, float], None]
"""Takes a stage's name and the share of it that is done. It stops the run by raising."""

_VALUES_PER_BATCH = 1_000_000


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def batches(count: int, size: int) -> list[slice]:
    """Cover range(count) with slices of `size` items, or of one if `size` is zero."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    progress: Progress = lambda stage, fraction: None
    turn: Callable[[], AbstractContextManager[None]] = nullcontext
    """Held by a thread while it works. A host that shares its cores makes threads wait here."""

    def part(self, batch: slice, count: int) -> "Runtime":
        """For a stage that is run once for each batch of `count` items."""

        def progress(stage: str, fraction: float) -> None:
            self.progress(stage, (batch.start + fraction * (batch.stop - batch.start)) / count)

        return replace(self, progress=progress)

    def map_columns(
        self, stage: str, work: Callable[[int], Outcome], columns: int, rows: int
    ) -> list[Outcome]:
        """Apply `work` to each column's number, in batches that are worth a thread's turn."""
        parts = [range(columns)[part] for part in batches(columns, _VALUES_PER_BATCH // rows)]
        return list(chain(*self.map(stage, lambda part: list(map(work, part)), parts)))

    def map(
        self, stage: str, work: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> list[Outcome]:
        """Apply `work` to each item, in order. It should spend its time without the GIL."""

        def reported(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
            self.progress(stage, 0.0)
            for done, outcome in enumerate(outcomes, start=1):
                self.progress(stage, done / len(items))
                yield outcome

        def work_in_turn(item: Item) -> Outcome:
            with self.turn():
                return work(item)

        if self.threads == 1 or len(items) == 1:
            return list(reported(map(work, items)))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(reported(pool.map(work_in_turn, items)))
        finally:
            pool.shutdown(cancel_futures=True)
