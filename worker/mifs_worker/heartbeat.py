"""Keeps a running job's lease alive, and carries its progress to the database."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import Self

from mifs.jobs.database import OUTAGES
from mifs.jobs.schema import JobProgress
from mifs.jobs.store import Claim, JobStore

_BEAT_SECONDS = 0.5

log = logging.getLogger(__name__)


class Interrupted(Exception):
    """The claim has lapsed or the worker is stopping, so the attempt ends without an outcome."""


class Heartbeat:
    def __init__(self, jobs: JobStore, claim: Claim, is_stopping: Callable[[], bool]) -> None:
        self._jobs, self._claim, self._is_stopping = jobs, claim, is_stopping
        self._progress = ("Starting", 0.0)
        self._has_lapsed = False
        self._done = Event()
        self._thread = Thread(target=self._beat, name="heartbeat", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._done.set()
        self._thread.join()

    def report(self, stage: str, fraction: float) -> None:
        """The model's progress callback. It writes nothing, so it may be called often."""
        if self._has_lapsed or self._is_stopping():
            raise Interrupted
        self._progress = (stage, fraction)

    def _beat(self) -> None:
        while not self._done.wait(min(_BEAT_SECONDS, self._jobs.lease_seconds / 4)):
            stage, fraction = self._progress
            try:
                progress = JobProgress(stage=stage, fraction=round(fraction, 3))
                self._has_lapsed = not self._jobs.heartbeat(self._claim, progress)
            except OUTAGES:
                log.warning("A heartbeat missed the database", extra={"job_id": self._claim.job_id})
