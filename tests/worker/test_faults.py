"""A job that got a 202 ends exactly once, with the result of an undisturbed run."""

import os
import signal
import sqlite3
import time
from contextlib import closing
from functools import cache

import pytest

import mifs
from mifs.jobs.database import connect
from mifs.jobs.queue import Queue
from mifs.jobs.settings import Settings
from tests.support.data import EXAMPLE, SLOW, brief, five_megabytes
from tests.support.deployment import family
from tests.support.fixtures import need
from tests.support.servers import until

ON_BOTH = pytest.mark.parametrize("kind", ["embedded", "scaled"])


@cache
def undisturbed(**parameters):
    return mifs.select(EXAMPLE, **parameters).to_dict()


class Scene:
    """An API and a worker, with one job under way and one queued behind it."""

    def __init__(self, deployment, command="api", running=None):
        running = running or brief(1.5)  # Most faults need not outlast a lease.
        self.deployment = deployment
        deployment.record_endings()
        self.worker = deployment.start_worker() if command == "api" else None
        self.api = deployment.start_api(command)
        self.jobs = {}
        self.running = self.submit(**running)
        self.submit()
        deployment.when_testing(self.running)

    def submit(self, **parameters):
        accepted = self.deployment.submit(**parameters)
        assert accepted.status_code == 202
        self.jobs[accepted.json()["Id"]] = parameters
        return accepted.json()["Id"]

    def ends_well(self, crashes):
        for job_id, parameters in self.jobs.items():
            assert self.deployment.job(job_id, wait=90)["Result"] == undisturbed(**parameters)
        assert sorted(self.deployment.query("SELECT * FROM endings")) == sorted(zip(self.jobs))
        assert self.deployment.query("SELECT sum(crashes) FROM jobs") == [(crashes,)]
        return True


@ON_BOTH
def test_a_killed_worker(deploy, kind):
    scene = Scene(deploy(kind))

    scene.worker.kill()
    scene.deployment.start_worker()

    assert scene.ends_well(crashes=1)


@ON_BOTH
def test_a_killed_child(deploy, kind):
    scene = Scene(deploy(kind))

    family(scene.worker)[1].kill()

    assert scene.ends_well(crashes=1)


@ON_BOTH
def test_a_killed_api(deploy, kind):
    scene = Scene(deploy(kind))

    scene.deployment.kill(scene.api)
    scene.deployment.start_api()

    assert scene.ends_well(crashes=0)


def test_all_of_serve_killed(deploy):
    scene = Scene(deploy(), "serve")

    scene.deployment.kill(scene.api)
    scene.deployment.start_api("serve")

    assert scene.ends_well(crashes=1)


@ON_BOTH
def test_a_worker_frozen_past_its_lease(deploy, kind):
    scene = Scene(deploy(kind))

    scene.deployment.freeze(scene.worker)
    scene.deployment.start_worker()
    scene.deployment.when_testing(scene.running, attempt=2)
    os.killpg(scene.worker.pid, signal.SIGCONT)

    assert scene.ends_well(crashes=1)
    until(lambda: "superseded" in scene.deployment.log)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["process", "group"])
def test_sigterm_hands_the_job_back(deploy, send):
    scene = Scene(deploy("scaled"))

    send(scene.worker.pid, signal.SIGTERM)

    assert scene.worker.wait(30) == 0
    scene.deployment.start_worker()
    assert scene.ends_well(crashes=0)
    assert scene.deployment.job(scene.running)["Attempts"] == 2


def test_redis_down_and_restarted_empty(deploy, redis):
    scene = Scene(deploy("scaled"))

    redis.stop()
    scene.submit(seed=1)
    redis.start()

    assert scene.ends_well(crashes=0)


def test_redis_frozen_and_emptied(deploy, redis):
    scene = Scene(deploy("scaled"), running=brief())

    redis.process.send_signal(signal.SIGSTOP)
    scene.submit(seed=1)
    redis.process.send_signal(signal.SIGCONT)
    redis.command("FLUSHALL")

    assert scene.ends_well(crashes=0)


def test_postgresql_down_for_longer_than_a_lease(deploy, postgres):
    scene = Scene(deploy("scaled"), running=brief())
    stored = scene.deployment.stored()

    postgres.stop()
    try:
        refused = scene.deployment.submit()
        health = [scene.deployment.http.get(path).status_code for path in ("/healthz", "/readyz")]
        time.sleep(3)
    finally:
        postgres.start()

    assert (refused.status_code, refused.headers["Retry-After"], health) == (503, "5", [200, 503])
    assert scene.ends_well(crashes=0)
    assert scene.deployment.stored() == stored


