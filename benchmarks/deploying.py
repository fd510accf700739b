"""Deployments on throwaway PostgreSQL, Redis and S3 servers."""

import tempfile
from contextlib import ExitStack, contextmanager
from datetime import datetime

from tests.support.deployment import Deployment
from tests.support.servers import S3, Postgres, Redis, until

STORES = ("folder", "chunks", "s3")
DATASETS = "/models/v1/datasets"


@contextmanager
def deployed(store="chunks", **settings):
    """A folder goes with SQLite, and the other stores with PostgreSQL and Redis."""
    with ExitStack() as stack:
        servers = {}
        if store != "folder":
            postgres, redis = Postgres(fsync="on"), Redis()
            stack.callback(postgres.remove)
            stack.callback(redis.stop)
            settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
            servers |= {"postgres": postgres, "redis": redis}
        if store == "s3":
            servers["s3"] = s3 = S3()
            stack.callback(s3.stop)
            settings["storage_url"] = s3.new_bucket()
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        deployment = stack.enter_context(
            Deployment(folder, worker_jobs=1, worker_cores=1, **settings)
        )
        deployment.run("migrate")
        yield deployment, servers


def add_worker(deployment, count):
    """It shares no data folder with the others. `count` is how many there are with it."""
    own = tempfile.mkdtemp(dir=deployment.folder)
    deployment.start_worker(MIFS_DATA_DIR=own, TMPDIR=own)
    until(lambda: deployment.metrics()["mifs_workers_live",] == count, 300)


def seconds_of(jobs):
    """From the first submission to the last end, by the database's clock."""
    start = min(datetime.fromisoformat(job["CreatedAt"]) for job in jobs)
    return (max(datetime.fromisoformat(job["FinishedAt"]) for job in jobs) - start).total_seconds()
