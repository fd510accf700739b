"""A slot's turn at one job: its attempts in a row, which share the table and the plan."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from typing import TypeVar

from mifs.base.errors import RunError
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.jobs.claims import Claim
from mifs.jobs.database import OUTAGES
from mifs.jobs.refusals import OtherPlanError, StoreFullError
from mifs.jobs.service import Service
from mifs.jobs.uploads import Draft
from mifs.models.parts import Piece, Plan
from mifs.models.registry import model_named
from mifs.models.result import Result
from mifs.models.stored import upgrade_parameters
from mifs_worker.cores import Cores
from mifs_worker.heartbeat import Heartbeat
from mifs_worker.npz import from_npz, to_npz
from mifs_worker.sources import Sources, watched

Stored = TypeVar("Stored")

RETRY_SECONDS = 0.5
_MOST_PAUSES_BETWEEN_WRITES = 60
_WORK_PER_PLANNING = 5

log = logging.getLogger(__name__)


class Interrupted(Exception):
    """The claim has lapsed or the worker is stopping, so the attempt ends without an outcome."""


class Turn:
    """Closing it lets go of the table and the plan."""

    _claim: Claim
    _heartbeat: Heartbeat

    def __init__(
        self, service: Service, sources: Sources, cores: Cores, is_stopping: Callable[[], bool]
    ) -> None:
        self._service, self._sources, self._is_stopping = service, sources, is_stopping
        self._cores = cores
        self._runtime = Runtime(cores.count, self._progress, cores.turn)
        self._table = ExitStack()
        self._started: Result | Plan | None = None
        self._has_invited = False
        self.worthwhile_seconds = 0.0
        """A shorter turn would spend too much of its time on making the plan."""

    def close(self) -> None:
        self._started = None
        self._table.close()

    def run(self, claim: Claim, heartbeat: Heartbeat, drafts: ExitStack) -> partial[bool]:
        """Do the claim's work, and return the transition that records it."""
        self._claim, self._heartbeat = claim, heartbeat
        with self._table:  # An error closes it, and may turn out to be the store's.
            outcome = self._work(claim, drafts)
            self._table = self._table.pop_all()
        return outcome

    def _work(self, claim: Claim, drafts: ExitStack) -> partial[bool]:
        transitions = self._service.transitions
        if claim.makes_a_piece and not self._has_invited:
            # Each slot that joins wakes one more, so a job needs no message for each part.
            self._service.publish(claim.job_id)
            self._has_invited = True
        started = self._start()
        if claim.part is None:
            if isinstance(started, Plan):
                return partial(transitions.split, claim, started.count, started.stage)
            return self._success(started, drafts)
        if not isinstance(started, Plan) or started.count != claim.part_count:
            raise OtherPlanError
        if not claim.makes_a_piece:
            return self._success(self._combine(started), drafts)
        self._progress(started.stage, 0)
        content = to_npz(self._part(started, claim.part))
        piece = self._store(partial(self._service.pieces.draft, claim.owner, content), drafts)
        return partial(transitions.finish_part, claim, piece)

    def _start(self) -> Result | Plan:
        if self._started is None:
            claim, model = self._claim, model_named(self._claim.model)
            parameters = model.parameters.parse(upgrade_parameters(model.name, claim.parameters))
            opening = self._sources.open(claim.upload_id, parameters.read_options, self._runtime)
            source = self._table.enter_context(opening)
            self._started = model.start(source, parameters, self._runtime)
            self.worthwhile_seconds = _WORK_PER_PLANNING * claim.seconds
        return self._started

    @without_library_threads
    def _part(self, plan: Plan, number: int) -> Piece:
        """Threads that could only take turns would cost a small part more than its work."""
        return plan.part(number, replace(self._runtime, threads=self._cores.share()))

    @without_library_threads
    def _combine(self, plan: Plan) -> Result:
        stored = self._service.pieces.read(self._claim.job_id)
        pieces = list(map(from_npz, watched(stored, "Combining the parts", self._progress)))
        if len(pieces) != plan.count:  # The job has ended meanwhile.
            raise Interrupted
        return plan.combine(pieces, self._runtime)

    def _success(self, result: Result, drafts: ExitStack) -> partial[bool]:
        def draft(name: str) -> AbstractContextManager[Draft]:
            blocks = watched(result.file(name).blocks(), f"Storing {name}", self._progress)
            return self._service.uploads.draft_file(self._claim.owner, blocks)

        files = {name: self._store(partial(draft, name), drafts) for name in result.file_names}
        succeed = self._service.transitions.succeed
        return partial(succeed, self._claim, result.model_dump_json(), files)

    def _store(
        self, draft: Callable[[], AbstractContextManager[Stored]], drafts: ExitStack
    ) -> Stored:
        """Wait for a store that is full or away, since a hand-back would only repeat the work."""
        pauses = 1
        while True:
            try:
                return drafts.enter_context(draft())
            except OUTAGES as error:
                about = {"job_id": self._claim.job_id}
                log.warning("The store takes no writes: %s", type(error).__name__, extra=about)
            try:
                for _ in range(pauses):
                    time.sleep(RETRY_SECONDS)
                    self._progress("Waiting for the store", 0)
            except RunError:
                raise StoreFullError from None
            pauses = min(2 * pauses, _MOST_PAUSES_BETWEEN_WRITES)

    def _progress(self, stage: str, fraction: float) -> None:
        allowed = self._service.settings.job_seconds
        if self._heartbeat.has_lapsed or self._is_stopping():
            raise Interrupted
        if self._claim.seconds_before + self._claim.seconds > allowed:
            raise RunError(
                f"The job ran for over {allowed:g} seconds. Ask for fewer `permutations`, "
                "`features` or `folds`, or raise MIFS_JOB_SECONDS."
            )
        self._heartbeat.report(stage, fraction)
