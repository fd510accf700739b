"""Long polls. One thread watches the database for all of them."""

import time
from contextlib import suppress
from threading import Event, Lock, Thread

from mifs.jobs.records import JobRecords

MOST_WAITERS = 256
_POLL_SECONDS = 0.02


class Watcher:
    def __init__(self, jobs: JobRecords) -> None:
        self._jobs = jobs
        self._waiters: dict[Event, str] = {}
        self._is_watching = self._is_closed = False
        self._lock = Lock()

    def wait(self, job_id: str, seconds: float) -> None:
        """Return when the job has ended or the time is up; at once, if too many wait already."""
        ended = Event()
        with self._lock:
            if self._is_closed or len(self._waiters) >= MOST_WAITERS:
                return
            self._waiters[ended] = job_id
            if not self._is_watching:
                self._is_watching = True
                Thread(target=self._watch, name="watcher", daemon=True).start()
        ended.wait(seconds)
        with self._lock:
            del self._waiters[ended]

    def close(self) -> None:
        """End all waits, since the server is stopping."""
        with self._lock:
            self._is_closed = True
            for ended in self._waiters:
                ended.set()

    def _watch(self) -> None:
        while waiters := self._waiters_or_stop():
            with suppress(Exception):  # Each waiter meets the error itself when its time is up.
                unfinished = self._jobs.unfinished_among(list(set(waiters.values())))
                for ended, job_id in waiters.items():
                    if job_id not in unfinished:
                        ended.set()
            time.sleep(_POLL_SECONDS)

    def _waiters_or_stop(self) -> dict[Event, str]:
        with self._lock:
            self._is_watching = bool(self._waiters)
            return dict(self._waiters)
