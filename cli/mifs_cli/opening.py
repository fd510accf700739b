"""Opens the service, so that a wrong set-up stops a process at its start, in plain words."""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Literal

import mifs_migrations
from mifs.base.errors import SettingsError
from mifs.base.limits import limits
from mifs.jobs.database import OUTAGES
from mifs.jobs.service import Service
from mifs.jobs.settings import DATABASE_FILE, Settings
from mifs_cli.logs import set_up_logging
from mifs_migrations.moving import move_tables, require_moved

log = logging.getLogger(__name__)


def open_database(migrate: Literal["never", "always", "if embedded"] = "never") -> Service:
    """Check the settings and the schema, and leave the store alone."""
    settings = Settings.load()
    limits()
    set_up_logging(settings.log_level)
    service = Service(settings)
    with plain_outages(f"open the database {settings.database}"):
        if not settings.database_url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if migrate == "always" or (migrate == "if embedded" and not settings.database_url):
            _warn_of_a_new_database(settings)
            mifs_migrations.upgrade(service.engine)
            service.queue.create()
        mifs_migrations.require_current(service.engine)
    return service


def open_service() -> Service:
    """Check the settings, the schema and the store."""
    service = open_database()
    with plain_outages("open the store of tables"):
        require_moved(service.engine, service.uploads.store)
    return service


def open_migrated(accept_loss: bool = False) -> Service:
    """Bring the schema and the store up to date."""
    service = open_database(migrate="always")
    with plain_outages("open the store of tables"):
        move_tables(service.engine, service.uploads.store, accept_loss)
    return service


def open_for_forking() -> Service:
    """As `open_service`. A child checks a bucket, which would else hang in every later child."""
    if sys.platform != "linux" or not Settings.load().storage_url:
        return open_service()
    with ProcessPoolExecutor(1, get_context("fork")) as child:
        child.submit(_check_service).result()
    return open_database()


@contextmanager
def plain_outages(action: str) -> Iterator[None]:
    """For a command, which cannot wait for an outage to pass."""
    try:
        yield
    except (*OUTAGES, OSError) as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise SettingsError(f"Cannot {action}: {cause}") from None


def _check_service() -> None:
    open_service()


def _warn_of_a_new_database(settings: Settings) -> None:
    """Files in the folder suggest that its user meant to bring a database along."""
    folder = settings.data_dir
    is_new = not (settings.database_url or (folder / DATABASE_FILE).exists())
    if is_new and any(folder.iterdir()):
        log.warning("%s holds no %s, so the service starts empty", folder, DATABASE_FILE)
