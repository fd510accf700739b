"""kombu's SQLAlchemy transport, made fit to be the queue of `mifs serve`."""

import sqlite3
from contextlib import closing
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import TRANSPORT_ALIASES, sqlalchemy
from sqlalchemy import URL

_POLL_SECONDS = 0.02


class Channel(sqlalchemy.Channel):  # type: ignore[misc]
    def _get(self, queue: str) -> Any:
        """A plain look first. kombu's own takes a write lock, and a sixth of a core when idle."""
        with closing(self.session.get_bind().raw_connection()) as connection:
            if not connection.execute("SELECT 1 FROM kombu_message LIMIT 1").fetchall():
                raise Empty
        return super()._get(queue)

    def close(self) -> None:
        super().close()
        self.session.close()  # kombu leaves its connection checked out.


class Transport(sqlalchemy.Transport):  # type: ignore[misc]
    Channel = Channel
    polling_interval = _POLL_SECONDS

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        # The worker acknowledges, and so frees a slot, only between these calls.
        super().drain_events(connection, timeout=_POLL_SECONDS)


def url_of(path: Path) -> str:
    TRANSPORT_ALIASES["sqla"] = f"{__name__}:Transport"
    return f"sqla+{URL.create('sqlite', database=str(path))}"


def tune(path: Path) -> None:
    """Call once kombu has made its tables. It only hides consumed messages; this deletes them."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TRIGGER IF NOT EXISTS forget_consumed AFTER UPDATE OF visible ON kombu_message
            BEGIN DELETE FROM kombu_message WHERE id = NEW.id; END;
        """)