def test_a_worker_frozen_before_its_commit_holds_up_nothing_for_long(deploy):
    scene = Scene(deploy("scaled"))
    engine = connect(Settings(**scene.deployment.settings).database)

    with engine.connect() as frozen:
        frozen.exec_driver_sql("UPDATE jobs SET attempts = attempts WHERE status = 'running'")
        scene.deployment.kill(scene.worker)
        scene.deployment.start_worker()

        assert scene.ends_well(crashes=1)
        frozen.invalidate()


def test_sqlite_locked_for_longer_than_a_lease(deploy):
    scene = Scene(deploy(), running=brief())

    with closing(sqlite3.connect(scene.deployment.folder / "data" / "mifs.sqlite")) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        time.sleep(4)

    assert scene.ends_well(crashes=0)


@ON_BOTH
def test_duplicate_messages(deploy, kind):
    scene = Scene(deploy(kind, worker_jobs=2))
    queue = Queue(Settings(**scene.deployment.settings))

    assert all(queue.publish(job_id) for job_id in [*scene.jobs, "0" * 32] * 3)

    assert scene.ends_well(crashes=0)
    assert scene.deployment.query("SELECT max(attempts) FROM jobs") == [(1,)]


def test_a_job_that_keeps_killing_its_worker_fails_after_three_crashes(deploy):
    deployment = deploy("scaled")
    worker = deployment.start_worker()
    deployment.start_api()
    job_id = deployment.submit(**SLOW).json()["Id"]

    for attempt in (1, 2, 3):
        deployment.when_testing(job_id, attempt)
        family(worker)[1].kill()

    assert "died 3 times" in deployment.job(job_id, wait=60)["Error"]["detail"]
    assert deployment.submit(wait=60).status_code == 200


def test_a_full_postgresql_stores_nothing_in_part(deploy):
    deployment = deploy("scaled")
    deployment.start_api()
    full = "$$ BEGIN RAISE disk_full; END $$"
    deployment.query(f"CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS {full}")
    when = "BEFORE INSERT ON upload_chunks FOR EACH ROW WHEN (NEW.position > 0)"
    deployment.query(f"CREATE TRIGGER no_room {when} EXECUTE FUNCTION no_room()")

    assert deployment.submit(five_megabytes()).status_code == 503
    assert deployment.stored() == (0, 0, 0)
    assert "STRAT1" not in deployment.log


def test_a_full_folder_stores_nothing_in_part(deploy):
    need("prlimit")
    deployment = deploy()
    deployment.start_api(under=["prlimit", "--fsize=4500000"])

    refused, accepted = deployment.submit(five_megabytes()), deployment.submit()

    assert (refused.status_code, accepted.status_code) == (503, 202)
    assert deployment.stored() == (1, 1, 1)


def test_a_full_sqlite_stores_nothing_in_part(deploy):
    need("prlimit")
    deployment = deploy()
    deployment.start_api(under=["prlimit", "--fsize=400000"])

    statuses = [deployment.submit().status_code for _ in range(12)]

    accepted = statuses.count(202)
    assert set(statuses) == {202, 503}
    assert deployment.query("SELECT count(*) FROM jobs") == [(accepted,)]
    assert deployment.query("SELECT count(*) FROM uploads WHERE kind != 'partial'") == [(accepted,)]


def test_a_job_waits_for_a_store_that_is_away_and_fails_if_its_table_is_lost(deploy):
    deployment = deploy()
    worker = deployment.start_worker()
    deployment.start_api()
    deployment.wait_for_workers(1)
    (folder,) = deployment.folder.glob("data/tables/*")
    away = folder.with_name("away")
    deployment.freeze(worker)
    lost = deployment.submit().json()["Id"]
    next(folder.iterdir()).unlink()
    kept = deployment.submit().json()["Id"]

    folder.rename(away)
    os.killpg(worker.pid, signal.SIGCONT)
    until(lambda: deployment.job(kept)["Attempts"] > 1)
    assert deployment.http.get("/readyz").status_code == deployment.submit().status_code == 503
    away.rename(folder)

    assert deployment.job(kept, wait=60)["Result"] == undisturbed()
    assert deployment.job(lost, wait=60)["Error"]["status"] == 410
