"""The store that the settings name."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sqlalchemy import Engine, select

from mifs.jobs.settings import Settings
from mifs.jobs.storage.chunks import ChunkStore
from mifs.jobs.storage.folder import FolderStore
from mifs.jobs.storage.store import Store
from mifs.jobs.tables import storage

TABLES_FOLDER = "tables"


def open_store(settings: Settings, engine: Engine) -> Store:
    """Objects lie under their database's id, so that no sweep takes those of another."""
    url = settings.storage_url
    if not url and engine.name == "postgresql":
        return ChunkStore(engine)
    own = database_id(engine)
    if not url:
        database = Path(engine.url.database or "").absolute()
        return FolderStore(database.with_name(TABLES_FOLDER) / own)
    if url.startswith("file:"):
        return FolderStore(Path(url2pathname(urlsplit(url).path), own))
    from mifs.jobs.storage.bucket import BucketStore  # Most processes need not load obstore.

    return BucketStore(f"{url.rstrip('/')}/{own}")


def database_id(engine: Engine) -> str:
    """Drawn at random when the database is made. A restored backup has a new one."""
    with engine.connect() as connection:
        return str(connection.execute(select(storage.c.id)).scalar_one())
