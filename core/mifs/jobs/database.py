"""Connections to SQLite or PostgreSQL, and the database's clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import URL, Connection, DateTime, Engine, Float, create_engine, event, literal
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class LostWriteError(Exception):
    """The database no longer has something that it took a moment ago."""


class StoreError(Exception):
    """The folder or the bucket that holds the tables failed."""


OUTAGES = (
    OperationalError,
    InternalError,
    InterfaceError,
    PoolTimeoutError,
    LostWriteError,
    StoreError,
)
"""The database or the store is down, full, locked, read-only or out of reach. A retry may work."""


def connect(url: URL) -> Engine:
    """Errors from this engine leave out the bound values, which may be users' tables."""
    if url.get_backend_name() != "sqlite":
        timeouts = {"connect_timeout": 5, "tcp_user_timeout": 30_000}
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=timeouts)
        event.listen(engine, "connect", _set_up_postgresql)
        return engine
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30})
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_postgresql(connection: Any, _record: object) -> None:
    # A worker that freezes before its commit must not keep its job's row from the reconciler.
    connection.execute("SET idle_in_transaction_session_timeout = '10s'")
    connection.commit()


def _set_up_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # A 202 outlives a power cut.
    connection.execute("PRAGMA foreign_keys = ON")


@contextmanager
def unsynced(engine: Engine) -> Iterator[Connection]:
    """A transaction that does not wait for the disk. The next ordinary one makes it durable too.

    Both databases write one log in order, and sync all of it at a commit. A crash in between loses
    the write, so that later transaction must check for it.
    """
    with engine.connect() as connection:
        is_sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "PRAGMA synchronous = NORMAL" if is_sqlite else "SET LOCAL synchronous_commit = off"
        )
        try:
            yield connection
            connection.commit()
        finally:
            if is_sqlite:
                connection.rollback()
                connection.exec_driver_sql("PRAGMA synchronous = FULL")


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """A connection that sees the database as it was at one moment, and holds up no writer."""
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield connection


class Now(FunctionElement[datetime]):
    """The database's time, plus some seconds. Leases use it, since hosts' clocks disagree."""

    type = DateTime(timezone=True)
    inherit_cache = True

    def __init__(self, plus: float = 0) -> None:
        super().__init__(literal(float(plus), Float))


@compiles(Now, "postgresql")
def _now_in_postgresql(now: Now, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(now.clauses, **options)
    return f"(statement_timestamp() + make_interval(secs => {seconds}))"


@compiles(Now, "sqlite")
def _now_in_sqlite(now: Now, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(now.clauses, **options)
    return f"strftime('%Y-%m-%d %H:%M:%f000', 'now', {seconds} || ' seconds')"
