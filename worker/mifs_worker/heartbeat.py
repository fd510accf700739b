"""Keeps a claim's lease alive, and carries its progress to the database."""

import logging
import time
from threading import Event, Thread
from typing import NamedTuple, Self

from mifs.jobs.claims import Claim
from mifs.jobs.database import OUTAGES
from mifs.jobs.schema import JobProgress
from mifs.jobs.transitions import Transitions

_BEAT_SECONDS = 0.5

log = logging.getLogger(__name__)


class _Report(NamedTuple):
    stage: str
    fraction: float
    stage_began: float


class Heartbeat:
    def __init__(self, transitions: Transitions, claim: Claim) -> None:
        self._transitions, self._claim = transitions, claim
        self._latest = _Report("Starting", 0, time.monotonic())
        self.has_lapsed = False
        self._done = Event()
        self._thread = Thread(target=self._beat, name="heartbeat", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._done.set()
        self._thread.join()

    def report(self, stage: str, fraction: float) -> None:
        """It writes nothing, so it may be called often."""
        began = self._latest.stage_began if stage == self._latest.stage else time.monotonic()
        self._latest = _Report(stage, fraction, began)

    def _beat(self) -> None:
        while not self._done.wait(min(_BEAT_SECONDS, self._transitions.lease_seconds / 8)):
            stage, fraction, began = self._latest
            left = round((time.monotonic() - began) * (1 / fraction - 1), 1) if fraction else None
            progress = JobProgress(stage=stage, fraction=round(fraction, 3), seconds_left=left)
            try:
                self.has_lapsed = not self._transitions.heartbeat(self._claim, progress)
            except OUTAGES:
                log.warning("A heartbeat missed the database", extra={"job_id": self._claim.job_id})
