"""One service's content into another, as it was at one moment. Backup and restore are both this."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, exists, func, insert, select, update

from mifs.base.errors import SettingsError
from mifs.jobs import tables
from mifs.jobs.database import snapshot
from mifs.jobs.keys import FIRST_OWNER, lock_owner
from mifs.jobs.refusals import LostTableError
from mifs.jobs.schema import UNFINISHED, as_utc
from mifs.jobs.service import Service
from mifs.jobs.transitions import QUEUED
from mifs.jobs.uploads import IS_DRAFT, IS_TABLE, Draft

# Pieces come and go too fast for a copy to catch up, so a job in parts starts afresh.
_OF_ONE_DEPLOYMENT = {tables.storage, tables.upload_chunks, tables.workers, tables.parts}


def copy_service(source: Service, target: Service) -> set[str]:
    """Fill an empty target, and return the ids of the uploads that the source has lost.

    The source is only read, so it may be at work. The target takes all the rows in one commit.
    """
    with target.engine.connect() as connection:
        _require_empty(connection)
    target.uploads.delete_where(IS_DRAFT)  # Those of a copy that was killed.
    objects = _Objects(source, target)
    while True:
        objects.copy(source.uploads.sealed())  # The bulk, so that the snapshot is brief.
        with snapshot(source.engine) as moment:
            named = source.uploads.sealed(moment)
            if objects.copy(named):
                with target.engine.begin() as transaction:
                    _copy_rows(moment, transaction, objects.copied)
                break
    target.uploads.delete_where(IS_DRAFT)  # Those that were deleted before the snapshot.
    return objects.lost & named.keys()


class _Objects:
    """Copies uploads as drafts, each at most once."""

    def __init__(self, source: Service, target: Service) -> None:
        self._source, self._target = source.uploads, target.uploads
        self.copied: set[str] = set()
        self.lost: set[str] = set()

    def copy(self, sizes: dict[str, int]) -> bool:
        """False if one was deleted meanwhile, and so a later moment is needed."""
        missed = set()
        for name in [name for name in sizes if name not in self.copied and name not in self.lost]:
            try:
                self._target.draft(name, FIRST_OWNER, self._source.read(name), room=None)
                self.copied.add(name)
            except LostTableError:
                missed.add(name)
        self.lost |= missed & self._source.sealed().keys()
        return missed <= self.lost


def _copy_rows(source: Connection, target: Connection, drafts: set[str]) -> None:
    lock_owner(target, FIRST_OWNER)
    _require_empty(target)
    for table in tables.metadata.sorted_tables:
        if table in _OF_ONE_DEPLOYMENT:
            continue
        query = select(table).where(IS_TABLE) if table is tables.uploads else select(table)
        size = 4 if table is tables.results else 1000  # One result may take tens of megabytes.
        found = source.execute(query.execution_options(yield_per=size))
        for batch in found.mappings().partitions():
            rows = [{name: _in_utc(value) for name, value in row.items()} for row in batch]
            _write(target, table, rows, drafts)
    # No worker here has a claim on these jobs, and no broker has a message for them.
    unfinished = tables.jobs.c.status.in_(UNFINISHED)
    target.execute(update(tables.jobs).where(unfinished).values(QUEUED))
    if target.dialect.name == "postgresql":
        for column in (tables.owners.c.id, tables.jobs.c.number):
            sequence = func.pg_get_serial_sequence(column.table.name, column.name)
            target.execute(select(func.setval(sequence, func.max(column))))


def _write(target: Connection, table: Table, rows: list[dict[str, Any]], drafts: set[str]) -> None:
    """The first owner and the drafts have rows already."""
    new = []
    for row in rows:
        if table is tables.uploads and row["id"] in drafts:
            Draft(row["id"]).change(target, **row)
        elif table is tables.owners and row["id"] == FIRST_OWNER:
            target.execute(update(table).filter_by(id=FIRST_OWNER).values(row))
        else:
            new.append(row)
    if new:
        target.execute(insert(table), new)


def _in_utc(value: object) -> object:
    return as_utc(value) if isinstance(value, datetime) else value


def _require_empty(connection: Connection) -> None:
    held = (select(tables.jobs), select(tables.api_keys), select(tables.uploads).where(~IS_DRAFT))
    if any(connection.scalar(select(exists(rows))) for rows in held):
        raise SettingsError(
            "This service already has jobs, datasets or keys. Restore into a new data folder or "
            "an empty database."
        )
