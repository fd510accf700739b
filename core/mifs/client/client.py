"""Run models on a MIFS server."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote
from uuid import uuid4

from mifs.base.errors import InputError, ServiceError
from mifs.base.files import File
from mifs.base.progress_bar import progress_bar
from mifs.base.runtime import Progress
from mifs.base.scratch import scratch_file
from mifs.base.spreadsheet_guard import GUARD
from mifs.base.tolerant import read_tolerantly
from mifs.client.refusals import as_error
from mifs.client.transport import Transport
from mifs.jobs.schema import ID, Dataset, Job, Status
from mifs.models.registry import model_named
from mifs.models.result import Result
from mifs.models.stored import open_result

if TYPE_CHECKING:
    import pandas as pd

    from mifs.table.read.reader import Source

_JOBS, _DATASETS = "/models/v1/jobs", "/models/v1/datasets"


class Client:
    """`url` and `api_key` default to MIFS_URL, or else the local server, and MIFS_API_KEY.

    While the server is away or asks for a pause, a request is tried again for `patience` seconds.
    Bad input raises `InputError`, and anything else `ServiceError`.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, patience: float = 300
    ) -> None:
        url = url or os.environ.get("MIFS_URL") or "http://127.0.0.1:8000"
        self._transport = Transport(url, api_key or os.environ.get("MIFS_API_KEY"), patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._transport.http.close()

    def submit(
        self,
        model: str,
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Any,
    ) -> "RemoteJob":
        """Start a job on a file, a DataFrame or a stored dataset."""
        if (table is None) == (dataset is None):
            raise InputError("Give either a table or a dataset.")
        chosen = model_named(model)
        query = chosen.parameters.parse(parameters).model_dump(exclude_unset=True)
        with nullcontext() if table is None else _as_file(table) as path:
            job = self._transport.request(
                "POST",
                f"/models/v1/{chosen.name}",
                path,
                params=query | ({"dataset": dataset} if dataset else {}),
                headers={
                    "Idempotency-Key": uuid4().hex
                },  # So that a second try makes no second job.
            )
        return self.job(job["Id"])

    def job(self, job_id: str) -> "RemoteJob":
        if not re.fullmatch(ID, job_id):
            raise InputError(f"There is no job {job_id!r}: an id is 32 digits and letters a to f.")
        return RemoteJob(job_id, self._transport)

    def jobs(self, status: Status | None = None) -> Iterator[Job]:
        """Newest first. Pages are fetched as they are needed."""
        path = f"{_JOBS}?status={quote(status)}" if status else _JOBS
        while path:
            page = self._transport.request("GET", path)
            yield from (read_tolerantly(Job, job) for job in page["Jobs"])
            path = page["Next"]

    def upload(self, table: "Source") -> str:
        """Store a table for many jobs, and return the dataset's id."""
        with _as_file(table) as path:
            return str(self._transport.request("POST", _DATASETS, path, may_repeat=False)["Id"])

    def datasets(self) -> list[Dataset]:
        return list(
            map(Dataset.model_validate, self._transport.request("GET", _DATASETS)["Datasets"])
        )

    def delete_dataset(self, dataset: str) -> None:
        self._transport.request("DELETE", f"{_DATASETS}/{quote(dataset, safe='')}")


@dataclass(frozen=True)
class RemoteJob:
    id: str
    _transport: Transport = field(repr=False)

    def status(self) -> Job:
        return read_tolerantly(Job, self._request("GET"))

    def result(self, progress: Progress | None = None) -> Result:
        """Wait for the result that a local run would give. A terminal or notebook shows a bar."""
        with nullcontext(progress) if progress else progress_bar() as show:
            while True:
                document = self._request("GET", params={"wait": 1})
                job = read_tolerantly(Job, document)
                if job.status == "succeeded":
                    result = open_result(job.model, document["Result"])
                    return result.with_files({name: self.file(name) for name in result.file_names})
                if job.error:
                    raise as_error(job.error)
                if job.status == "cancelled":
                    raise ServiceError(f"Job {self.id} was cancelled.")
                show(
                    *(
                        (job.progress.stage, job.progress.fraction)
                        if job.progress
                        else ("Queued", 0)
                    )
                )
                time.sleep(0.02)  # A server with too many waiters answers at once.

    def file(self, name: str) -> File:
        """A table that the job made. It is fetched when it is read."""
        return _RemoteFile(f"{_JOBS}/{self.id}/files/{quote(name, safe='')}", self._transport)

    def cancel(self) -> None:
        self._request("POST", "/cancel")

    def delete(self) -> None:
        self._request("DELETE")

    def _request(self, method: str, action: str = "", **options: Any) -> Any:
        return self._transport.request(method, f"{_JOBS}/{self.id}{action}", **options)


@dataclass(frozen=True)
class _RemoteFile(File):
    path: str
    transport: Transport = field(repr=False)

    def blocks(self) -> Iterator[bytes]:
        return self.transport.download(self.path)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        with scratch_file(self.blocks()) as path:  # NA is a ticker.
            frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        frame.columns = frame.columns.str.replace(GUARD, r"\1", regex=True)
        return frame.replace(GUARD, r"\1", regex=True)


@contextmanager
def _as_file(table: "Source") -> Iterator[Path]:
    if not isinstance(table, str | os.PathLike):
        from mifs.table.read.frames import to_parquet

        with scratch_file([to_parquet(table)]) as path:
            yield path
    elif (path := Path(table).expanduser()).is_file():
        yield path
    else:
        raise InputError(f"Cannot open the table: {str(path)!r} is not a file.")
