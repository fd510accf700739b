"""Makes the store, and moves the tables that the database holds into it."""

import logging
from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import Engine, Executable, exists, select, update

from mifs.base.errors import SettingsError
from mifs.jobs.database import OUTAGES
from mifs.jobs.storage.chunks import ChunkStore
from mifs.jobs.storage.store import Store
from mifs.jobs.tables import storage, upload_chunks
from mifs.jobs.uploads import IS_DRAFT

_IS_OUTSIDE = select(storage.c.is_outside)
_HAS_CHUNKS = select(exists(upload_chunks.select()))
_HAS_TABLES = select(exists().where(~IS_DRAFT))

log = logging.getLogger(__name__)


def move_tables(engine: Engine, store: Store, accept_loss: bool = False) -> None:
    """A table leaves the database once the store has it whole, so this may be killed and rerun."""
    needs_them = _ask(engine, _IS_OUTSIDE) and _ask(engine, _HAS_TABLES) and not accept_loss
    if needs_them and not store.exists():
        raise _tables_are_elsewhere(store)
    store.create()
    inside = ChunkStore(engine)
    with engine.begin() as connection:
        connection.execute(update(storage).values(is_outside=store != inside))
    if store == inside:
        return
    sizes = inside.sizes()
    for number, (name, size) in enumerate(sizes.items(), start=1):
        log.info("Moving table %d of %d to %s", number, len(sizes), store)
        with suppress(_MovedMeanwhile):
            store.write(name, _whole(inside.read(name), size))
            inside.delete(name)
    if engine.name == "sqlite":
        _shrink(engine)


def require_moved(engine: Engine, store: Store) -> None:
    """Refuse a store that is not the one in which the database has its tables."""
    is_due = not _ask(engine, _IS_OUTSIDE) or _ask(engine, _HAS_CHUNKS)
    if is_due and not isinstance(store, ChunkStore):
        raise SettingsError(f"The tables have yet to move to {store}. Run: mifs migrate")
    if not store.exists():
        raise _tables_are_elsewhere(store)


class _MovedMeanwhile(Exception):
    """Another process that migrates was faster, and its object must not be overwritten."""


def _whole(chunks: Iterator[bytes], size: int) -> Iterator[bytes]:
    for chunk in chunks:
        size -= len(chunk)
        yield chunk
    if size:
        raise _MovedMeanwhile


def _shrink(engine: Engine) -> None:
    """SQLite keeps the room of what was deleted. If it is busy, the next start tries again."""
    with suppress(*OUTAGES), engine.connect() as connection:
        free, pages = (
            connection.exec_driver_sql(f"PRAGMA {count}").scalar_one()
            for count in ("freelist_count", "page_count")
        )
        if 2 * free > pages:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _ask(engine: Engine, question: Executable) -> bool:
    with engine.connect() as connection:
        return bool(connection.scalar(question))


def _tables_are_elsewhere(store: Store) -> SettingsError:
    return SettingsError(
        f"This database's tables are not in {store}. Put them there, or set MIFS_STORAGE_URL to "
        "where they are. If they are lost for good, run: mifs migrate --without-tables"
    )
