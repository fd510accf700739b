"""Routes for those who run the service."""

from flask import Blueprint
from sqlalchemy import select

from mifs.jobs.tables import jobs
from mifs_api.context import context

blueprint = Blueprint("operations", __name__)


@blueprint.get("/healthz")
def health() -> dict[str, str]:
    return {"Status": "ok"}


@blueprint.get("/readyz")
def readiness() -> dict[str, str]:
    """Ready means able to accept jobs, which needs the database and not the broker."""
    with context().service.engine.connect() as connection:
        connection.execute(select(jobs.c.id).limit(1))
    return {"Status": "ok"}
