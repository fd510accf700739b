"""One attempt at a job: claim it, run it, record how it ended."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.jobs.database import OUTAGES, StoreError
from mifs.jobs.schema import Problem
from mifs.jobs.service import Service
from mifs.jobs.transitions import Claim
from mifs.jobs.uploads import Draft
from mifs.models.registry import model_named
from mifs.models.stored import upgrade_parameters
from mifs_worker.cores import Cores
from mifs_worker.heartbeat import Heartbeat
from mifs_worker.sources import Sources, watched

_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


class _Interrupted(Exception):
    """The claim has lapsed or the worker is stopping, so the attempt ends without an outcome."""


@dataclass(frozen=True)
class JobRunner:
    service: Service
    sources: Sources
    cores: Cores
    is_stopping: Callable[[], bool]

    def attempt(self, job_id: str) -> None:
        transitions, about = self.service.transitions, {"job_id": job_id}
        try:
            claim = transitions.claim(job_id)
        except OUTAGES:
            log.warning("The database is away, so the job stays queued", extra=about)
            return
        if claim is None:
            return
        log.info("Attempt %d started", claim.attempt, extra=about)
        with self.cores.slot(), Heartbeat(transitions, claim) as heartbeat, ExitStack() as drafts:
            try:
                outcome = partial(transitions.succeed, claim, *self._run(claim, heartbeat, drafts))
            except InputError as error:
                outcome = partial(transitions.fail, claim, Problem.of_input(error))
            except (_Interrupted, *OUTAGES) as error:
                if isinstance(error, StoreError):
                    log.warning("The store of tables is not available: %s", error, extra=about)
                outcome = partial(transitions.hand_back, claim)
            except OSError as error:  # Its disk, most likely. The lapsed lease counts as a crash.
                log.error("This worker cannot run the job: %s", error.strerror, extra=about)
                return
            except SystemExit:  # SIGTERM reached this child, and not only the worker.
                transitions.hand_back(claim)
                raise
            except Exception as error:
                log.exception("The job met a fault", extra=about)
                outcome = partial(transitions.fail, claim, _unexpected(error))
            ending = outcome.func.__name__ if self._record(outcome) else "superseded"
        log.info("Attempt %d ended", claim.attempt, extra=about | {"ending": ending})

    def _run(
        self, claim: Claim, heartbeat: Heartbeat, drafts: ExitStack
    ) -> tuple[str, dict[str, Draft]]:
        """The result as JSON, and its files by name."""
        allowed = self.service.settings.job_seconds
        deadline = time.monotonic() + allowed

        def progress(stage: str, fraction: float) -> None:
            if heartbeat.has_lapsed or self.is_stopping():
                raise _Interrupted
            if time.monotonic() > deadline:
                raise InputError(
                    f"The job ran for over {allowed:g} seconds. Ask for fewer `permutations`, "
                    "`features` or `folds`, or raise MIFS_JOB_SECONDS."
                )
            heartbeat.report(stage, fraction)

        model, uploads = model_named(claim.model), self.service.uploads
        parameters = model.parameters.parse(upgrade_parameters(model.name, claim.parameters))
        runtime, files = Runtime(self.cores.count, progress, self.cores.turn), {}
        with self.sources.open(claim.upload_id, parameters.read_options, runtime) as source:
            result = model.run(source, parameters, runtime)
            for name in result.file_names:
                blocks = watched(result.file(name).blocks(), f"Storing {name}", progress)
                files[name] = drafts.enter_context(uploads.draft_file(claim.owner, blocks))
        return result.model_dump_json(), files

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
