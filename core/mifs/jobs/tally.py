"""How far the parts of one job have come."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from mifs.jobs.schema import JobProgress
from mifs.jobs.tables import parts

_BY_STATUS = (
    select(parts.c.status, func.count(), func.sum(parts.c.seconds), func.min(parts.c.number))
    .where(parts.c.job_id == bindparam("job_id"))
    .group_by(parts.c.status)
)


class Group(NamedTuple):
    """The parts that have one status."""

    size: int = 0
    seconds: float = 0
    first: int | None = None


class Tally(NamedTuple):
    """A group for each status."""

    queued: Group = Group()
    running: Group = Group()
    succeeded: Group = Group()

    @classmethod
    def of(cls, connection: Connection, job_id: str) -> "Tally":
        rows = connection.execute(_BY_STATUS, {"job_id": job_id})
        return cls(**{status: Group(*figures) for status, *figures in rows})

    def progress(self, stage: str, between_parts: int = 0) -> JobProgress:
        """The parts to come are taken to be like the finished ones, on as many slots as now.

        `between_parts` counts the slots that are about to claim another.
        """
        done, running = self.succeeded, self.running
        if not done.size:
            return JobProgress(stage=stage)
        to_come, each = self.queued.size + running.size, done.seconds / done.size
        work_left = to_come * each - min(running.seconds, running.size * each)
        return JobProgress(
            stage=stage,
            fraction=round(done.size / (done.size + to_come), 3),
            seconds_left=round(work_left / (running.size + between_parts), 1),
        )
