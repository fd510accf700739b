"""A run in parts, such as settings, windows or folds. Each may run on another thread or worker."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import TYPE_CHECKING, Any, ClassVar

from mifs.base.runtime import Runtime
from mifs.models.result import Result

if TYPE_CHECKING:
    from numpy.typing import NDArray

Piece = Mapping[str, "NDArray[Any]"]
"""What one part found. Arrays of numbers or text, so that it is stored exactly, without pickle."""

_MOST_CELLS_AT_ONCE = 200_000_000
_SECONDS_BETWEEN_REPORTS = 0.1


class Plan(ABC):
    """What a model's `run` returns in place of a result, to have its work shared out.

    Each worker makes the plan anew from the table and the parameters. So it must come out the same
    each time, and a part must not depend on which others have run.
    """

    stage: ClassVar[str]
    """The name under which the progress of all parts is reported."""

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of parts."""

    @property
    @abstractmethod
    def cells(self) -> int:
        """The size of the table that one part works on, which its memory grows with."""

    @abstractmethod
    def part(self, number: int, runtime: Runtime) -> Piece:
        """Run one part. Several threads may do so at once."""

    @abstractmethod
    def combine(self, pieces: Sequence[Piece], runtime: Runtime) -> Result:
        """The result, from the pieces in the order of their parts."""


def run_here(plan: Plan, runtime: Runtime) -> Result:
    """Run all parts on this process's threads. Progress is reported on the caller's."""
    from mifs.fitting.algebra import without_library_threads  # The API loads no numerics.

    # Both are the process's. Parts that set them and end out of turn would leave them changed.
    with warnings.catch_warnings():
        return without_library_threads(_run_on_threads)(plan, runtime)


def _run_on_threads(plan: Plan, runtime: Runtime) -> Result:
    at_once = max(min(runtime.threads, plan.count, _MOST_CELLS_AT_ONCE // plan.cells), 1)
    is_over = Event()

    def stop_if_over(stage: str, fraction: float) -> None:
        if is_over.is_set():
            raise CancelledError

    each, pool = Runtime(runtime.threads // at_once, stop_if_over), ThreadPoolExecutor(at_once)
    try:
        parts, pieces = [pool.submit(plan.part, n, each) for n in range(plan.count)], list[Piece]()
        for part in parts:  # In order, so that the first error is the same on any threads.
            while True:
                runtime.progress(plan.stage, sum(one.done() for one in parts) / plan.count)
                if wait([part], _SECONDS_BETWEEN_REPORTS).done:
                    break
            pieces.append(part.result())
    finally:
        is_over.set()
        pool.shutdown(cancel_futures=True)
    runtime.progress(plan.stage, 1)
    return plan.combine(pieces, runtime)
