"""What finished parts found. A small piece lies in its part's row, and a large one in the store."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

from sqlalchemy import select

from mifs.base.runtime import batches
from mifs.jobs.database import OUTAGES
from mifs.jobs.storage.store import CHUNK_BYTES
from mifs.jobs.tables import parts
from mifs.jobs.uploads import IS_SPENT_PIECE, Draft, Uploads

MOST_BYTES_IN_A_ROW = 128 << 10  # An object costs more writes than a tiny part is worth.


@dataclass(frozen=True)
class Pieces:
    uploads: Uploads

    def draft(self, owner: int, content: bytes) -> AbstractContextManager[bytes | Draft]:
        """What `Transitions.finish_part` takes. It is not held to its owner's room."""
        if len(content) <= MOST_BYTES_IN_A_ROW:
            return nullcontext(content)
        chunks = (content[chunk] for chunk in batches(len(content), CHUNK_BYTES))
        return self.uploads.provisional(owner, chunks, room=None)

    def read(self, job_id: str) -> Iterator[bytes]:
        """In the order of their parts. A job that has ended has none."""
        finished = select(parts.c.piece, parts.c.upload_id).filter_by(
            job_id=job_id, status="succeeded"
        )
        with self.uploads.engine.connect() as connection:
            rows = connection.execute(finished.order_by(parts.c.number)).all()
        for content, upload_id in rows:
            yield b"".join(self.uploads.read(upload_id)) if upload_id else content

    def delete_spent(self) -> None:
        """Delete those of the jobs that are over. If it fails, the sweep finds them."""
        with suppress(*OUTAGES):
            self.uploads.delete_where(IS_SPENT_PIECE)
