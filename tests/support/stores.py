"""Filling a service that has no processes, and looking into its store."""

from dataclasses import replace

from sqlalchemy import delete, func, select

from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.records import Order
from mifs.jobs.tables import uploads


def submit(service, chunks=(b"table",), owner=FIRST_OWNER):
    return service.submit(Order(owner, "mifs", {}), chunks).id


def add_dataset(service, *chunks, owner=FIRST_OWNER):
    with service.uploads.receive(owner, chunks, is_dataset=True) as (_, dataset_id):
        return dataset_id


def finish_with_a_file(service, claim, content):
    with service.uploads.draft_file(claim.owner, [content]) as draft:
        return service.transitions.succeed(claim, "{}", {"made.csv": draft})


def split(service, part_count):
    job_id = submit(service)
    assert service.transitions.split(service.transitions.claim(job_id), part_count, "Folds")
    return job_id


def finish_part(service, claim, content=b"piece"):
    with service.pieces.draft(claim.owner, content) as piece:
        return service.transitions.finish_part(claim, piece)


def crash(service, job_id):
    """Claim the job on a lease that has run out already."""
    return replace(service.transitions, lease_seconds=-1).claim(job_id)


def take_back(service):
    """With no grace for an overdue lease."""
    return replace(service.transitions, lease_seconds=-1).take_back_silent_jobs()


def count(service, table):
    with service.engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def contents(service):
    """Each stored table, by its id."""
    return {name: b"".join(service.uploads.read(name)) for name in service.uploads.sealed()}


def change(service, statement):
    with service.engine.begin() as connection:
        connection.execute(statement)


def forget_uploads(service):
    """As a process does that dies before it has deleted their objects."""
    change(service, delete(uploads))
