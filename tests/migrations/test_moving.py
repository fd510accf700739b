"""What the first release stored, and a database that has lost sight of its tables."""

import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from uuid import uuid4

import pytest
from sqlalchemy import insert, select

import mifs
import mifs_migrations
from mifs.base.errors import SettingsError
from mifs.jobs import tables
from mifs.jobs.database import Now, connect
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.service import Service
from mifs.jobs.storage.store import CHUNK_BYTES
from mifs.models.registry import MODELS
from mifs_migrations.moving import move_tables, require_moved
from tests.support.data import EXAMPLE
from tests.support.deployment import Deployment
from tests.support.stores import add_dataset, contents

MIGRATE_AND_DIE = """
import os, signal, sys
from mifs.jobs.storage.chunks import ChunkStore
from mifs_cli.main import main

read, tables = ChunkStore.read, []

def read_and_die(store, name):
    tables.append(name)
    for chunk in read(store, name):
        yield chunk
        if len(tables) == 2:
            os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[1] == "while writing":
    ChunkStore.read = read_and_die
else:
    ChunkStore.delete = lambda store, name: os.kill(os.getpid(), signal.SIGKILL)
main(["migrate"])
"""


def first_release(settings, contents, revision="0002"):
    """Store each content as a dataset in chunks, and queue a job for the last."""
    engine, stored = connect(settings.database), {uuid4().hex: content for content in contents}
    mifs_migrations.upgrade(engine, revision)
    with engine.begin() as connection:
        for name, content in stored.items():
            row = {"id": name, "owner_id": FIRST_OWNER, "size": len(content), "kind": "dataset"}
            connection.execute(insert(tables.uploads).values(**row, touched_at=Now()))
            for position, start in enumerate(range(0, len(content), CHUNK_BYTES)):
                chunk = (name, position, content[start : start + CHUNK_BYTES])
                connection.execute(insert(tables.upload_chunks).values(chunk))
        order = {"model": "mifs", "parameters": MODELS["mifs"].parameters.parse({}).to_dict()}
        job = {"id": uuid4().hex, "owner_id": FIRST_OWNER, "upload_id": name, "fingerprint": ""}
        state = {"status": "queued", "attempts": 0, "crashes": 0, "created_at": Now()}
        connection.execute(insert(tables.jobs).values(**order, **job, **state))
    engine.dispose()
    return stored, job["id"]


@pytest.mark.parametrize("store", ["folder", "chunks", "s3"])
@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_an_upgrade_keeps_what_was_stored(new_settings, open_service, store, revision):
    settings = new_settings(store)
    stored, job_id = first_release(settings, [os.urandom(CHUNK_BYTES + 9), b"table"], revision)

    service = open_service(settings)

    require_moved(service.engine, service.uploads.store)
    assert contents(service) == stored
    assert stored[service.transitions.claim(job_id).upload_id] == b"table"
    with service.engine.connect() as connection:
        chunks = connection.execute(select(tables.upload_chunks.c.position)).all()
    assert len(chunks) == (3 if store == "chunks" else 0)
    if store == "folder":
        assert (settings.data_dir / "mifs.sqlite").stat().st_size < CHUNK_BYTES / 4


@pytest.mark.parametrize("store", ["folder", "chunks"])
def test_a_job_from_before_there_were_parts_can_split(new_settings, open_service, store):
    settings = new_settings(store)
    _, job_id = first_release(settings, [b"table"], "0003")

    jobs = open_service(settings).transitions

    assert jobs.split(jobs.claim(job_id), 2, "Folds")
    assert [jobs.claim(job_id).part for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("store", ["folder", "s3"])
def test_a_move_that_is_killed_goes_on(new_settings, open_service, tmp_path, store):
    settings = new_settings(store)
    stored, _ = first_release(settings, [os.urandom(CHUNK_BYTES + 9) for _ in range(3)])

    with Deployment.of(settings, tmp_path) as deployment:
        for moment in ("while writing", "before deleting"):
            killed = deployment.spawn([sys.executable, "-c", MIGRATE_AND_DIE, moment])
            assert killed.wait(60) == -signal.SIGKILL

    half_moved = Service(settings)
    with pytest.raises(SettingsError, match="yet to move"):
        require_moved(half_moved.engine, half_moved.uploads.store)
    half_moved.engine.dispose()
    service = open_service(settings)
    service.uploads.sweep_store()
    assert contents(service) == stored
    assert service.uploads.store.sizes().keys() == stored.keys()


def test_a_service_moves_to_s3_and_runs_its_jobs_from_there(new_settings, tmp_path):
    settings, expected = new_settings("s3"), mifs.select(EXAMPLE).to_dict()
    _, job_id = first_release(settings, [EXAMPLE.read_bytes()])

    with Deployment.of(settings, tmp_path, lease_seconds=2, worker_jobs=1) as deployment:
        deployment.start_api("serve")
        clusters = deployment.submit(model="clusters", wait=60).headers["Location"]

        assert deployment.job(job_id, wait=60)["Result"] == expected
        assert "momentum" in deployment.http.get(f"{clusters}/files/dependence.csv").text
        assert deployment.query("SELECT * FROM upload_chunks") == []


@pytest.mark.parametrize("other", [None, "s3://{bucket}/elsewhere"])
def test_a_process_with_another_store_does_not_start(new_settings, open_service, other):
    settings = new_settings("s3")
    add_dataset(open_service(settings), b"table")
    url = other and other.format(bucket=settings.storage_url.split("/")[2])
    astray = Service(settings.model_copy(update={"storage_url": url}))

    for step in (require_moved, move_tables):
        with pytest.raises(SettingsError, match="set MIFS_STORAGE_URL"):
            step(astray.engine, astray.uploads.store)
    astray.engine.dispose()


def test_a_database_restored_without_its_tables_says_so(new_settings, open_service, tmp_path):
    settings = new_settings("folder")
    dataset = add_dataset(open_service(settings), EXAMPLE.read_bytes())
    shutil.rmtree(settings.data_dir / "tables")

    with Deployment.of(settings, tmp_path) as deployment:
        refused = deployment.run("serve", check=False)
        deployment.run("migrate", "--without-tables")
        deployment.start_api()

        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "tables are not in" in refused.stderr
        assert f"Jobs that need them will fail. Among them: {dataset}" in deployment.log
        assert deployment.submit(b"", dataset=dataset).status_code == 410
        assert deployment.http.delete(f"/models/v1/datasets/{dataset}").status_code == 204


def test_a_database_under_another_name_is_pointed_out(tmp_path):
    with closing(sqlite3.connect(tmp_path / "copy.sqlite")) as copy:
        copy.execute("CREATE TABLE jobs (id)")

    with Deployment(tmp_path, data_dir=tmp_path) as deployment:
        assert "holds no mifs.sqlite" in deployment.run("migrate").stderr


def test_a_bucket_may_be_filled_by_hand(new_settings, open_service):
    service = open_service(new_settings("s3"))
    add_dataset(service, b"table")
    service.uploads.store.delete("marker")  # A folder has none to copy.

    move_tables(service.engine, service.uploads.store)

    assert any(service.uploads.store.read("marker"))
