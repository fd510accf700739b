"""The job transitions, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from sqlalchemy import select, update

from mifs.jobs import tables
from mifs.jobs.database import Now, unsynced
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.records import Order
from mifs.jobs.schema import JobProgress, Problem
from tests.support.stores import (
    add_dataset,
    change,
    count,
    crash,
    finish_with_a_file,
    submit,
    take_back,
)

PROGRESS = JobProgress(stage="Counting", fraction=0.5)


def test_only_orphans_and_the_uploads_of_long_ended_jobs_are_swept(service):
    queued, lately_ended, long_ended = (submit(service) for _ in range(3))
    dataset = add_dataset(service, b"table")
    on_dataset = service.submit(Order(FIRST_OWNER, "mifs", {}), dataset).id
    for job_id, age in [(lately_ended, 50), (long_ended, 150), (on_dataset, 150)]:
        change(service, update(tables.jobs).filter_by(id=job_id).values(finished_at=Now(-age)))
    change(service, update(tables.uploads).values(touched_at=Now(-3600)))
    partial = tables.uploads.insert().values(size=0, kind="partial", owner_id=FIRST_OWNER)
    change(service, partial.values(id="orphan", touched_at=Now(-3600)))
    change(service, partial.values(id="arriving", touched_at=Now()))

    service.uploads.sweep(keep_seconds=100)

    with service.engine.connect() as connection:
        left = set(connection.scalars(select(tables.uploads.c.id)))
        used = dict(connection.execute(select(tables.jobs.c.id, tables.jobs.c.upload_id)).all())
    assert left == {used[queued], used[lately_ended], dataset, "arriving"}
    assert used[long_ended] is None
    assert set(service.uploads.store.sizes()) == left - {"arriving"}


def test_requests_that_race_with_one_idempotency_key_make_one_job(service):
    order, all_uploading = Order(FIRST_OWNER, "mifs", {}, "key"), Barrier(4)

    def chunks():
        all_uploading.wait(30)
        yield b"table"

    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: service.submit(order, chunks()), range(4)))

    assert len({job.id for job in jobs}) == count(service, tables.uploads) == 1


def test_of_many_claims_one_wins(service):
    job_id = submit(service)

    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(service.transitions.claim, [job_id] * 8))

    assert sum(claim is not None for claim in claims) == 1
    assert service.jobs.get(FIRST_OWNER, job_id).attempts == 1


def test_a_heartbeat_renews_the_lease_and_shows_progress(service):
    job_id = submit(service)

    claim = crash(service, job_id)

    assert service.transitions.take_back_silent_jobs() == []
    assert service.transitions.heartbeat(claim, PROGRESS)

    assert take_back(service) == []
    assert service.jobs.get(FIRST_OWNER, job_id).progress == PROGRESS


def test_a_lapsed_claim_can_change_nothing(service):
    jobs, job_id = service.transitions, submit(service)
    stale = crash(service, job_id)
    assert take_back(service) == [job_id]
    current = jobs.claim(job_id)

    assert not jobs.heartbeat(stale, PROGRESS)
    assert not jobs.succeed(stale, '"stale"')
    assert not jobs.fail(stale, Problem.of(500, "stale"))
    assert not jobs.hand_back(stale)

    assert jobs.succeed(current, '"current"')
    assert not jobs.succeed(current, '"again"')
    assert service.jobs.result(service.jobs.get(FIRST_OWNER, job_id)) == '"current"'
    assert jobs.claim(job_id) is None


def test_three_crashes_fail_a_job_and_hand_backs_do_not_count(service):
    job_id = submit(service)
    statuses = []
    for _ in range(3):
        service.transitions.hand_back(service.transitions.claim(job_id))
        crash(service, job_id)
        take_back(service)
        statuses.append(service.jobs.get(FIRST_OWNER, job_id).status)

    assert statuses == ["queued", "queued", "failed"]
    assert "died 3 times" in service.jobs.get(FIRST_OWNER, job_id).error.detail


def test_only_lost_messages_are_published_again(service):
    def due(queue_is_empty):
        return set(service.schedule.take_for_publishing(queue_is_empty, grace=10, most=100))

    overtaken, running, waiting = (submit(service) for _ in range(3))
    assert due(queue_is_empty=True) == set()
    for job_id, age in [(overtaken, 90), (running, 60), (waiting, 30)]:
        change(
            service,
            update(tables.jobs)
            .filter_by(id=job_id)
            .values(published_at=Now(-age), created_at=Now(-age)),
        )
    assert due(queue_is_empty=False) == set()

    service.transitions.claim(running)

    assert due(queue_is_empty=False) == {overtaken}
    assert due(queue_is_empty=True) == {waiting}
    assert due(queue_is_empty=True) == set()


def test_only_an_uploads_chunks_skip_the_wait_for_the_disk(service):
    is_sqlite = service.engine.dialect.name == "sqlite"
    setting = "PRAGMA synchronous" if is_sqlite else "SHOW synchronous_commit"
    with pytest.raises(KeyError), unsynced(service.engine):
        raise KeyError
    with unsynced(service.engine) as connection:
        assert connection.exec_driver_sql(setting).scalar() in (1, "off")

    with service.uploads.receive(FIRST_OWNER, [b"a", b"b"]) as (sealing, _):
        assert sealing.exec_driver_sql(setting).scalar() in (2, "on")


def test_only_the_attempt_that_succeeds_keeps_its_files(service):
    job_id = submit(service)
    stale = crash(service, job_id)
    take_back(service)
    current = service.transitions.claim(job_id)

    assert not finish_with_a_file(service, stale, b"stale")
    assert finish_with_a_file(service, current, b"current")

    (stored,) = service.uploads.files_of(job_id).values()
    assert (list(service.uploads.read(stored.upload_id)), stored.size) == ([b"current"], 7)
    assert count(service, tables.uploads) == len(service.uploads.store.sizes()) == 2


def test_a_job_whose_file_was_swept_runs_again(service):
    job_id = submit(service)
    claim = service.transitions.claim(job_id)

    with service.uploads.draft_file(claim.owner, [b"made"]) as draft:
        change(service, update(tables.uploads).values(touched_at=Now(-3600)))
        service.uploads.sweep(keep_seconds=60)
        assert not service.transitions.succeed(claim, "{}", {"made.csv": draft})

    assert service.jobs.get(FIRST_OWNER, job_id).status == "queued"


def test_an_accepted_job_may_overdraw_its_owners_room_for_its_files(service):
    claim = service.transitions.claim(submit(service))
    service.uploads = replace(service.uploads, most_bytes_per_owner=6)

    assert finish_with_a_file(service, claim, b"made")
