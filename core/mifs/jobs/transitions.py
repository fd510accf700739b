"""The one owner of job state. Each transition is one conditional UPDATE.

A claim takes a job from queued to running. From there it succeeds, fails, or is queued again, by a
hand-back or because its lease ran out. A job can be cancelled until it has ended.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Engine, Update, func, insert, select, update

from mifs.jobs.database import LostWriteError, Now
from mifs.jobs.schema import UNFINISHED, JobProgress, Problem, Status
from mifs.jobs.tables import files, jobs, results
from mifs.jobs.uploads import Draft

MOST_CRASHES = 3
_NOT_RUNNING = {"lease_ends_at": None, "is_overdue": False, "progress": None}
QUEUED = {**_NOT_RUNNING, "status": "queued", "published_at": None}


@dataclass(frozen=True)
class Claim:
    """The right to run one attempt of a job. It lapses when the job moves on."""

    job_id: str
    attempt: int
    model: str
    parameters: dict[str, Any]
    upload_id: str
    owner: int

    @property
    def fence(self) -> ColumnElement[bool]:
        is_this_attempt = (jobs.c.id == self.job_id) & (jobs.c.attempts == self.attempt)
        return is_this_attempt & (jobs.c.status == "running")


@dataclass(frozen=True)
class Transitions:
    engine: Engine
    lease_seconds: float

    def claim(self, job_id: str) -> Claim | None:
        """Start an attempt, unless another worker was first or the job has ended."""
        start = (
            update(jobs)
            .filter_by(id=job_id, status="queued")
            .values(
                status="running",
                attempts=jobs.c.attempts + 1,
                started_at=Now(),
                lease_ends_at=Now(self.lease_seconds),
                progress=JobProgress().to_dict(),
            )
            .returning(
                jobs.c.attempts, jobs.c.model, jobs.c.parameters, jobs.c.upload_id, jobs.c.owner_id
            )
        )
        with self.engine.begin() as connection:
            row = connection.execute(start).first()
        return Claim(job_id, *row) if row else None

    def heartbeat(self, claim: Claim, progress: JobProgress) -> bool:
        """Renew the lease and record progress. False if the claim has lapsed."""
        renewed = {
            "lease_ends_at": Now(self.lease_seconds),
            "is_overdue": False,
            "progress": progress.to_dict(),
        }
        return bool(self._change(update(jobs).where(claim.fence).values(renewed)))

    def succeed(self, claim: Claim, document: str, made: Mapping[str, Draft] = {}) -> bool:
        """`made` has the job's files, by name. If one is no longer whole, the job runs again."""
        end = update(jobs).where(claim.fence).values(_ended("succeeded"))
        try:
            with self.engine.begin() as connection:
                if not connection.execute(end).rowcount:
                    return False
                connection.execute(insert(results), {"job_id": claim.job_id, "document": document})
                for name, draft in made.items():
                    draft.seal(connection, "file")
                    link = {"job_id": claim.job_id, "name": name, "upload_id": draft.upload_id}
                    connection.execute(insert(files), link)
        except LostWriteError:
            self.hand_back(claim)
            return False
        return True

    def fail(self, claim: Claim, problem: Problem) -> bool:
        return bool(self._change(update(jobs).where(claim.fence).values(_ended("failed", problem))))

    def hand_back(self, claim: Claim) -> bool:
        """Queue the job again, with no crash held against it."""
        return bool(self._change(update(jobs).where(claim.fence).values(QUEUED)))

    def cancel(self, job_id: str) -> bool:
        unfinished = update(jobs).where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
        return bool(self._change(unfinished.values(_ended("cancelled"))))

    def take_back_silent_jobs(self) -> list[str]:
        """Count a crash for each job whose worker fell silent, and queue it again or fail it.

        A lease also runs out while the database is away or slow. So it is first marked as overdue
        and extended a little, which proves that the database takes writes again.
        """
        run_out = update(jobs).where(jobs.c.status == "running", jobs.c.lease_ends_at < Now())
        grace = {"is_overdue": True, "lease_ends_at": Now(self.lease_seconds / 3)}
        self._change(run_out.where(~jobs.c.is_overdue).values(grace))
        crashed = run_out.where(jobs.c.is_overdue).values(crashes=jobs.c.crashes + 1)
        is_last = jobs.c.crashes + 1 >= MOST_CRASHES
        problem = Problem.of(
            500,
            f"The job's worker died {MOST_CRASHES} times while running it, most likely for lack "
            "of memory or disk. Send a smaller table, or give the workers more of both.",
        )
        failed = self._change(crashed.where(is_last).values(_ended("failed", problem)))
        return failed + self._change(crashed.where(~is_last).values(QUEUED))

    def mark_unpublished(self, job_id: str) -> None:
        self._change(update(jobs).filter_by(id=job_id, status="queued").values(published_at=None))

    def take_for_publishing(self, queue_is_empty: bool, grace: float, most: int) -> list[str]:
        """The oldest queued jobs whose message is missing, now marked as published.

        The broker is first in, first out. So a message is lost if the queue is empty, or if a job
        that was submitted later is running. A job that only waits its turn is left alone.
        """
        running = jobs.alias("running")
        newest_running = select(func.max(running.c.created_at)).filter_by(status="running")
        is_lost = jobs.c.published_at < Now(-grace)
        if not queue_is_empty:
            is_lost &= jobs.c.published_at < newest_running.scalar_subquery()
        is_due = (jobs.c.status == "queued") & (jobs.c.published_at.is_(None) | is_lost)
        oldest = select(jobs.c.id).where(is_due).order_by(jobs.c.number).limit(most)
        with self.engine.connect() as connection:
            due = list(connection.scalars(oldest))
        # Checked again as it is marked, so that two reconcilers do not both publish a job.
        mark = update(jobs).where(jobs.c.id.in_(due), is_due).values(published_at=Now())
        taken = set(self._change(mark)) if due else set()
        return [job_id for job_id in due if job_id in taken]

    def _change(self, statement: Update) -> list[str]:
        with self.engine.begin() as connection:
            return list(connection.scalars(statement.returning(jobs.c.id)))


def _ended(status: Status, problem: Problem | None = None) -> dict[str, Any]:
    error = problem.model_dump() if problem else None
    return {**_NOT_RUNNING, "status": status, "error": error, "finished_at": Now()}
