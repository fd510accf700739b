import shutil
from contextlib import ExitStack
from tempfile import mkdtemp

import pytest

import mifs_migrations
from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from mifs_migrations.moving import move_tables
from tests.support.deployment import Deployment
from tests.support.servers import S3, Postgres, Redis, postgres_programs

ON_EACH_STORE = pytest.mark.parametrize("service", ["folder", "chunks", "s3"], indirect=True)


def need(program):
    if not (postgres_programs() if program == "initdb" else shutil.which(program)):
        pytest.skip(f"{program} is not installed")


def migrated(settings):
    """What `mifs migrate` does, without the second that a process takes to start."""
    settings.data_dir.mkdir(mode=0o700, exist_ok=True)
    service = Service(settings)
    mifs_migrations.upgrade(service.engine)
    service.queue.create()
    try:
        move_tables(service.engine, service.uploads.store)
    finally:
        service.engine.dispose()
    return service


@pytest.fixture(scope="session")
def postgres():
    need("initdb")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def s3():
    server = S3()
    yield server
    server.stop()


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


@pytest.fixture
def new_settings(request, tmp_path):
    """Make an empty service's settings. A folder goes with SQLite, the rest with PostgreSQL."""

    def make(store):
        urls = {}
        if store != "folder":
            urls["database_url"] = request.getfixturevalue("postgres").new_database()
        if store == "s3":
            urls["storage_url"] = request.getfixturevalue("s3").new_bucket()
        return Settings(data_dir=mkdtemp(dir=tmp_path), **urls)

    return make


@pytest.fixture
def open_service():
    """Make a migrated database, a store and a queue from settings, with no processes."""
    with ExitStack() as stack:

        def make(settings):
            service = migrated(settings)
            stack.callback(service.engine.dispose)
            return service

        yield make


@pytest.fixture(params=["folder", "chunks"])
def service(request, new_settings, open_service):
    """On each database. `ON_EACH_STORE` adds S3."""
    return open_service(new_settings(request.param))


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
            migrated(Settings(**deployment.settings))
            return deployment

        yield make
