"""What a slot does with a message: claim, run, record, and go on while the job has parts."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from mifs.base.errors import InputError
from mifs.jobs.claims import Claim
from mifs.jobs.database import OUTAGES, StoreError
from mifs.jobs.schema import Problem
from mifs.jobs.service import Service
from mifs_worker.cores import Cores
from mifs_worker.heartbeat import Heartbeat
from mifs_worker.sources import Sources
from mifs_worker.turn import RETRY_SECONDS, Interrupted, Turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobRunner:
    service: Service
    sources: Sources
    cores: Cores
    is_stopping: Callable[[], bool]
    least_turn_seconds: float = 2

    def work_on(self, job_id: str) -> None:
        """Run the job, or its parts until none is queued.

        Between parts, a job that has not started gets a turn, as a guest. This job then has the
        slot for at least as long, so that a long queue cannot starve it.
        """
        seconds = self.least_turn_seconds
        with self.cores.slot():
            while guest := self._take_turn(self._claim(job_id), seconds):
                self._take_turn(guest, self.least_turn_seconds, is_guest=True)
                seconds = max(self.least_turn_seconds, guest.seconds)

    def _take_turn(
        self, first: Claim | None, seconds: float, is_guest: bool = False
    ) -> Claim | None:
        """Returns the claim on the job that this one gave way to."""
        if first is None:
            return None
        claim: Claim | None = first
        with closing(Turn(self.service, self.sources, self.cores, self.is_stopping)) as turn:
            while claim and self._attempt(claim, turn):
                if first.seconds > max(seconds, turn.worthwhile_seconds):
                    if is_guest:
                        break
                    if guest := self._claim(None):
                        return guest
                claim = self._claim(first.job_id)
        return None

    def _claim(self, job_id: str | None) -> Claim | None:
        """Without an id, on the job that is most due."""
        if self.is_stopping():
            return None
        try:
            job_id = job_id or self.service.schedule.most_due()
            return self.service.transitions.claim(job_id) if job_id else None
        except OUTAGES:
            log.warning("The database is away, so the job waits", extra={"job_id": job_id})
            return None

    def _attempt(self, claim: Claim, turn: Turn) -> bool:
        """Whether it went well, and left the job with more to do."""
        transitions = self.service.transitions
        about = {"job_id": claim.job_id} | ({} if claim.part is None else {"part": claim.part})
        log.info("Attempt %d started", claim.attempt, extra=about)
        with Heartbeat(transitions, claim) as heartbeat, ExitStack() as drafts:
            try:
                outcome = turn.run(claim, heartbeat, drafts)
            except InputError as error:
                outcome = partial(transitions.fail, claim, Problem.of_input(error))
            except (Interrupted, *OUTAGES) as error:
                if isinstance(error, StoreError):
                    log.warning("The store of tables is not available: %s", error, extra=about)
                outcome = partial(transitions.hand_back, claim)
            except OSError as error:  # Its disk, most likely. The lapsed lease counts as a crash.
                log.error("This worker cannot run the job: %s", error.strerror, extra=about)
                return False
            except SystemExit:  # SIGTERM reached this child, and not only the worker.
                transitions.hand_back(claim)
                raise
            except Exception as error:
                log.exception("The job met a fault", extra=about)
                outcome = partial(transitions.fail, claim, _unexpected(error))
            ending = outcome.func.__name__ if self._record(outcome) else "superseded"
        log.info("Attempt %d ended", claim.attempt, extra=about | {"ending": ending})
        goes_on = ending in (transitions.split.__name__, transitions.finish_part.__name__)
        if claim.part is not None and not goes_on:
            self.service.pieces.delete_spent()
        return goes_on

    def _record(self, outcome: Callable[[], bool]) -> bool:
        """Wait out a database outage, so that finished work is kept."""
        while True:
            try:
                return outcome()
            except OUTAGES:
                if self.is_stopping():
                    return False
                time.sleep(RETRY_SECONDS)


def _unexpected(error: Exception) -> Problem:
    if isinstance(error, MemoryError):
        return Problem.of(500, "The worker ran out of memory. Send a smaller table.")
    return Problem.of(500, "The job met a fault in the service. The worker's log has the details.")
