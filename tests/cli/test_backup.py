"""Backing up and restoring, from each store and to each."""

from dataclasses import replace

import pytest

from mifs.base.errors import SettingsError
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.pieces import MOST_BYTES_IN_A_ROW
from mifs.jobs.schema import Problem
from mifs.jobs.storage.folder import FolderStore
from mifs_cli import backup_folder
from tests.support.data import SLOW
from tests.support.deployment import Deployment
from tests.support.stores import (
    add_dataset,
    contents,
    finish_part,
    finish_with_a_file,
    split,
    submit,
)

IN_A_FOLDER = pytest.mark.parametrize("service", ["folder"], indirect=True)


@pytest.fixture
def empty(new_settings, open_service):
    return open_service(new_settings("folder"))


def all_that_is_seen(service):
    seen = {"keys": service.keys.all(), "tables": contents(service)}
    for owner in (1, 2):
        jobs, _ = service.jobs.page(owner, None, None, 100)
        outcomes = [(service.jobs.result(job), service.uploads.files_of(job.id)) for job in jobs]
        seen[owner] = (jobs, outcomes, service.uploads.datasets(owner))
    return seen


def meddled_with(service, meddle):
    """`meddle` is called as each table begins to be read."""

    class Store(FolderStore):
        def read(self, name):
            meddle(name)
            return super().read(name)

    service.uploads = replace(service.uploads, store=Store(service.uploads.store.folder))
    return service


@pytest.mark.parametrize(("old", "new"), [("folder", "s3"), ("chunks", "folder"), ("s3", "chunks")])
def test_everything_comes_back(new_settings, open_service, tmp_path, monkeypatch, old, new):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    source, target = (open_service(new_settings(store)) for store in (old, new))
    keys = [source.keys.create(owner) for owner in ("first", "second")]
    add_dataset(source, b"in two ", b"chunks", owner=2)
    succeeded, failed, running, queued = (submit(source, [bytes([n])]) for n in range(4))
    finish_with_a_file(source, source.transitions.claim(succeeded), b"made")
    source.transitions.fail(source.transitions.claim(failed), Problem.of(422, "No."))
    claim = source.transitions.claim(running)

    assert backup_folder.write(source, tmp_path / "backup") == set()
    assert backup_folder.restore(tmp_path / "backup", target) == set()

    source.transitions.hand_back(claim)
    assert all_that_is_seen(target) == all_that_is_seen(source)
    assert list(map(target.keys.owner_of, keys)) == [1, 2]
    assert target.schedule.take_for_publishing(False, grace=60, most=9) == [running, queued]
    assert target.keys.owner_of(target.keys.create("third")) == 3
    assert submit(target) == target.jobs.page(FIRST_OWNER, None, None, 1)[0][0].id


@IN_A_FOLDER
def test_jobs_that_come_and_go_during_a_backup_leave_it_consistent(service, empty, tmp_path):
    job_ids, rounds = [submit(service, [b"old"]) for _ in range(2)], iter(range(4))

    def replace_a_job(_name):
        if next(rounds, None) is not None:
            service.delete_job(FIRST_OWNER, job_ids.pop())
            job_ids.append(submit(service, [b"new"]))

    assert backup_folder.write(meddled_with(service, replace_a_job), tmp_path / "backup") == set()
    assert backup_folder.restore(tmp_path / "backup", empty) == set()

    assert next(rounds, None) is None
    assert all_that_is_seen(empty) == all_that_is_seen(service)
    assert len(list(tmp_path.glob("backup/tables/*/*"))) == 2


@IN_A_FOLDER
def test_a_job_in_parts_is_restored_as_one_that_has_not_split(service, empty, tmp_path):
    job_id = split(service, 2)
    finish_part(service, service.transitions.claim(job_id), bytes(MOST_BYTES_IN_A_ROW + 1))

    assert backup_folder.write(service, tmp_path / "backup") == set()
    assert backup_folder.restore(tmp_path / "backup", empty) == set()

    claim = empty.transitions.claim(job_id)
    assert (claim.part, list(empty.uploads.store.sizes())) == (None, [claim.upload_id])
    assert empty.transitions.split(claim, 2, "Folds")


@IN_A_FOLDER
def test_a_lost_table_is_named_and_the_rest_is_saved(service, empty, tmp_path):
    lost, kept = add_dataset(service, b"lost"), add_dataset(service, b"kept")
    service.uploads.store.delete(lost)

    assert backup_folder.write(service, tmp_path / "backup") == {lost}
    assert backup_folder.restore(tmp_path / "backup", empty) == empty.uploads.lost() == {lost}
    assert list(empty.uploads.read(kept)) == [b"kept"]


@IN_A_FOLDER
def test_what_is_interrupted_leaves_no_backup_and_can_be_done_again(service, empty, tmp_path):
    dataset = add_dataset(service, b"table")
    backup_folder.write(service, tmp_path / "backups" / "whole")
    empty.uploads.draft(dataset, FIRST_OWNER, [b"ta"], room=None)  # As a killed restore leaves it.

    def interrupt(_name):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backup_folder.write(meddled_with(service, interrupt), tmp_path / "backups" / "half")
    backup_folder.restore(tmp_path / "backups" / "whole", empty)

    assert [path.name for path in tmp_path.glob("backups/*")] == ["whole"]
    assert contents(empty) == {dataset: b"table"}


@IN_A_FOLDER
def test_nothing_is_overwritten(service, empty, tmp_path):
    submit(service)
    backup_folder.write(service, tmp_path / "backup")

    with pytest.raises(SettingsError, match="exists already"):
        backup_folder.write(empty, tmp_path / "backup")
    with pytest.raises(SettingsError, match="already has jobs"):
        backup_folder.restore(tmp_path / "backup", service)
    with pytest.raises(SettingsError, match="is no backup"):
        backup_folder.restore(tmp_path, empty)


def test_the_commands_save_a_service_at_work(server, tmp_path):
    done = server.submit(wait=60).headers["Location"]
    running = server.submit(**SLOW).json()["Id"]
    server.when_testing(running)

    server.run("backup", tmp_path / "backup")

    assert server.job(running)["Status"] == "running"
    server.http.delete(f"/models/v1/jobs/{running}")
    with Deployment(tmp_path) as restored:
        restored.run("restore", tmp_path / "backup")
        restored.start_api()
        assert restored.http.get(done).json() == server.http.get(done).json()
        assert restored.job(running)["Status"] == "queued"
