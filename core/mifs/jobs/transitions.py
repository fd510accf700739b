"""The one owner of job state. Each transition locks the job, and is conditional on its state.

A claim takes a job from queued to running. From there it succeeds, fails, or is queued again, by a
hand-back or because its lease ran out. A job can be cancelled until it has ended.

A running job may also split. It then stays running with no lease, and each of its parts goes the
same way as a job does. The parts are deleted when the job ends, and so their claims lapse.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Row,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from mifs.jobs.claims import Claim, row_of
from mifs.jobs.database import LostWriteError, Now
from mifs.jobs.schema import UNFINISHED, JobProgress, Problem, Status
from mifs.jobs.tables import files, jobs, parts, results
from mifs.jobs.tally import Tally
from mifs.jobs.uploads import Draft

MOST_CRASHES = 3
_NO_LEASE = {"lease_ends_at": None, "is_overdue": False}
_WAITING = {**_NO_LEASE, "status": "queued"}
QUEUED = {**_WAITING, "progress": None, "published_at": None, "part_count": None}
_LOCK = (  # It changes nothing.
    update(jobs)
    .where(jobs.c.id == bindparam("job_id"), jobs.c.status.in_(UNFINISHED))
    .values(crashes=jobs.c.crashes)
    .returning(*jobs.c["model", "parameters", "upload_id", "owner_id", "part_count", "progress"])
)
_CRASHED_TOO_OFTEN = Problem.of(
    500,
    f"The job's worker died {MOST_CRASHES} times while running it, most likely for lack of memory "
    "or disk. Send a smaller table, or give the workers more of both.",
)


@dataclass(frozen=True)
class Transitions:
    engine: Engine
    lease_seconds: float

    def claim(self, job_id: str) -> Claim | None:
        """Start an attempt at the job or at its first queued part, unless nothing of it waits."""
        with self._locked(job_id) as (connection, job):
            if job is None:
                return None
            if job.part_count is None:
                table, tally = jobs, Tally()
                fresh = {"started_at": Now(), "progress": JobProgress().to_dict()}
            else:
                table, tally, fresh = parts, Tally.of(connection, job_id), {"seconds": 0}
                if not tally.queued.size:
                    return None
            part = tally.queued.first
            start = update(table).where(row_of(job_id, part), table.c.status == "queued")
            start = start.values(status="running", attempts=table.c.attempts + 1, **fresh)
            attempt = connection.scalar(start.values(self._lease).returning(table.c.attempts))
        if attempt is None:
            return None
        order = job.model, job.parameters, job.upload_id, job.owner_id
        return Claim(job_id, attempt, *order, part, job.part_count, tally.succeeded.seconds)

    def heartbeat(self, claim: Claim, progress: JobProgress) -> bool:
        """Renew the lease and record progress. False if the claim has lapsed."""
        spent = {"seconds": claim.seconds} if claim.makes_a_piece else {}
        with self._fenced(claim, self._lease | spent) as (connection, job):
            if job and claim.makes_a_piece:
                progress = Tally.of(connection, claim.job_id).progress(_stage_of(job))
            if job:
                _change(connection, claim.job_id, progress=progress.to_dict())
        return bool(job)

    def split(self, claim: Claim, count: int, stage: str) -> bool:
        """Queue the job's parts. Their progress goes by the name of `stage`."""
        split = {"part_count": count, "progress": JobProgress(stage=stage).to_dict()}
        with self._fenced(claim, _NO_LEASE | split | {"published_at": Now()}) as (connection, job):
            if job:
                _add_parts(connection, claim.job_id, range(max(count, 1)))
        return bool(job)

    def finish_part(self, claim: Claim, piece: bytes | Draft) -> bool:
        """Keep the piece. The last to arrive queues the part that combines them."""
        done = {**_NO_LEASE, "status": "succeeded", "seconds": claim.seconds}
        kept = {"upload_id": piece.upload_id} if isinstance(piece, Draft) else {"piece": piece}
        with self._or_hand_back(claim), self._fenced(claim, done) as (connection, job):
            if job is None:
                return False
            if isinstance(piece, Draft):
                piece.seal(connection, "piece")
            connection.execute(update(parts).where(row_of(claim.job_id, claim.part)).values(kept))
            tally = Tally.of(connection, claim.job_id)
            if tally.succeeded.size == job.part_count:
                _add_parts(connection, claim.job_id, range(job.part_count, job.part_count + 1))
            progress = tally.progress(_stage_of(job), between_parts=1)
            _change(connection, claim.job_id, progress=progress.to_dict())
            return True
        return False

    def succeed(self, claim: Claim, document: str, made: Mapping[str, Draft] = {}) -> bool:
        """`made` has the job's files, by name."""
        with self._or_hand_back(claim), self._fenced(claim, _NO_LEASE) as (connection, job):
            if job is None:
                return False
            _end(connection, claim.job_id, "succeeded")
            connection.execute(insert(results), {"job_id": claim.job_id, "document": document})
            for name, draft in made.items():
                draft.seal(connection, "file")
                link = {"job_id": claim.job_id, "name": name, "upload_id": draft.upload_id}
                connection.execute(insert(files), link)
            return True
        return False

    def fail(self, claim: Claim, problem: Problem) -> bool:
        """A part that fails takes its job with it."""
        with self._fenced(claim, _NO_LEASE) as (connection, job):
            if job:
                _end(connection, claim.job_id, "failed", problem)
        return bool(job)

    def hand_back(self, claim: Claim) -> bool:
        """Queue the job or the part again, with no crash held against it."""
        with self._locked(claim.job_id) as (connection, _):
            return bool(_queue_again(connection, claim.job_id, claim.table, claim.fence, crashes=0))

    def cancel(self, job_id: str) -> bool:
        with self._locked(job_id) as (connection, job):
            if job:
                _end(connection, job_id, "cancelled")
        return bool(job)

    def take_back_silent_jobs(self) -> list[str]:
        """Count a crash for each job or part whose worker fell silent. Returns the jobs' ids."""
        taken = []
        for table, its_job in [(jobs, jobs.c.id), (parts, parts.c.job_id)]:
            run_out = (table.c.status == "running") & (table.c.lease_ends_at < Now())
            with self.engine.connect() as connection:
                silent = connection.scalars(select(its_job).where(run_out).distinct()).all()
            taken += [
                one for one in silent if self._take_back(one, table, run_out & (its_job == one))
            ]
        return taken

    def _take_back(self, job_id: str, table: Table, run_out: ColumnElement[bool]) -> bool:
        """Queue it again, or fail the job.

        A lease also runs out while the database is away or slow. So it is first marked as overdue
        and extended a little, which proves that the database takes writes again.
        """
        grace = {"is_overdue": True, "lease_ends_at": Now(self.lease_seconds / 3)}
        with self._locked(job_id) as (connection, _):
            connection.execute(update(table).where(run_out, ~table.c.is_overdue).values(grace))
            crashed = run_out & table.c.is_overdue
            crashes = _queue_again(connection, job_id, table, crashed, crashes=1)
            if max(crashes, default=0) >= MOST_CRASHES:
                _end(connection, job_id, "failed", _CRASHED_TOO_OFTEN)
        return bool(crashes)

    @property
    def _lease(self) -> dict[str, Any]:
        return {"lease_ends_at": Now(self.lease_seconds), "is_overdue": False}

    @contextmanager
    def _locked(self, job_id: str) -> Iterator[tuple[Connection, Row[Any] | None]]:
        """A transaction in which nothing else changes the job or its parts. None if it is over."""
        with self.engine.begin() as connection:
            yield connection, connection.execute(_LOCK, {"job_id": job_id}).first()

    @contextmanager
    def _fenced(
        self, claim: Claim, values: Mapping[str, Any]
    ) -> Iterator[tuple[Connection, Row[Any] | None]]:
        """The same, once the claim's row has taken the values. A lapsed claim gets no job."""
        with self._locked(claim.job_id) as (connection, job):
            holds = connection.execute(update(claim.table).where(claim.fence).values(**values))
            yield connection, job if holds.rowcount else None

    @contextmanager
    def _or_hand_back(self, claim: Claim) -> Iterator[None]:
        """If what an attempt stored is no longer whole, it runs again."""
        try:
            yield
        except LostWriteError:
            self.hand_back(claim)


