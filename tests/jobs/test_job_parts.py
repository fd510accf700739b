"""The transitions of a job in parts, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

from sqlalchemy import update

from mifs.jobs import tables
from mifs.jobs.census import take_census
from mifs.jobs.database import Now
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.pieces import MOST_BYTES_IN_A_ROW
from mifs.jobs.schema import JobProgress, Problem
from tests.support.stores import change, count, crash, finish_part, split, submit, take_back

LARGE = b"x" * (MOST_BYTES_IN_A_ROW + 1)


def seen(service, job_id):
    return service.jobs.get(FIRST_OWNER, job_id)


def at_once(*works):
    all_ready = Barrier(len(works))

    def when_all_are_ready(work):
        all_ready.wait(30)
        return work()

    with ThreadPoolExecutor(len(works)) as pool:
        return list(pool.map(when_all_are_ready, works))


def test_each_part_is_claimed_once_and_so_is_the_one_that_combines(service):
    jobs, job_id = service.transitions, split(service, 4)

    claims = list(filter(None, at_once(*[lambda: jobs.claim(job_id)] * 6)))
    assert sorted(claim.part for claim in claims) == [0, 1, 2, 3]

    def finish_and_go_on(claim):
        return lambda: finish_part(service, claim, bytes([claim.part])) and jobs.claim(job_id)

    (last,) = filter(None, at_once(*map(finish_and_go_on, claims)))
    assert (last.part, last.makes_a_piece) == (4, False)
    assert list(service.pieces.read(job_id)) == [bytes([number]) for number in range(4)]
    assert jobs.succeed(last, "{}")
    assert (seen(service, job_id).status, seen(service, job_id).attempts) == ("succeeded", 1)


def test_a_lapsed_claim_on_a_part_or_on_its_job_can_change_nothing(service):
    jobs, job_id = service.transitions, submit(service)
    whole = jobs.claim(job_id)
    jobs.split(whole, 1, "Folds")
    stale = crash(service, job_id)
    assert take_back(service) == [job_id]
    current = jobs.claim(job_id)

    for lapsed in (whole, stale):
        assert not jobs.heartbeat(lapsed, JobProgress())
        assert not jobs.fail(lapsed, Problem.of(500, "stale"))
        assert not jobs.hand_back(lapsed)
    assert not jobs.split(whole, 1, "Folds")
    assert not finish_part(service, stale, LARGE)

    assert finish_part(service, current, b"current")
    assert not finish_part(service, current, b"again")
    assert list(service.pieces.read(job_id)) == [b"current"]
    assert len(service.uploads.store.sizes()) == 1


def test_crashes_are_counted_for_each_part(service):
    jobs, job_id, states = service.transitions, split(service, 3), []
    for _ in range(2):
        for _ in range(3):
            crash(service, job_id)
        take_back(service)
        jobs.hand_back(jobs.claim(job_id))
        states.append(seen(service, job_id).status)
    assert states == ["running"] * 2
    assert finish_part(service, jobs.claim(job_id))

    assert crash(service, job_id).part == 1
    take_back(service)

    assert "died 3 times" in seen(service, job_id).error.detail
    assert jobs.claim(job_id) is None


def test_however_a_job_ends_its_parts_stop_and_its_pieces_go(service):
    jobs = service.transitions

    def fail_and_sweep(job_id):
        jobs.fail(jobs.claim(job_id), Problem.of(422, "No."))
        service.uploads.sweep(keep_seconds=60)

    other = split(service, 2)
    finish_part(service, jobs.claim(other), LARGE)
    for end in (service.cancel_job, fail_and_sweep, lambda id: service.delete_job(FIRST_OWNER, id)):
        job_id = split(service, 4)
        finish_part(service, jobs.claim(job_id), LARGE)
        racing, running = jobs.claim(job_id), jobs.claim(job_id)

        at_once(lambda: end(job_id), lambda: finish_part(service, racing, LARGE))  # noqa: B023

        assert not jobs.heartbeat(running, JobProgress())
        assert jobs.claim(job_id) is None
        assert count(service, tables.parts) == 2
        assert list(service.uploads.store.sizes().values()).count(len(LARGE)) == 1
    service.uploads.sweep_store()
    assert list(service.pieces.read(other)) == [LARGE]


def test_a_part_whose_piece_was_swept_runs_again(service):
    job_id = split(service, 2)
    claim = service.transitions.claim(job_id)

    with service.pieces.draft(claim.owner, LARGE) as draft:
        change(service, update(tables.uploads).values(touched_at=Now(-3600)))
        service.uploads.sweep(keep_seconds=60)
        assert not service.transitions.finish_part(claim, draft)

    again = service.transitions.claim(job_id)
    assert (again.part, again.attempt) == (0, 2)


def test_progress_and_the_time_left_are_those_of_the_whole_job(service):
    jobs, job_id = service.transitions, split(service, 10)

    def claimed(seconds_ago):
        return replace(jobs.claim(job_id), began=time.monotonic() - seconds_ago)

    finish_part(service, claimed(1000))
    finish_part(service, claimed(3000))
    for claim in (claimed(500), claimed(1500)):
        jobs.heartbeat(claim, JobProgress(stage="Trees", fraction=0.9, seconds_left=1))

    progress = seen(service, job_id).progress
    assert (progress.stage, progress.fraction) == ("Folds", 0.2)
    assert round(progress.seconds_left, -2) == (8 * 2000 - 500 - 1500) / 2
    assert round(claim.seconds_before, -2) == 4000


def test_owners_and_operators_see_one_job(service):
    service.uploads = replace(service.uploads, most_bytes_per_owner=100)
    job_id = split(service, 5)

    assert finish_part(service, service.transitions.claim(job_id), LARGE)

    service.uploads.check_room(FIRST_OWNER, 95)
    census = take_census(service.engine)
    assert (census.queued, census.running) == (0, 1)
    assert [job.status for job in service.jobs.page(FIRST_OWNER, None, None, 9)[0]] == ["running"]


def test_a_job_needs_a_message_while_a_part_is_queued(service):
    def due(queue_is_empty, grace):
        return service.schedule.take_for_publishing(queue_is_empty, grace, most=9)

    jobs, job_id = service.transitions, split(service, 1)
    assert (due(False, grace=-1), due(True, grace=60), due(True, grace=-1)) == ([], [], [job_id])
    crash(service, job_id)
    assert due(True, grace=-1) == []

    take_back(service)
    assert (due(False, grace=60), due(False, grace=60)) == ([job_id], [])

    finish_part(service, jobs.claim(job_id))  # Its worker dies before it can combine.
    assert due(True, grace=-1) == [job_id]
