"""The jobs that wait for a worker, and whether the broker has a message for each."""

from dataclasses import dataclass

from sqlalchemy import Engine, exists, func, select, update

from mifs.jobs.database import Now
from mifs.jobs.schema import UNFINISHED
from mifs.jobs.tables import jobs, parts

_HAS_QUEUED_PARTS = exists().where(parts.c.job_id == jobs.c.id, parts.c.status == "queued")
_WAITS = jobs.c.status.in_(UNFINISHED) & ((jobs.c.status == "queued") | _HAS_QUEUED_PARTS)


@dataclass(frozen=True)
class Schedule:
    engine: Engine

    def most_due(self) -> str | None:
        """The job that a job in parts gives way to: the oldest that has not started."""
        oldest = select(jobs.c.id).filter_by(status="queued").order_by(jobs.c.number).limit(1)
        with self.engine.connect() as connection:
            job_id: str | None = connection.scalar(oldest)
        return job_id

    def mark_unpublished(self, job_id: str) -> None:
        this = update(jobs).where(jobs.c.id == job_id, _WAITS)
        with self.engine.begin() as connection:
            connection.execute(this.values(published_at=None))

    def take_for_publishing(self, queue_is_empty: bool, grace: float, most: int) -> list[str]:
        """The oldest waiting jobs whose message is missing, now marked as published.

        The broker is first in, first out. So a message is lost if the queue is empty, or if a job
        that was submitted later is running. A job that only waits its turn is left alone.
        """
        running = jobs.alias("running")
        newest_running = select(func.max(running.c.created_at)).filter_by(status="running")
        is_lost = jobs.c.published_at < Now(-grace)
        if not queue_is_empty:
            is_lost &= jobs.c.published_at < newest_running.scalar_subquery()
        is_due = _WAITS & (jobs.c.published_at.is_(None) | is_lost)
        oldest = select(jobs.c.id).where(is_due).order_by(jobs.c.number).limit(most)
        with self.engine.connect() as connection:
            due = list(connection.scalars(oldest))
        if not due:
            return []
        # Checked again as it is marked, so that two reconcilers do not both publish a job.
        mark = update(jobs).where(jobs.c.id.in_(due), is_due).values(published_at=Now())
        with self.engine.begin() as connection:
            taken = set(connection.scalars(mark.returning(jobs.c.id)))
        return [job_id for job_id in due if job_id in taken]