def _stage_of(job: Row[Any]) -> str:
    return JobProgress.model_validate(job.progress).stage


def _change(connection: Connection, job_id: str, **values: Any) -> None:
    connection.execute(update(jobs).filter_by(id=job_id).values(values))


def _add_parts(connection: Connection, job_id: str, numbers: range) -> None:
    new = insert(parts).values(job_id=job_id, attempts=0, crashes=0, seconds=0, **_WAITING)
    connection.execute(new, [{"number": number} for number in numbers])


def _queue_again(
    connection: Connection, job_id: str, table: Table, which: ColumnElement[bool], crashes: int
) -> list[int]:
    """Add to the crashes of these rows, and return their totals. The job needs a new message."""
    again = update(table).where(which).values(crashes=table.c.crashes + crashes, **_WAITING)
    totals = list(connection.scalars(again.returning(table.c.crashes)))
    if totals:
        _change(connection, job_id, **(QUEUED if table is jobs else {"published_at": None}))
    return totals


def _end(
    connection: Connection, job_id: str, status: Status, problem: Problem | None = None
) -> None:
    ended = {"status": status, "error": problem and problem.model_dump(), "finished_at": Now()}
    _change(connection, job_id, **_NO_LEASE, **ended, progress=None)
    connection.execute(delete(parts).filter_by(job_id=job_id))
