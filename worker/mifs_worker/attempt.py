"""One attempt at a job: claim it, run it, record how it ended."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mifs.errors import InputError
from mifs.jobs.database import OUTAGES
from mifs.jobs.schema import Problem
from mifs.jobs.service import Service
from mifs.jobs.store import Claim
from mifs.models import model_named
from mifs.runtime import Progress, Runtime
from mifs_worker.heartbeat import Heartbeat, Interrupted

_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobRunner:
    service: Service
    threads: int
    is_stopping: Callable[[], bool]

    def attempt(self, job_id: str) -> None:
        jobs = self.service.jobs
        claim = jobs.claim(job_id)
        if claim is None:
            return
        log.info("Attempt %d started", claim.attempt, extra={"job_id": job_id})
        with Heartbeat(jobs, claim, self.is_stopping) as heartbeat:
            try:
                outcome = partial(jobs.succeed, claim, self._run(claim, heartbeat.report))
            except InputError as error:
                outcome = partial(jobs.fail, claim, Problem.of(error.http_status, str(error)))
            except (Interrupted, *OUTAGES):
                outcome = partial(jobs.hand_back, claim)
            except SystemExit:  # SIGTERM reached this child, and not only the worker.
                jobs.hand_back(claim)
                raise
            except Exception as error:
                log.exception("The job failed", extra={"job_id": job_id})
                outcome = partial(jobs.fail, claim, _unexpected(error))
            is_recorded = self._record(outcome)
        ending = outcome.func.__name__ if is_recorded else "superseded"
        log.info("Attempt %d ended: %s", claim.attempt, ending, extra={"job_id": job_id})

    def _run(self, claim: Claim, progress: Progress) -> str:
        model = model_named(claim.model)
        with TemporaryDirectory(prefix="mifs-") as folder:
            path = Path(folder, "table")
            with path.open("wb") as file:
                for chunk in self.service.uploads.read(claim.upload_id):
                    progress("Fetching the table", 0)
                    file.write(chunk)
            parameters = model.parameters.parse(claim.parameters)
            return model.run(path, parameters, Runtime(self.threads, progress)).model_dump_json()

    def _record(self, outcome: Callable[[], bool]) -> bool:
        """Wait out a database outage, so that finished work is kept."""
        while True:
            try:
                return outcome()
            except OUTAGES:
                if self.is_stopping():
                    return False
                time.sleep(_RETRY_SECONDS)


def _unexpected(error: Exception) -> Problem:
    if isinstance(error, MemoryError):
        return Problem.of(500, "The worker ran out of memory. Send a smaller table.")
    return Problem.of(500, "The job met a fault in the service. The worker's log has the details.")
