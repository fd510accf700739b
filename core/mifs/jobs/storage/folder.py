"""A store in a folder. obstore has one too, but it does not wait for the disk."""

import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from mifs.base.scratch import blocks_of
from mifs.jobs.database import StoreError
from mifs.jobs.storage.store import CHUNK_BYTES, Store


@dataclass(frozen=True)
class FolderStore(Store):
    folder: Path

    def __str__(self) -> str:
        return str(self.folder)

    def create(self) -> None:
        with _as_outage():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for parent in self.folder.parents[:2]:
                sync_folder(parent)

    def exists(self) -> bool:
        with _as_outage():
            return self.folder.is_dir()

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        unfinished = self.folder / f"{name}.{uuid4().hex}"
        with _as_outage():
            file = unfinished.open("xb")
        try:
            _write_and_sync(file, chunks)
            with _as_outage():
                file.close()
                unfinished.replace(self.folder / name)
                sync_folder(self.folder)
        except BaseException:
            for clean_up in (file.close, unfinished.unlink):
                with suppress(OSError):
                    clean_up()
            raise

    def read(self, name: str) -> Iterator[bytes]:
        with _as_outage(), suppress(FileNotFoundError), self.path(name).open("rb") as file:
            yield from blocks_of(file, CHUNK_BYTES)

    def delete(self, name: str) -> None:
        with _as_outage():
            self.path(name).unlink(missing_ok=True)

    def sizes(self) -> dict[str, int]:
        sizes = {}
        with _as_outage():
            for path in self.folder.iterdir():
                with suppress(FileNotFoundError):
                    sizes[path.name] = path.stat().st_size
        return sizes

    def path(self, name: str) -> Path:
        return self.folder / name


def _write_and_sync(file: BinaryIO, chunks: Iterable[bytes]) -> None:
    """The disk works while the next chunks arrive, so the last sync has little left to do."""
    syncing: Future[None] | None = None
    with ThreadPoolExecutor(1) as disk:
        for number, chunk in enumerate(chunks):  # Their errors are not the store's.
            with _as_outage():
                file.write(chunk)
                if syncing and syncing.done():
                    syncing.result()  # The system reports an error only once.
                    syncing = None
                if number and not syncing:
                    syncing = disk.submit(os.fsync, file.fileno())
        with _as_outage():
            file.flush()
            os.fsync(file.fileno())
            if syncing:
                syncing.result()


def sync_folder(folder: Path) -> None:
    """Make the names in it durable. Windows cannot open a folder, and journals them itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(error) from error
