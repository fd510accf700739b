"""Parsed datasets as Arrow files, which all of a worker's jobs map and none copies."""

import hashlib
import logging
import os
import pickle
import shutil
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
from filelock import FileLock, Timeout

from mifs.table.column_set import ColumnSet
from mifs.table.notation import ReadOptions
from mifs.table.table import Table

_REST = b"mifs.table"  # All of a Table but its columns.
_MOST_WAIT_SECONDS = 300  # The job that is parsing may be frozen.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableCache:
    """A dataset never changes, so its id stands for its content. No fault here fails a job."""

    folder: Path
    most_bytes: int

    def clear(self) -> None:
        """An earlier process may have read by other rules and limits, or lost its power."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def get(self, dataset_id: str, options: ReadOptions) -> Table | None:
        path = self._path(dataset_id, options)
        try:
            os.utime(path, ns=(time.time_ns(),) * 2)  # The system would use a coarser clock.
            with pa.memory_map(str(path)) as file:
                arrow = pa.ipc.open_stream(file).read_all()
        except (OSError, pa.ArrowException):
            return None
        rest: Table = pickle.loads(arrow.schema.metadata[_REST])
        columns = dict(zip(arrow.column_names, arrow.columns, strict=True))
        return replace(rest, columns=ColumnSet(columns))

    def put(self, dataset_id: str, options: ReadOptions, table: Table) -> None:
        """Keep the table if it fits, at the cost of those that were used longest ago."""
        rest = pickle.dumps(replace(table, columns=ColumnSet({})))
        arrow = pa.table(dict(table.columns), metadata={_REST: rest})
        path = self._path(dataset_id, options)
        unfinished = path.with_suffix(f".{uuid4().hex}")
        try:
            if self._make_room(arrow.nbytes + len(rest)):
                with pa.ipc.new_stream(str(unfinished), arrow.schema) as file:
                    file.write_table(arrow)
                unfinished.replace(path)
        except (OSError, pa.ArrowException) as error:
            log.warning("The parsed dataset cannot be kept: %s", error)
            _remove(unfinished)

    @contextmanager
    def turn(self, dataset_id: str, while_waiting: Callable[[], None]) -> Iterator[None]:
        """Of the jobs that start on one dataset together, one parses it and the rest wait."""
        lock = FileLock(self.folder / f"{dataset_id}.lock")
        deadline = time.monotonic() + _MOST_WAIT_SECONDS
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        while not _may_go_ahead(lock) and time.monotonic() < deadline:
            while_waiting()
        try:
            yield
        finally:
            lock.release()

    def dataset_ids(self) -> set[str]:
        return {path.name.partition(".")[0] for path in self.folder.glob("*")}

    def forget(self, dataset_ids: Container[str]) -> None:
        for path in self.folder.glob("*"):
            if path.name.partition(".")[0] in dataset_ids:
                _remove(path)

    def _path(self, dataset_id: str, options: ReadOptions) -> Path:
        reading = hashlib.sha256(repr(options).encode()).hexdigest()[:32]
        return self.folder / f"{dataset_id}.{reading}.arrow"

    def _make_room(self, size: int) -> bool:
        """It never takes over half of what is free, since the database may be on the same disk."""
        if size > self.most_bytes:
            return False
        entries = []
        for path in self.folder.glob("*.*.*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        taken = size
        for _, entry_size, path in sorted(entries, reverse=True):
            taken += entry_size
            if taken > self.most_bytes:
                _remove(path)
        return 2 * size < shutil.disk_usage(self.folder).free


def _may_go_ahead(lock: FileLock) -> bool:
    """False while another job holds the lock."""
    try:
        lock.acquire(timeout=0.2, poll_interval=0.01)
    except OSError as error:
        return not isinstance(error, Timeout)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a file that a job has mapped.
        path.unlink()
