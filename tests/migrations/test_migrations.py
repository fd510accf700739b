import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import mifs_migrations
from mifs.base.errors import SettingsError
from mifs.jobs.tables import metadata
from tests.support.deployment import Deployment


def test_the_migrations_match_the_tables_and_may_run_again(service):
    mifs_migrations.upgrade(service.engine)

    with service.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_later_schema_is_refused(service):
    with service.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    for action in (mifs_migrations.require_current, mifs_migrations.upgrade):
        with pytest.raises(SettingsError, match="Upgrade MIFS"):
            action(service.engine)


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ("api", {}, "Run: mifs migrate"),
        ("worker", {}, "Run: mifs migrate"),
        ("migrate", {"database_url": "mysql://me:hush@db/x"}, "MIFS_DATABASE_URL"),
        ("migrate", {"storage_url": "s3://me:hush@bucket"}, "MIFS_STORAGE_URL"),
        ("serve", {"lease_seconds": "soon"}, "MIFS_LEASE_SECONDS"),
        ("serve", {"max_rows": -1}, "MIFS_MAX_ROWS"),
    ],
)
def test_a_wrong_set_up_stops_a_process_at_its_start(tmp_path, command, settings, message):
    with Deployment(tmp_path, **settings) as deployment:
        done = deployment.run(command, check=False)

    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert "hush" not in done.stderr
