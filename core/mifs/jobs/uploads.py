"""Tables, sent or made by jobs, kept in the database so that hosts need share no disk."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Engine, delete, exists, func, insert, select, update

from mifs.base.limits import enforce
from mifs.jobs.database import OUTAGES, LostWriteError, Now, unsynced
from mifs.jobs.keys import lock_owner
from mifs.jobs.refusals import ConflictError, NotFoundError, QuotaError
from mifs.jobs.schema import UNFINISHED, Dataset
from mifs.jobs.tables import files, jobs, upload_chunks, uploads

CHUNK_BYTES = 4 << 20
_ORPHAN_SECONDS = 600
_OVERDRAFT = 2


class Draft(NamedTuple):
    """An upload that is stored, but is not yet durable and belongs to nothing."""

    upload_id: str
    chunks: int

    def seal(self, transaction: Connection, kind: Literal["job", "dataset", "file"]) -> None:
        """A crash of the database may have lost a chunk, or the sweep may have taken them all."""
        stored = select(func.count()).where(upload_chunks.c.upload_id == self.upload_id)
        if_whole = (
            update(uploads)
            .filter_by(id=self.upload_id)
            .where(stored.scalar_subquery() == self.chunks)
        )
        if not transaction.execute(if_whole.values(kind=kind)).rowcount:
            raise LostWriteError("A part of an upload is gone.")


class StoredFile(NamedTuple):
    upload_id: str
    size: int


@dataclass(frozen=True)
class Uploads:
    engine: Engine
    most_bytes_per_owner: int

    def check_room(self, owner: int, size: int) -> None:
        """Refuse `size` more bytes if they would not fit."""
        if size:
            with self.engine.connect() as connection:
                _check_room(connection, owner, self.most_bytes_per_owner, size)

    @contextmanager
    def receive(
        self, owner: int, chunks: Iterable[bytes], is_dataset: bool = False
    ) -> Iterator[tuple[Connection, str]]:
        """Store the chunks, then yield the transaction that seals them, and the upload's id.

        What refers to the upload is written in that transaction, so both are kept or neither.
        """
        draft = self._store(owner, _within_limit(chunks), self.most_bytes_per_owner)
        try:
            with self.engine.begin() as sealing:
                lock_owner(sealing, owner)
                draft.seal(sealing, "dataset" if is_dataset else "job")
                yield sealing, draft.upload_id
        except BaseException:
            self._discard(draft.upload_id)
            raise

    @contextmanager
    def draft_file(self, owner: int, chunks: Iterable[bytes]) -> Iterator[Draft]:
        """Store what a job made. It is deleted unless it is sealed by the end.

        The job was accepted, so it may overdraw its owner's room.
        """
        draft = self._store(owner, chunks, _OVERDRAFT * self.most_bytes_per_owner)
        try:
            yield draft
        finally:
            self._discard(draft.upload_id)

    def _store(self, owner: int, chunks: Iterable[bytes], room: int) -> Draft:
        """Each chunk is committed on its own: one long write would block SQLite's heartbeats."""
        upload_id, size, position = uuid4().hex, 0, 0
        try:
            with self.engine.begin() as connection:
                new = {"id": upload_id, "owner_id": owner, "size": 0, "kind": "partial"}
                connection.execute(insert(uploads).values(**new, touched_at=Now()))
            for content in chunks:
                size += len(content)
                with unsynced(self.engine) as connection:
                    this = update(uploads).filter_by(id=upload_id)
                    connection.execute(this.values(size=size, touched_at=Now()))
                    _check_room(connection, owner, room)
                    chunk = {"upload_id": upload_id, "position": position, "content": content}
                    connection.execute(insert(upload_chunks), chunk)
                position += 1
        except BaseException:
            self._discard(upload_id)
            raise
        return Draft(upload_id, position)

    def _discard(self, upload_id: str) -> None:
        """Unless it is sealed. If this fails, the sweep finds the orphan."""
        with suppress(*OUTAGES), self.engine.begin() as connection:
            connection.execute(delete(uploads).filter_by(id=upload_id, kind="partial"))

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

    def files_of(self, job_id: str) -> dict[str, StoredFile]:
        query = select(files.c.name, uploads.c.id, uploads.c.size).join_from(files, uploads)
        with self.engine.connect() as connection:
            rows = connection.execute(query.where(files.c.job_id == job_id).order_by(files.c.name))
            return {name: StoredFile(upload_id, size) for name, upload_id, size in rows}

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
        """Delete the tables of jobs that ended long ago, and those that were never finished."""
        is_orphan = (uploads.c.kind == "partial") & (uploads.c.touched_at < Now(-_ORPHAN_SECONDS))
        ended = exists().where(
            jobs.c.upload_id == uploads.c.id, jobs.c.finished_at < Now(-keep_seconds)
        )
        is_old_file = (uploads.c.kind == "file") & (uploads.c.touched_at < Now(-keep_seconds))
        is_due = is_orphan | is_old_file | (uploads.c.kind == "job") & ended
        with self.engine.connect() as connection:
            due = connection.scalars(select(uploads.c.id).where(is_due)).all()
        for upload_id in due:  # One by one, to keep each write short.
            with self.engine.begin() as connection:
                connection.execute(delete(uploads).filter_by(id=upload_id).where(is_due))


def _check_room(connection: Connection, owner: int, room: int, coming: int = 0) -> None:
    stored = connection.scalar(select(func.sum(uploads.c.size)).filter_by(owner_id=owner))
    if (stored or 0) + coming > room:
        raise QuotaError(
            f"Your tables would take over {room:,} bytes. Delete some jobs or datasets, or raise "
            "MIFS_MAX_STORED_BYTES."
        )


def _within_limit(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        enforce("max_bytes", size := size + len(chunk))
        yield chunk


_DATASETS = select(
    uploads.c.id, uploads.c.size, uploads.c.touched_at.label("created_at")
).filter_by(kind="dataset")


def _find_dataset(connection: Connection, owner: int, dataset_id: str) -> Dataset:
    row = connection.execute(_DATASETS.filter_by(owner_id=owner, id=dataset_id)).first()
    if row is None:
        raise NotFoundError(f"There is no dataset {dataset_id}.")
    return Dataset.model_validate(row._asdict())
