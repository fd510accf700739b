"""How busy the service is, counted in the database so that every copy of the API agrees."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Engine, delete, func, insert, select, update

from mifs.jobs.database import Now
from mifs.jobs.schema import UNFINISHED
from mifs.jobs.tables import jobs, workers

RECENT_SECONDS = 3600


@dataclass(frozen=True)
class EndedJob:
    status: str
    attempts: int
    seconds_waited: float
    seconds_run: float


@dataclass(frozen=True)
class Census:
    queued: int
    running: int
    oldest_wait: float
    live_workers: int
    recently_ended: list[EndedJob]


def take_census(engine: Engine) -> Census:
    unfinished = select(jobs.c.status, func.count()).where(jobs.c.status.in_(UNFINISHED))
    oldest = select(Now(), func.min(jobs.c.created_at)).where(jobs.c.status == "queued")
    live = select(func.count()).where(workers.c.alive_until > Now())
    times = jobs.c["status", "attempts", "created_at", "started_at", "finished_at"]
    ended = select(*times).where(jobs.c.finished_at > Now(-RECENT_SECONDS))
    with engine.connect() as connection:
        counts = dict(connection.execute(unfinished.group_by(jobs.c.status)).all())
        now, queued_since = connection.execute(oldest).one()
        return Census(
            queued=counts.get("queued", 0),
            running=counts.get("running", 0),
            oldest_wait=_seconds(queued_since, now),
            live_workers=connection.execute(live).scalar_one(),
            recently_ended=[
                EndedJob(status, attempts, _seconds(created, started), _seconds(started, finished))
                for status, attempts, created, started, finished in connection.execute(ended)
            ],
        )


def report_alive(engine: Engine, worker_id: str, seconds: float) -> None:
    alive = {"alive_until": Now(seconds)}
    with engine.begin() as connection:
        if not connection.execute(update(workers).filter_by(id=worker_id).values(alive)).rowcount:
            connection.execute(delete(workers).where(workers.c.alive_until < Now()))
            connection.execute(insert(workers).values(id=worker_id, **alive))


def _seconds(start: datetime | None, end: datetime | None) -> float:
    return (end - start).total_seconds() if start and end else 0
