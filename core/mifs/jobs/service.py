"""The stores and the queue of one deployment."""

from collections.abc import Iterable
from contextlib import suppress

from mifs.jobs.database import OUTAGES, connect
from mifs.jobs.queue import Queue
from mifs.jobs.schema import Job
from mifs.jobs.settings import Settings
from mifs.jobs.store import JobStore
from mifs.jobs.uploads import Uploads
from mifs.parameters import Parameters


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = connect(settings.database)
        self.jobs = JobStore(self.engine, settings.lease_seconds)
        self.uploads = Uploads(self.engine)
        self.queue = Queue(settings)

    def submit(self, model: str, parameters: Parameters, chunks: Iterable[bytes]) -> Job:
        """Commit, then publish. The job is accepted whether or not the broker is up."""
        with self.uploads.receive(chunks) as (transaction, upload_id):
            job = self.jobs.add(transaction, model, parameters.to_dict(), upload_id)
        self.publish(job.id)
        return job

    def publish(self, job_id: str) -> bool:
        if self.queue.publish(job_id):
            return True
        with suppress(*OUTAGES):  # It only hastens the reconciler.
            self.jobs.mark_unpublished(job_id)
        return False
