"""Filling a service that has no processes, and looking into its store."""

from sqlalchemy import delete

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


def contents(service):
    """Each stored table, by its id."""
    return {name: b"".join(service.uploads.read(name)) for name in service.uploads.sealed()}


def change(service, statement):
    with service.engine.begin() as connection:
        connection.execute(statement)


def forget_uploads(service):
    """As a process does that dies before it has deleted their objects."""
    change(service, delete(uploads))
