"""Jobs as their owners see them: add, find, list and delete."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Engine, Row, delete, func, insert, select, update

from mifs.base.errors import InputError
from mifs.jobs.database import Now
from mifs.jobs.refusals import NotFoundError, QuotaError
from mifs.jobs.schema import UNFINISHED, Job, Status
from mifs.jobs.tables import files, jobs, results, uploads


class Order(NamedTuple):
    """What a job is asked to do, and for whom."""

    owner: int
    model: str
    parameters: dict[str, Any]
    idempotency_key: str | None = None


class Earlier(NamedTuple):
    """A job that was made with the same idempotency key."""

    job: Job
    fingerprint: str

    def if_same(self, fingerprint: str) -> Job:
        if fingerprint != self.fingerprint:
            raise InputError("This Idempotency-Key was used for another request. Use a new key.")
        return self.job


@dataclass(frozen=True)
class JobRecords:
    engine: Engine
    most_unfinished_per_owner: int

    def add(self, transaction: Connection, order: Order, upload_id: str, fingerprint: str) -> Job:
        self.check_room(transaction, order.owner)
        new = insert(jobs).values(
            id=uuid4().hex,
            owner_id=order.owner,
            model=order.model,
            parameters=order.parameters,
            idempotency_key=order.idempotency_key,
            fingerprint=fingerprint,
            upload_id=upload_id,
            status="queued",
            attempts=0,
            crashes=0,
            created_at=Now(),
            published_at=Now(),
        )
        return _as_job(transaction.execute(new.returning(jobs)).one())

    def check_room(self, connection: Connection, owner: int) -> None:
        unfinished = select(func.count()).where(
            jobs.c.owner_id == owner, jobs.c.status.in_(UNFINISHED)
        )
        if connection.execute(unfinished).scalar_one() >= self.most_unfinished_per_owner:
            raise QuotaError(
                f"You have {self.most_unfinished_per_owner:,} unfinished jobs. Wait, cancel some, "
                "or raise MIFS_MAX_QUEUED_JOBS."
            )

    def earlier(self, connection: Connection, owner: int, key: str | None) -> Earlier | None:
        if key is None:
            return None
        query = select(jobs).filter_by(owner_id=owner, idempotency_key=key)
        row = connection.execute(query).first()
        return Earlier(_as_job(row), row.fingerprint) if row else None

    def get(self, owner: int, job_id: str) -> Job:
        with self.engine.connect() as connection:
            row = connection.execute(select(jobs).filter_by(id=job_id, owner_id=owner)).first()
        if row is None:
            raise _no_job(job_id)
        return _as_job(row)

    def page(
        self, owner: int, status: Status | None, before: int | None, size: int
    ) -> tuple[list[Job], int | None]:
        """Newest first, and the `before` of the next page if there is one."""
        query = (
            select(jobs).filter_by(owner_id=owner).order_by(jobs.c.number.desc()).limit(size + 1)
        )
        if status:
            query = query.filter_by(status=status)
        if before:
            query = query.where(jobs.c.number < before)
        with self.engine.connect() as connection:
            rows = connection.execute(query).all()
        return list(map(_as_job, rows[:size])), rows[size - 1].number if len(rows) > size else None

    def result(self, job: Job) -> str | None:
        """The result as JSON text."""
        if job.status != "succeeded":
            return None
        with self.engine.connect() as connection:
            document: str | None = connection.scalar(
                select(results.c.document).filter_by(job_id=job.id)
            )
        return document

    def unfinished_among(self, job_ids: list[str]) -> set[str]:
        query = select(jobs.c.id).where(jobs.c.id.in_(job_ids), jobs.c.status.in_(UNFINISHED))
        with self.engine.connect() as connection:
            return set(connection.scalars(query))

    def delete(self, owner: int, job_id: str) -> list[str]:
        """With its result, its files and its own upload. Returns the ids of the deleted uploads."""
        this = (jobs.c.id == job_id) & (jobs.c.owner_id == owner)
        with self.engine.begin() as connection:
            # This changes nothing. It locks the job, which then cannot gain files.
            lock = (
                update(jobs).where(this).values(crashes=jobs.c.crashes).returning(jobs.c.upload_id)
            )
            row = connection.execute(lock).first()
            if row is None:
                raise _no_job(job_id)
            made = select(files.c.upload_id).filter_by(job_id=job_id)
            is_own = (uploads.c.id == row.upload_id) & (uploads.c.kind == "job")
            gone = delete(uploads).where(uploads.c.id.in_(made) | is_own).returning(uploads.c.id)
            upload_ids = list(connection.scalars(gone))
            connection.execute(delete(jobs).where(this))
        return upload_ids


def _no_job(job_id: str) -> NotFoundError:
    return NotFoundError(f"There is no job {job_id}.")


def _as_job(row: Row[Any]) -> Job:
    return Job.model_validate(row._asdict())
