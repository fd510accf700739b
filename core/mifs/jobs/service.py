"""The stores and the queue of one deployment, and the submission that spans them."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from mifs.jobs.database import OUTAGES, connect
from mifs.jobs.keys import Keys
from mifs.jobs.pieces import Pieces
from mifs.jobs.queue import Queue
from mifs.jobs.records import Earlier, JobRecords, Order
from mifs.jobs.schedule import Schedule
from mifs.jobs.schema import Job
from mifs.jobs.settings import Settings
from mifs.jobs.storage.choice import open_store
from mifs.jobs.transitions import Transitions
from mifs.jobs.uploads import Uploads


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = connect(settings.database)
        self.jobs = JobRecords(self.engine, settings.max_queued_jobs)
        self.transitions = Transitions(self.engine, settings.lease_seconds)
        self.schedule = Schedule(self.engine)
        self.keys = Keys(self.engine)
        self.queue = Queue(settings)

    @cached_property
    def uploads(self) -> Uploads:
        """Opened at first use, since the store is found from the migrated database."""
        store = open_store(self.settings, self.engine)
        return Uploads(self.engine, store, self.settings.max_stored_bytes)

    @property
    def pieces(self) -> Pieces:
        return Pieces(self.uploads)

    def check_room(self, owner: int, size: int, idempotency_key: str | None) -> None:
        """Refuse a job that a cap has no room for, unless it may repeat one that was accepted."""
        with self.engine.connect() as connection:
            if self.jobs.earlier(connection, owner, idempotency_key):
                return
            self.jobs.check_room(connection, owner)
        self.uploads.check_room(owner, size)

    def submit(self, order: Order, table: Iterable[bytes] | str) -> Job:
        """Commit, then publish. `table` is the chunks of an upload, or a dataset's id."""
        fingerprint = _Fingerprint(order, table)
        with self.engine.connect() as connection:
            earlier = self.jobs.earlier(connection, order.owner, order.idempotency_key)
        if earlier:
            return earlier.if_same(fingerprint.finish())

        if isinstance(table, str):
            source = self.uploads.hold_dataset(order.owner, table)
        else:
            source = self.uploads.receive(order.owner, fingerprint.chunks)
        try:
            with source as (transaction, upload_id):
                if earlier := self.jobs.earlier(transaction, order.owner, order.idempotency_key):
                    raise _Overtaken(earlier)
                job = self.jobs.add(transaction, order, upload_id, fingerprint.finish())
        except _Overtaken as overtaken:
            return overtaken.by.if_same(fingerprint.finish())
        self.publish(job.id)  # The job is accepted whether or not the broker is up.
        return job

    def cancel_job(self, job_id: str) -> None:
        """Unless it has ended. Its workers find their claims gone."""
        if self.transitions.cancel(job_id):
            self.pieces.delete_spent()

    def delete_job(self, owner: int, job_id: str) -> None:
        """With all that it stored. Its workers find their claims gone."""
        self.uploads.delete_objects(self.jobs.delete(owner, job_id))
        self.pieces.delete_spent()

    def publish(self, job_id: str) -> bool:
        if self.queue.publish(job_id):
            return True
        with suppress(*OUTAGES):  # It only hastens the reconciler.
            self.schedule.mark_unpublished(job_id)
        return False


class _Overtaken(Exception):
    """A request with the same idempotency key got in first. Raised to undo this one's upload."""

    def __init__(self, by: Earlier) -> None:
        self.by = by


class _Fingerprint:
    """Tells a repeated request from another. The table is summed as it passes through `chunks`."""

    def __init__(self, order: Order, table: Iterable[bytes] | str) -> None:
        self._order, self._size, self._checksum = order, 0, 0
        self.chunks = self._summed([table.encode()] if isinstance(table, str) else table)

    def finish(self) -> str:
        for _ in self.chunks:
            pass
        request = [self._order.model, self._order.parameters, self._size, self._checksum]
        return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()

    def _summed(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self._order.idempotency_key:
                self._size, self._checksum = (
                    self._size + len(chunk),
                    zlib.crc32(chunk, self._checksum),
                )
            yield chunk
