"""A job's table, from the store to something that a model can read."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from mifs.base.errors import InputError
from mifs.base.limits import highest_size_limit
from mifs.base.runtime import Progress, Runtime
from mifs.base.scratch import scratch_file
from mifs.jobs.database import StoreError
from mifs.jobs.service import Service
from mifs.jobs.storage.choice import database_id
from mifs.table.notation import ReadOptions
from mifs.table.read.body import unwrap_head
from mifs.table.read.reader import Source, read_table
from mifs.table.table import Table
from mifs_worker.table_cache import TableCache


class Sources:
    """Made once, as a worker starts."""

    def __init__(self, service: Service) -> None:
        self._uploads, settings = service.uploads, service.settings
        folder = settings.data_dir / "cache" / database_id(service.engine)
        self._cache = TableCache(folder, settings.cache_bytes)
        self._cache.clear()

    @contextmanager
    def open(self, upload_id: str, options: ReadOptions, runtime: Runtime) -> Iterator[Source]:
        """A dataset comes parsed, and any other table as a file."""
        if table := self._cache.get(upload_id, options):
            yield table
        elif self._is_worth_keeping(upload_id):
            yield self._parse_once(upload_id, options, runtime)
        else:
            with self._file(upload_id, runtime) as path:
                yield path

    def forget_deleted(self) -> None:
        """Delete the parsed copies of the datasets that their owners have deleted."""
        if cached := self._cache.dataset_ids():
            self._cache.forget(cached - self._uploads.datasets_among(cached))

    def _is_worth_keeping(self, upload_id: str) -> bool:
        """Parquet needs no parsing."""
        if not (self._cache.most_bytes and self._uploads.datasets_among([upload_id])):
            return False
        return unwrap_head(self._uploads.head(upload_id)).format != "parquet"

    def _parse_once(self, dataset_id: str, options: ReadOptions, runtime: Runtime) -> Table:
        with self._cache.turn(dataset_id, lambda: runtime.progress("Waiting for the table", 0)):
            if table := self._cache.get(dataset_id, options):
                return table
            with self._file(dataset_id, runtime) as path:
                table = read_table(path, options, runtime)
            self._cache.put(dataset_id, options, table)
        return self._cache.get(dataset_id, options) or table  # Mapped, it takes no memory of ours.

    def _file(self, upload_id: str, runtime: Runtime) -> AbstractContextManager[Path]:
        """A file in a folder is read where it lies."""
        if path := self._uploads.path(upload_id):
            return _in_the_store(path)
        chunks = watched(self._uploads.read(upload_id), "Fetching the table", runtime.progress)
        return scratch_file(chunks, highest_size_limit())


@contextmanager
def _in_the_store(path: Path) -> Iterator[Path]:
    """The readers blame a failed read on the file's sender, but here it is the store's fault."""
    try:
        yield path
    except InputError as error:
        if isinstance(error.__context__, OSError) and error.__context__.errno:
            raise StoreError(error.__context__) from error
        raise


def watched(chunks: Iterable[bytes], stage: str, progress: Progress) -> Iterator[bytes]:
    """Lets the job be stopped between two chunks."""
    for chunk in chunks:
        progress(stage, 0)
        yield chunk
