"""The job transitions, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from mifs.jobs import tables
from mifs.jobs.database import Now
from mifs.jobs.schema import JobProgress, Problem
from mifs.selection.schema import SelectionParameters

PROGRESS = JobProgress(stage="Counting", fraction=0.5)


def submit(service, chunks=(b"table",)):
    return service.submit("mifs", SelectionParameters(), chunks).id


def crash(service, job_id):
    """Claim the job on a lease that has run out already."""
    return replace(service.jobs, lease_seconds=-1).claim(job_id)


def count(service, table):
    with service.engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def change(service, statement):
    with service.engine.begin() as connection:
        connection.execute(statement)


def test_an_upload_comes_back_whole_and_in_order(service):
    chunks = [bytes([number]) * 1000 for number in range(12)]

    claim = service.jobs.claim(submit(service, chunks))

    assert list(service.uploads.read(claim.upload_id)) == chunks


def test_an_upload_that_breaks_off_leaves_nothing(service):
    def chunks():
        yield b"first"
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        submit(service, chunks())

    assert [count(service, t) for t in (tables.jobs, tables.uploads, tables.upload_chunks)] == [
        0
    ] * 3


def test_only_stale_unsealed_uploads_are_swept(service):
    for _ in range(3):
        submit(service)
    change(service, update(tables.uploads).values(touched_at=Now(-3600)))
    orphan = {"size": 0, "is_sealed": False}
    change(service, tables.uploads.insert().values(id="old", touched_at=Now(-3600), **orphan))
    change(service, tables.uploads.insert().values(id="new", touched_at=Now(), **orphan))

    service.uploads.sweep()

    with service.engine.connect() as connection:
        left = set(connection.scalars(select(tables.uploads.c.id)))
    assert len(left) == 4
    assert "old" not in left


def test_of_many_claims_one_wins(service):
    job_id = submit(service)

    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(service.jobs.claim, [job_id] * 8))

    assert sum(claim is not None for claim in claims) == 1
    assert service.jobs.get(job_id).attempts == 1


def test_a_heartbeat_renews_the_lease_and_shows_progress(service):
    job_id = submit(service)

    assert service.jobs.heartbeat(crash(service, job_id), PROGRESS)

    assert service.jobs.expire_leases() == []
    assert service.jobs.get(job_id).progress == PROGRESS


def test_a_lapsed_claim_can_change_nothing(service):
    jobs, job_id = service.jobs, submit(service)
    stale = crash(service, job_id)
    assert jobs.expire_leases() == [job_id]
    current = jobs.claim(job_id)

    assert not jobs.heartbeat(stale, PROGRESS)
    assert not jobs.succeed(stale, '"stale"')
    assert not jobs.fail(stale, Problem.of(500, "stale"))
    assert not jobs.hand_back(stale)

    assert jobs.succeed(current, '"current"')
    assert not jobs.succeed(current, '"again"')
    assert (jobs.get(job_id).status, jobs.result(job_id)) == ("succeeded", '"current"')
    assert jobs.claim(job_id) is None


def test_three_crashes_fail_a_job_and_hand_backs_do_not_count(service):
    job_id = submit(service)
    statuses = []
    for _ in range(3):
        service.jobs.hand_back(service.jobs.claim(job_id))
        crash(service, job_id)
        service.jobs.expire_leases()
        statuses.append(service.jobs.get(job_id).status)

    assert statuses == ["queued", "queued", "failed"]
    assert "died 3 times" in service.jobs.get(job_id).error.detail


def test_only_lost_messages_are_published_again(service):
    def due(queue_is_empty):
        return set(service.jobs.take_for_publishing(queue_is_empty, grace=10, most=100))

    overtaken, running, waiting = (submit(service) for _ in range(3))
    assert due(queue_is_empty=True) == set()
    for job_id, age in [(overtaken, 90), (running, 60), (waiting, 30)]:
        change(service, update(tables.jobs).filter_by(id=job_id).values(published_at=Now(-age)))
    assert due(queue_is_empty=False) == set()

    service.jobs.claim(running)

    assert due(queue_is_empty=False) == {overtaken}
    assert due(queue_is_empty=True) == {waiting}
    assert due(queue_is_empty=True) == set()
