"""Tables as they were sent, kept in the database so that hosts need share no disk."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from sqlalchemy import Connection, Engine, delete, exists, func, insert, select, update

from mifs.jobs.database import OUTAGES, Now, unsynced
from mifs.jobs.keys import lock_owner
from mifs.jobs.refusals import ConflictError, NotFoundError, QuotaError
from mifs.jobs.schema import UNFINISHED, Dataset
from mifs.jobs.tables import jobs, upload_chunks, uploads
from mifs.limits import enforce

CHUNK_BYTES = 4 << 20
_ORPHAN_SECONDS = 600


@dataclass(frozen=True)
class Uploads:
    engine: Engine
    most_bytes_per_owner: int

    @contextmanager
    def receive(
        self, owner: int, chunks: Iterable[bytes], is_dataset: bool = False
    ) -> Iterator[tuple[Connection, str]]:
        """Store the chunks, then yield the transaction that seals them, and the upload's id.

        What refers to the upload is written in that transaction, so both are kept or neither.
        Each chunk is committed on its own: one long write would block SQLite's heartbeats.
        """
        upload_id, size = uuid4().hex, 0
        this = update(uploads).filter_by(id=upload_id)
        try:
            with self.engine.begin() as connection:
                new = {"id": upload_id, "owner_id": owner, "size": 0, "kind": "partial"}
                connection.execute(insert(uploads).values(**new, touched_at=Now()))
            for position, content in enumerate(chunks):
                size += len(content)
                enforce("max_bytes", size)
                with unsynced(self.engine) as connection:
                    connection.execute(this.values(size=size, touched_at=Now()))
                    self._check_room(connection, owner)
                    chunk = {"upload_id": upload_id, "position": position, "content": content}
                    connection.execute(insert(upload_chunks), chunk)
            with self.engine.begin() as connection:
                lock_owner(connection, owner)
                connection.execute(this.values(kind="dataset" if is_dataset else "job"))
                yield connection, upload_id
        except BaseException:
            # If this fails too, the sweep finds the orphan.
            with suppress(*OUTAGES), self.engine.begin() as connection:
                connection.execute(delete(uploads).filter_by(id=upload_id, kind="partial"))
            raise

    @contextmanager
    def hold_dataset(self, owner: int, dataset_id: str) -> Iterator[tuple[Connection, str]]:
        """Like `receive`, for a stored dataset: nothing else deletes it during the transaction."""
        with self.engine.begin() as connection:
            lock_owner(connection, owner)
            yield connection, _find_dataset(connection, owner, dataset_id).id

    def read(self, upload_id: str) -> Iterator[bytes]:
        for position in count():
            query = select(upload_chunks.c.content).filter_by(
                upload_id=upload_id, position=position
            )
            with self.engine.connect() as connection:
                content = connection.scalar(query)
            if content is None:
                return
            yield content

    def dataset(self, owner: int, dataset_id: str) -> Dataset:
        with self.engine.connect() as connection:
            return _find_dataset(connection, owner, dataset_id)

    def datasets(self, owner: int) -> list[Dataset]:
        query = _DATASETS.filter_by(owner_id=owner).order_by(uploads.c.touched_at.desc())
        with self.engine.connect() as connection:
            return [Dataset.model_validate(row._asdict()) for row in connection.execute(query)]

    def delete_dataset(self, owner: int, dataset_id: str) -> None:
        is_needed = exists().where(jobs.c.upload_id == dataset_id, jobs.c.status.in_(UNFINISHED))
        with self.hold_dataset(owner, dataset_id) as (transaction, _):
            if transaction.scalar(select(is_needed)):
                raise ConflictError("Unfinished jobs need this dataset. Wait, or cancel them.")
            transaction.execute(delete(uploads).filter_by(id=dataset_id))

    def sweep(self, keep_seconds: float) -> None:
        """Delete the uploads of jobs that ended long ago, and those that were never finished."""
        is_orphan = (uploads.c.kind == "partial") & (uploads.c.touched_at < Now(-_ORPHAN_SECONDS))
        ended = exists().where(
            jobs.c.upload_id == uploads.c.id, jobs.c.finished_at < Now(-keep_seconds)
        )
        with self.engine.connect() as connection:
            due = connection.scalars(
                select(uploads.c.id).where(is_orphan | (uploads.c.kind == "job") & ended)
            ).all()
        for upload_id in due:  # One by one, to keep each write short.
            with self.engine.begin() as connection:
                connection.execute(delete(uploads).filter_by(id=upload_id))

    def _check_room(self, connection: Connection, owner: int) -> None:
        stored = connection.scalar(select(func.sum(uploads.c.size)).filter_by(owner_id=owner))
        if (stored or 0) > self.most_bytes_per_owner:
            raise QuotaError(
                f"Your tables would take over {self.most_bytes_per_owner:,} bytes. Delete some "
                "jobs or datasets, or raise MIFS_MAX_STORED_BYTES."
            )


_DATASETS = select(
    uploads.c.id, uploads.c.size, uploads.c.touched_at.label("created_at")
).filter_by(kind="dataset")


def _find_dataset(connection: Connection, owner: int, dataset_id: str) -> Dataset:
    row = connection.execute(_DATASETS.filter_by(owner_id=owner, id=dataset_id)).first()
    if row is None:
        raise NotFoundError(f"There is no dataset {dataset_id}.")
    return Dataset.model_validate(row._asdict())
