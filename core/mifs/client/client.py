"""Run models on a MIFS server."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeGuard, Unpack, overload
from urllib.parse import quote
from uuid import uuid4

from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.base.scratch import scratch_file
from mifs.base.tolerant import read_tolerantly
from mifs.client.job import JOBS, RemoteJob
from mifs.client.transport import Transport
from mifs.jobs.schema import ID, Dataset, Job, Status
from mifs.keywords import (
    ClustersKeywords,
    EmbeddedKeywords,
    FilterKeywords,
    ImportanceKeywords,
    SelectionKeywords,
    SweepKeywords,
    WalkForwardKeywords,
    WrapperKeywords,
)
from mifs.models.classic.result import EmbeddedResult, FilterResult, WrapperResult
from mifs.models.clustering.result import ClustersResult, ImportanceResult
from mifs.models.registry import model_named
from mifs.models.result import Result
from mifs.models.stepwise.result import SelectionResult
from mifs.models.sweep.result import SweepResult
from mifs.models.walk_forward.result import WalkForwardResult
from mifs.table.notation import ReadOptions

if TYPE_CHECKING:
    from mifs.table.read.reader import Source

_DATASETS = "/models/v1/datasets"


class Client:
    """Runs models on a MIFS server. Bad input raises `InputError`, and all else `ServiceError`.

    Parameters
    ----------
    url
        The server. Default: MIFS_URL, or else http://127.0.0.1:8000.
    api_key
        Needed once the server has keys. Default: MIFS_API_KEY.
    patience : default 300
        The seconds for which a request is tried again while the server is away or asks for a pause.

    Examples
    --------
    >>> import mifs
    >>> with mifs.Client("http://127.0.0.1:8000") as client:
    ...     result = client.submit("mifs", "examples/strategy.csv", target_bins=3).result()
    >>> [pick.feature for pick in result.picks]
    ['momentum', 'spread']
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

    @overload
    def submit(
        self,
        model: Literal["mifs"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[SelectionKeywords],
    ) -> RemoteJob[SelectionResult]: ...
    @overload
    def submit(
        self,
        model: Literal["sweep"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[SweepKeywords],
    ) -> RemoteJob[SweepResult]: ...
    @overload
    def submit(
        self,
        model: Literal["walk-forward"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[WalkForwardKeywords],
    ) -> RemoteJob[WalkForwardResult]: ...
    @overload
    def submit(
        self,
        model: Literal["filter"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[FilterKeywords],
    ) -> RemoteJob[FilterResult]: ...
    @overload
    def submit(
        self,
        model: Literal["wrapper"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[WrapperKeywords],
    ) -> RemoteJob[WrapperResult]: ...
    @overload
    def submit(
        self,
        model: Literal["embedded"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[EmbeddedKeywords],
    ) -> RemoteJob[EmbeddedResult]: ...
    @overload
    def submit(
        self,
        model: Literal["clusters"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[ClustersKeywords],
    ) -> RemoteJob[ClustersResult]: ...
    @overload
    def submit(
        self,
        model: Literal["clustered-importance"],
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Unpack[ImportanceKeywords],
    ) -> RemoteJob[ImportanceResult]: ...
    @overload
    def submit(
        self,
        model: str,
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Any,
    ) -> RemoteJob[Result]: ...
    def submit(
        self,
        model: str,
        table: "Source | None" = None,
        *,
        dataset: str | None = None,
        **parameters: Any,
    ) -> RemoteJob[Result]:
        """Start a job, and return without waiting for it.

        Parameters
        ----------
        model
            A model's name, such as "mifs" or "filter".
        table
            A pandas, polars or Arrow frame, the path of a file, or what `mifs.read` returned.
        dataset
            The id that `upload` gave, in place of a table.
        **parameters
            The model's keywords, which `help(mifs.run)` lists.

        Examples
        --------
        >>> import mifs
        >>> with mifs.Client("http://127.0.0.1:8000") as client:
        ...     dataset = client.upload("examples/strategy.csv")
        ...     jobs = [client.submit("filter", dataset=dataset, horizon=h) for h in (1, 5)]
        ...     print([job.result().parameters.horizon for job in jobs])
        ...     client.delete_dataset(dataset)
        [1, 5]
        """
        if (table is None) == (dataset is None):
            raise InputError("Give either a table or a dataset.")
        chosen = model_named(model)
        parsed = chosen.parameters.parse(parameters)
        options = parsed.read_options
        # What was read here goes as Parquet, to which the options of its own file do not apply.
        spent = set() if table is None or _is_file(table) else set(options.of_the_file())
        given = parsed.model_dump(exclude_unset=True, exclude=spent)
        query = {name: json.dumps(v) if isinstance(v, dict) else v for name, v in given.items()}
        with nullcontext() if table is None else _as_file(table, options) as path:
            job = self._transport.request(
                "POST",
                f"/models/v1/{chosen.name}",
                path,
                params=query | ({"dataset": dataset} if dataset else {}),
                headers={"Idempotency-Key": uuid4().hex},  # A second try makes no second job.
            )
        return self.job(job["Id"])

    def job(self, job_id: str) -> RemoteJob[Result]:
        """The job with this id, such as one that another process submitted."""
        if not re.fullmatch(ID, job_id):
            raise InputError(f"There is no job {job_id!r}: an id is 32 digits and letters a to f.")
        return RemoteJob(job_id, self._transport)

    def jobs(self, status: Status | None = None) -> Iterator[Job]:
        """Your jobs, or those with this status, newest first. Pages are fetched as needed."""
        path = f"{JOBS}?status={quote(status)}" if status else JOBS
        while path:
            page = self._transport.request("GET", path)
            yield from (read_tolerantly(Job, job) for job in page["Jobs"])
            path = page["Next"]

    def upload(self, table: "Source") -> str:
        """Store a table for many jobs, and return the dataset's id."""
        with _as_file(table, ReadOptions()) as path:
            return str(self._transport.request("POST", _DATASETS, path, may_repeat=False)["Id"])

    def datasets(self) -> list[Dataset]:
        """Your stored datasets, newest first."""
        found = self._transport.request("GET", _DATASETS)["Datasets"]
        return [read_tolerantly(Dataset, dataset) for dataset in found]

    def delete_dataset(self, dataset: str) -> None:
        """Delete the dataset with this id. No unfinished job may need it."""
        self._transport.request("DELETE", f"{_DATASETS}/{quote(dataset, safe='')}")


def _is_file(table: "Source") -> TypeGuard[str | os.PathLike[str]]:
    """Whether it goes to the server as it is."""
    return isinstance(table, str | os.PathLike) and not Path(table).expanduser().is_dir()


@contextmanager
def _as_file(table: "Source", options: ReadOptions) -> Iterator[Path]:
    if not _is_file(table):
        from mifs.table.read.parquet import to_parquet
        from mifs.table.read.reader import read_table

        with scratch_file([to_parquet(read_table(table, options, Runtime()))]) as path:
            yield path
    elif (path := Path(table).expanduser()).is_file():
        yield path
    else:
        raise InputError(f"Cannot open the table: {str(path)!r} is not a file.")
