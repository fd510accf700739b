import shutil
from contextlib import ExitStack

import pytest

import mifs_migrations
from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis, postgres_programs


def need(program):
    if not (postgres_programs() if program == "initdb" else shutil.which(program)):
        pytest.skip(f"{program} is not installed")


def migrated(settings):
    """What `mifs migrate` does, without the second that a process takes to start."""
    settings.data_dir.mkdir(mode=0o700, exist_ok=True)
    service = Service(settings)
    mifs_migrations.upgrade(service.engine)
    service.queue.create()
    return service


@pytest.fixture(scope="session")
def postgres():
    need("initdb")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def redis():
    need("redis-server")
    server = Redis()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """`mifs serve`, shared by the tests that do it no harm."""
    with Deployment(tmp_path_factory.mktemp("embedded")) as deployment:
        deployment.start_api("serve")
        yield deployment


@pytest.fixture(scope="session")
def scaled(tmp_path_factory, postgres):
    """The API and two workers on PostgreSQL and Redis, shared likewise."""
    need("redis-server")
    broker = Redis()
    settings = {"database_url": postgres.new_database(), "broker_url": broker.url, "worker_jobs": 1}
    with Deployment(tmp_path_factory.mktemp("scaled"), **settings) as deployment:
        deployment.run("migrate")
        deployment.start_worker()
        deployment.start_worker()
        deployment.start_api()
        yield deployment
    broker.stop()


@pytest.fixture(params=["embedded", "scaled"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite", "postgresql"])
def service(request, tmp_path):
    """A migrated database and a queue, with no processes."""
    is_sqlite = request.param == "sqlite"
    url = None if is_sqlite else request.getfixturevalue("postgres").new_database()
    service = migrated(Settings(data_dir=tmp_path, database_url=url))
    yield service
    service.engine.dispose()


@pytest.fixture
def deploy(request, tmp_path):
    """Make a migrated deployment of the test's own, with short leases and no processes yet."""
    with ExitStack() as stack:

        def make(kind="embedded", **settings):
            if kind == "scaled":
                settings["database_url"] = request.getfixturevalue("postgres").new_database()
                settings["broker_url"] = request.getfixturevalue("redis").url
            settings = {"lease_seconds": 2, "worker_jobs": 1, "worker_cores": 1} | settings
            deployment = stack.enter_context(Deployment(tmp_path, **settings))
            migrated(Settings(**deployment.settings)).engine.dispose()
            return deployment

        yield make
