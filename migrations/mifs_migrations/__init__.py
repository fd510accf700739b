"""Alembic migrations. They ship in the wheel and need no alembic.ini."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from mifs.base.errors import SettingsError

_FOLDER = str(Path(__file__).parent)
_ONE_AT_A_TIME = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('mifs migrations'))",
}


def upgrade(engine: Engine, revision: str = "head") -> None:
    """Bring the database to this version's schema, or to an earlier one, in one transaction."""
    config = Config()
    config.set_main_option("script_location", _FOLDER.replace("%", "%%"))
    with engine.begin() as connection:
        connection.exec_driver_sql(_ONE_AT_A_TIME[engine.name])
        _known_revision(connection)
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def require_current(engine: Engine) -> None:
    with engine.connect() as connection:
        revision = _known_revision(connection)
    if revision != ScriptDirectory(_FOLDER).get_current_head():
        raise SettingsError("The database's schema is missing or out of date. Run: mifs migrate")


def _known_revision(connection: Connection) -> str | None:
    revision = MigrationContext.configure(connection).get_current_revision()
    known = [script.revision for script in ScriptDirectory(_FOLDER).walk_revisions()]
    if revision and revision not in known:
        raise SettingsError(
            f"The database's schema ({revision}) is from a later version of MIFS. Upgrade MIFS."
        )
    return revision
