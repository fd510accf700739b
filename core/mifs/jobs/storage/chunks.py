"""A store in the database itself, so that a cluster needs no third server."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from sqlalchemy import Engine, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from mifs.jobs.database import LostWriteError, unsynced
from mifs.jobs.storage.store import Store
from mifs.jobs.tables import storage, upload_chunks, uploads


@dataclass(frozen=True)
class ChunkStore(Store):
    """An object needs the row in `uploads` that it is named after, and goes with it."""

    engine: Engine

    def __str__(self) -> str:
        return "the database"

    def create(self) -> None:
        """The migrations have made its table."""

    def exists(self) -> bool:
        with self.engine.connect() as connection:
            return not connection.scalar(select(storage.c.is_outside))

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        """Only the last commit waits for the disk. It counts the chunks, which a crash may lose."""
        written = 0
        for content in chunks:
            chunk = {"upload_id": name, "position": written, "content": content}
            try:
                with unsynced(self.engine) as connection:
                    connection.execute(insert(upload_chunks), chunk)
            except IntegrityError:
                raise LostWriteError("An unfinished upload is gone.") from None
            written += 1
        stored = select(func.count()).where(upload_chunks.c.upload_id == name).scalar_subquery()
        if_whole = update(uploads).filter_by(id=name).where(stored == written)
        with self.engine.begin() as connection:
            if not connection.execute(if_whole.values(size=uploads.c.size)).rowcount:
                raise LostWriteError("A part of an upload is gone.")

    def read(self, name: str) -> Iterator[bytes]:
        for position in count():
            query = select(upload_chunks.c.content).filter_by(upload_id=name, position=position)
            with self.engine.connect() as connection:
                content = connection.scalar(query)
            if content is None:
                return
            yield content

    def delete(self, name: str) -> None:
        with self.engine.begin() as connection:
            connection.execute(delete(upload_chunks).filter_by(upload_id=name))

    def sizes(self) -> dict[str, int]:
        name, size = upload_chunks.c.upload_id, func.sum(func.length(upload_chunks.c.content))
        with self.engine.connect() as connection:
            return dict(connection.execute(select(name, size).group_by(name)).all())
