"""A job as the API shows it."""

import json
from typing import Any

from flask import Response, url_for
from pydantic import BaseModel

from mifs.jobs.schema import UNFINISHED, Job
from mifs.results import Document
from mifs_api.context import context


class Links(Document):
    self: str
    result: str


class JobDocument(Job):
    links: Links
    result: dict[str, Any] | None
    """The model's result, once the job has succeeded."""


def answer(document: BaseModel, status: int = 200) -> Response:
    return Response(document.model_dump_json() + "\n", status, mimetype="application/json")


def answer_job(job: Job, status: int = 200) -> Response:
    result = context().service.jobs.result(job.id) if job.status == "succeeded" else None
    links = Links(
        self=url_for("jobs.show", job_id=job.id), result=url_for("jobs.result", job_id=job.id)
    )
    document = JobDocument(**dict(job), links=links, result=result and json.loads(result))
    response = answer(document, status)
    if job.status in UNFINISHED:
        response.headers["Retry-After"] = "1"
    return response
