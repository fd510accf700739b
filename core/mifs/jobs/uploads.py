"""Tables, sent or made by jobs. Each is a row, and an object in the store under the row's id.

The row comes first, as a draft. The object is then written and synced, and only then is the row
sealed. To delete, the row goes first. So a sealed row always has its object, and an object that no
row names is never needed again.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from mifs.jobs.database import OUTAGES, LostWriteError, Now, StoreError, unsynced
from mifs.jobs.keys import lock_owner
from mifs.jobs.refusals import ConflictError, LostTableError, NotFoundError, QuotaError
from mifs.jobs.schema import ID, UNFINISHED, Dataset
from mifs.jobs.storage.store import CHUNK_BYTES, Store
from mifs.jobs.tables import files, jobs, parts, uploads

IS_DRAFT = uploads.c.kind == "partial"
_IS_PIECE = uploads.c.kind == "piece"
IS_SPENT_PIECE = _IS_PIECE & ~exists().where(parts.c.upload_id == uploads.c.id)
IS_TABLE = ~IS_DRAFT & ~_IS_PIECE
_ORPHAN_SECONDS = 600
_OVERDRAFT = 2


class Draft(NamedTuple):
    """An upload that belongs to nothing yet."""

    upload_id: str

    def seal(
        self, transaction: Connection, kind: Literal["job", "dataset", "file", "piece"]
    ) -> None:
        self.change(transaction, kind=kind)

    def change(self, transaction: Connection, **values: Any) -> None:
        """The sweep may have taken the draft, or a crash of the database may have lost it."""
        this = update(uploads).filter_by(id=self.upload_id)
        if not transaction.execute(this.values(values)).rowcount:
            raise LostWriteError("An unfinished upload is gone.")


class StoredFile(NamedTuple):
    upload_id: str
    size: int


@dataclass(frozen=True)
class Uploads:
    engine: Engine
    store: Store
    most_bytes_per_owner: int

    def check_room(self, owner: int, size: int) -> None:
        """Refuse `size` more bytes if they would not fit."""
        if size:
            with self.engine.connect() as connection:
                _check_room(connection, owner, self.most_bytes_per_owner, size)

    def check_store(self) -> None:
        """A store that has vanished, such as a disk that is not mounted, is an outage."""
        if not self.store.exists():
            raise StoreError(f"The tables are not in {self.store}.")

    @contextmanager
    def receive(
        self, owner: int, chunks: Iterable[bytes], is_dataset: bool = False
    ) -> Iterator[tuple[Connection, str]]:
        """Store the chunks, then yield the transaction that seals them, and the upload's id.

        What refers to the upload is written in that transaction, so both are kept or neither.
        """
        draft = self.draft(uuid4().hex, owner, chunks, self.most_bytes_per_owner)
        try:
            with self.engine.begin() as sealing:
                lock_owner(sealing, owner)
                draft.seal(sealing, "dataset" if is_dataset else "job")
                yield sealing, draft.upload_id
        except BaseException:
            self._discard(draft)
            raise

    def draft_file(self, owner: int, chunks: Iterable[bytes]) -> AbstractContextManager[Draft]:
        """Store a job's file. The job was accepted, so it may overdraw its owner's room."""
        return self.provisional(owner, chunks, _OVERDRAFT * self.most_bytes_per_owner)

    @contextmanager
    def provisional(self, owner: int, chunks: Iterable[bytes], room: int | None) -> Iterator[Draft]:
        """Store what a job made. It is deleted unless it is sealed by the end."""
        draft = self.draft(uuid4().hex, owner, chunks, room)
        try:
            yield draft
        finally:
            self._discard(draft)

    def draft(self, upload_id: str, owner: int, chunks: Iterable[bytes], room: int | None) -> Draft:
        """Store the chunks. Each counts against the owner's room before it is written."""
        draft = Draft(upload_id)

        def counted() -> Iterator[bytes]:
            size = 0
            for chunk in chunks:
                size += len(chunk)
                with unsynced(self.engine) as connection:
                    draft.change(connection, size=size, touched_at=Now())
                    if room is not None:
                        _check_room(connection, owner, room)
                yield chunk

        try:
            with unsynced(self.engine) as connection:
                new = {"id": upload_id, "owner_id": owner, "size": 0, "kind": "partial"}
                connection.execute(insert(uploads).values(**new, touched_at=Now()))
            self.store.write(upload_id, counted())
        except BaseException:
            self._discard(draft)
            raise
        return draft

    def _discard(self, draft: Draft) -> None:
        """Unless it is sealed, as it may be even if its commit raised."""
        with suppress(*OUTAGES):  # The sweep finds what is left.
            self.delete_where(IS_DRAFT & (uploads.c.id == draft.upload_id))

    @contextmanager
    def hold_dataset(self, owner: int, dataset_id: str) -> Iterator[tuple[Connection, str]]:
        """Like `receive`, for a stored dataset: nothing else deletes it during the transaction."""
        with self.engine.begin() as connection:
            lock_owner(connection, owner)
            yield connection, _find_dataset(connection, owner, dataset_id).id

    def read(self, upload_id: str) -> Iterator[bytes]:
        """The table in chunks. If they do not add up to it, this ends with LostTableError."""
        size, seen = self._size(upload_id), 0
        for chunk in self.store.read(upload_id):
            seen += len(chunk)
            yield chunk
        if seen != size:
            self.check_store()
            raise LostTableError

    def head(self, upload_id: str) -> bytes:
        """The table's first chunk."""
        return next(self.read(upload_id), b"")[:CHUNK_BYTES]

    def path(self, upload_id: str) -> Path | None:
        """The table's own file, if the store is a folder and has it whole."""
        if path := self.store.path(upload_id):
            with suppress(OSError):
                return path if path.stat().st_size == self._size(upload_id) else None
        return None

    def _size(self, upload_id: str) -> int:
        with self.engine.connect() as connection:
            size: int | None = connection.scalar(select(uploads.c.size).filter_by(id=upload_id))
        if size is None:
            raise LostTableError
        return size

    def sealed(self, connection: Connection | None = None) -> dict[str, int]:
        """The size of each upload that is neither a draft nor a piece, newest first."""
        if connection is None:
            with self.engine.connect() as own:
                return self.sealed(own)
        query = select(uploads.c.id, uploads.c.size).where(IS_TABLE)
        return dict(connection.execute(query.order_by(uploads.c.touched_at.desc())).all())

    def lost(self) -> set[str]:
        """The uploads that the store does not have whole."""
        before, stored = self.sealed(), self.store.sizes()
        missing = {name for name, size in before.items() if stored.get(name, 0) != size}
        return missing & self.sealed().keys()  # Some may have been deleted meanwhile.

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

    def datasets_among(self, upload_ids: Iterable[str]) -> set[str]:
        with self.engine.connect() as connection:
            return set(connection.scalars(_DATASETS.where(uploads.c.id.in_(upload_ids))))

    def delete_dataset(self, owner: int, dataset_id: str) -> None:
        is_needed = exists().where(jobs.c.upload_id == dataset_id, jobs.c.status.in_(UNFINISHED))
        with self.hold_dataset(owner, dataset_id) as (transaction, _):
            if transaction.scalar(select(is_needed)):
                raise ConflictError("Unfinished jobs need this dataset. Wait, or cancel them.")
            transaction.execute(delete(uploads).filter_by(id=dataset_id))
        self.delete_objects([dataset_id])

    def sweep(self, keep_seconds: float) -> None:
        """Delete the tables of jobs that ended long ago, spent pieces, and stale drafts."""
        is_orphan = IS_DRAFT & (uploads.c.touched_at < Now(-_ORPHAN_SECONDS))
        ended = exists().where(
            jobs.c.upload_id == uploads.c.id, jobs.c.finished_at < Now(-keep_seconds)
        )
        is_old_file = (uploads.c.kind == "file") & (uploads.c.touched_at < Now(-keep_seconds))
        is_old_table = (uploads.c.kind == "job") & ended
        self.delete_where(is_orphan | is_old_file | is_old_table | IS_SPENT_PIECE)

    def sweep_store(self) -> None:
        """Delete the objects that no row names, as after a crash between the two deletions."""
        names = self.store.sizes()  # First, so that a row which is missing below is gone for good.
        with self.engine.connect() as connection:
            is_draft = dict(connection.execute(select(uploads.c.id, IS_DRAFT)).all())
        for name in names:
            stem = name.partition(".")[0]
            if re.fullmatch(ID, stem) and name not in is_draft and not is_draft.get(stem):
                self.store.delete(name)

    def delete_where(self, is_due: ColumnElement[bool]) -> None:
        """Delete uploads one by one, to keep each write short."""
        with self.engine.connect() as connection:
            due = connection.scalars(select(uploads.c.id).where(is_due)).all()
        for upload_id in due:
            this = delete(uploads).filter_by(id=upload_id).where(is_due)
            with self.engine.begin() as connection:
                deleted = connection.scalars(this.returning(uploads.c.id)).all()
            self.delete_objects(deleted)

    def delete_objects(self, upload_ids: Iterable[str]) -> None:
        """Call once their rows are gone. If it fails, the sweep finds them."""
        with suppress(*OUTAGES):
            for upload_id in upload_ids:
                self.store.delete(upload_id)


def _check_room(connection: Connection, owner: int, room: int, coming: int = 0) -> None:
    sizes = select(func.sum(uploads.c.size)).filter_by(owner_id=owner)
    stored = connection.scalar(sizes.where(~_IS_PIECE))
    if (stored or 0) + coming > room:
        raise QuotaError(
            f"Your tables would take over {room:,} bytes. Delete some jobs or datasets, or raise "
            "MIFS_MAX_STORED_BYTES."
        )


_DATASETS = select(
    uploads.c.id, uploads.c.size, uploads.c.touched_at.label("created_at")
).filter_by(kind="dataset")


def _find_dataset(connection: Connection, owner: int, dataset_id: str) -> Dataset:
    row = connection.execute(_DATASETS.filter_by(owner_id=owner, id=dataset_id)).first()
    if row is None:
        raise NotFoundError(f"There is no dataset {dataset_id}.")
    return Dataset.model_validate(row._asdict())
