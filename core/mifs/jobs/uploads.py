"""Tables as they were sent, kept in the database so that hosts need share no disk."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from sqlalchemy import Connection, Engine, delete, insert, select, update

from mifs.jobs.database import OUTAGES, Now
from mifs.jobs.tables import upload_chunks, uploads
from mifs.limits import enforce

CHUNK_BYTES = 4 << 20
_ORPHAN_SECONDS = 600


@dataclass(frozen=True)
class Uploads:
    engine: Engine

    @contextmanager
    def receive(self, chunks: Iterable[bytes]) -> Iterator[tuple[Connection, str]]:
        """Store the chunks, then yield the transaction that seals them, and the upload's id.

        What refers to the upload is written in that transaction, so both are kept or neither.
        Each chunk is committed on its own: one long write would block SQLite's heartbeats.
        """
        upload_id, size = uuid4().hex, 0
        this = uploads.c.id == upload_id
        try:
            with self.engine.begin() as connection:
                new = {"id": upload_id, "size": 0, "is_sealed": False, "touched_at": Now()}
                connection.execute(insert(uploads).values(new))
            for position, content in enumerate(chunks):
                size += len(content)
                enforce("max_bytes", size)
                with self.engine.begin() as connection:
                    chunk = {"upload_id": upload_id, "position": position, "content": content}
                    connection.execute(insert(upload_chunks), chunk)
                    connection.execute(
                        update(uploads).where(this).values(size=size, touched_at=Now())
                    )
            with self.engine.begin() as connection:
                connection.execute(update(uploads).where(this).values(is_sealed=True))
                yield connection, upload_id
        except BaseException:
            # If this fails too, the sweep finds the orphan.
            with suppress(*OUTAGES), self.engine.begin() as connection:
                connection.execute(delete(uploads).where(this, ~uploads.c.is_sealed))
            raise

    def read(self, upload_id: str) -> Iterator[bytes]:
        for position in count():
            with self.engine.connect() as connection:
                content = connection.scalar(
                    select(upload_chunks.c.content).filter_by(
                        upload_id=upload_id, position=position
                    )
                )
            if content is None:
                return
            yield content

    def sweep(self) -> None:
        """Delete what an API that died in mid-upload left behind."""
        with self.engine.begin() as connection:
            is_orphan = ~uploads.c.is_sealed & (uploads.c.touched_at < Now(-_ORPHAN_SECONDS))
            connection.execute(delete(uploads).where(is_orphan))
