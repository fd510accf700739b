"""A job on a server: follow it, get its result, and end it."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast
from urllib.parse import quote

from pydantic import ValidationError

from mifs.base.errors import ServiceError
from mifs.base.files import File
from mifs.base.progress_bar import progress_bar
from mifs.base.runtime import Progress
from mifs.base.tolerant import read_tolerantly
from mifs.client.file import RemoteFile
from mifs.client.refusals import as_error
from mifs.client.transport import Transport
from mifs.jobs.schema import Job, JobProgress
from mifs.models.registry import MODELS
from mifs.models.result import Result
from mifs.models.stored import open_result

if TYPE_CHECKING:
    pass

JOBS = "/models/v1/jobs"

Outcome = TypeVar("Outcome", bound=Result, covariant=True)


@dataclass(frozen=True)
class RemoteJob(Generic[Outcome]):
    """A job on a server, from `Client.submit` or `Client.job`. Keep its `id` to find it again.

    Examples
    --------
    >>> import mifs
    >>> with mifs.Client("http://127.0.0.1:8000") as client:
    ...     job = client.submit("mifs", "examples/strategy.csv")
    ...     print(job.result().picks[0].feature, job.status().status)
    ...     job.delete()
    momentum succeeded
    """

    id: str
    _transport: Transport = field(repr=False)

    def status(self) -> Job:
        """The job's state now: its `status`, its `progress`, its times and its `error`."""
        return read_tolerantly(Job, self._request("GET"))

    def result(self, progress: Progress | None = None) -> Outcome:
        """Wait for the result that a local run would give.

        `progress` is called with a stage's name and the fraction of it that is done. Without it, a
        terminal or notebook shows a bar. A job that failed on bad input raises `InputError`, and
        one that failed otherwise or was cancelled raises `ServiceError`.
        """
        with nullcontext(progress) if progress else progress_bar() as show:
            while True:
                document = self._request("GET", params={"wait": 1})
                job = read_tolerantly(Job, document)
                if job.status == "succeeded":
                    return self._open(job.model, document["Result"])
                if job.error:
                    raise as_error(job.error)
                if job.status == "cancelled":
                    raise ServiceError(f"Job {self.id} was cancelled.")
                if job.finished_at:  # In a way that only a later version knows.
                    raise ServiceError(f"Job {self.id} ended as {job.status}, with no result.")
                now = job.progress or JobProgress(stage="Queued")
                show(now.stage, now.fraction)
                time.sleep(0.02)  # A server with too many waiters answers at once.

    def file(self, name: str) -> File:
        """The table of this name that the job made. It is fetched when it is read."""
        return RemoteFile(f"{JOBS}/{self.id}/files/{quote(name, safe='')}", self._transport)

    def cancel(self) -> None:
        """Stop the job. One that has succeeded or failed already raises `InputError`."""
        self._request("POST", "/cancel")

    def delete(self) -> None:
        """Stop the job, and delete it with its table, its result and its files."""
        self._request("DELETE")

    def _open(self, model: str, document: dict[str, Any]) -> Outcome:
        unreadable = ServiceError(f"This version cannot read job {self.id}. Upgrade MIFS here.")
        if model not in MODELS:
            raise unreadable
        try:
            result = open_result(model, document)
        except ValidationError as invalid:
            raise unreadable from invalid
        return cast(Outcome, result.with_files({n: self.file(n) for n in result.file_names}))

    def _request(self, method: str, action: str = "", **options: Any) -> Any:
        return self._transport.request(method, f"{JOBS}/{self.id}{action}", **options)
