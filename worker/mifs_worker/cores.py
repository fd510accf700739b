"""A worker's cores, divided among the jobs that run at this moment."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.sharedctypes import RawArray
from threading import Condition

from billiard import current_process


class Cores:
    """Made before the fork. A job alone gets all cores, and gives some up when another starts."""

    def __init__(self, count: int, slots: int) -> None:
        self.count = count
        # Flags and not a semaphore, which a killed child would never release.
        self._is_busy = RawArray(ctypes.c_bool, slots)
        self._threads_at_work = 0
        self._changed = Condition()

    def mark_slot(self, is_busy: bool) -> None:
        """In a pool of threads there are no children: its jobs meet in `turn` alone."""
        if (slot := getattr(current_process(), "index", None)) is not None:
            self._is_busy[slot] = is_busy

    @contextmanager
    def slot(self) -> Iterator[None]:
        self.mark_slot(True)
        try:
            yield
        finally:
            self.mark_slot(False)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._threads_at_work < self.share())
            self._threads_at_work += 1
        try:
            yield
        finally:
            with self._changed:
                self._threads_at_work -= 1
                self._changed.notify_all()

    def share(self) -> int:
        """The cores of each busy slot."""
        return max(self.count // max(sum(self._is_busy), 1), 1)
