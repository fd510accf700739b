"""A backup is the data folder of an embedded service, whichever database and store it came from.

So the migrations bring an old one up to date, and it can be restored to any kind of deployment.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import mifs_migrations
from mifs.base.errors import SettingsError
from mifs.jobs.copying import copy_service
from mifs.jobs.service import Service
from mifs.jobs.settings import DATABASE_FILE, Settings
from mifs.jobs.storage.choice import TABLES_FOLDER
from mifs.jobs.storage.folder import sync_folder
from mifs_cli.opening import plain_outages
from mifs_migrations.moving import move_tables


def write(service: Service, folder: Path) -> set[str]:
    """The folder gets its name only once it is whole. Returns the ids of lost uploads."""
    if folder.exists():
        raise SettingsError(f"{folder} exists already. Name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    unfinished = Path(mkdtemp(prefix=f"{folder.name}.unfinished-", dir=folder.parent))
    try:
        with plain_outages("back up"), _embedded(unfinished) as backup:
            move_tables(backup.engine, backup.uploads.store)
            lost = copy_service(service, backup)
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    sync_folder(folder.parent)
    return lost


def restore(folder: Path, service: Service) -> set[str]:
    """The backup may be read-only, and stays as it is. Returns the ids of the uploads it lacks."""
    if not all((folder / name).exists() for name in (DATABASE_FILE, TABLES_FOLDER)):
        raise SettingsError(f"{folder} is no backup. Name a folder that mifs backup made.")
    with plain_outages("restore"), TemporaryDirectory() as scratch:
        for name in (DATABASE_FILE, f"{DATABASE_FILE}-wal"):
            if (folder / name).exists():
                shutil.copyfile(folder / name, Path(scratch, name))
        with _embedded(Path(scratch), (folder / TABLES_FOLDER).as_uri()) as backup:
            return copy_service(backup, service)


@contextmanager
def _embedded(data_dir: Path, storage_url: str | None = None) -> Iterator[Service]:
    service = Service(Settings(data_dir=data_dir, database_url=None, storage_url=storage_url))
    try:
        mifs_migrations.upgrade(service.engine)
        yield service
    finally:
        service.engine.dispose()
