"""Jobs and datasets as the API shows them."""

from typing import Any

from flask import Response, url_for
from pydantic import BaseModel
from pydantic_core import from_json

from mifs.base.documents import Document
from mifs.jobs.schema import UNFINISHED, Dataset, Job
from mifs.models.stored import upgrade_result
from mifs_api.context import context


class Links(Document):
    self: str
    result: str
    report: str
    cancel: str


class JobDocument(Job):
    links: Links
    result: dict[str, Any] | None
    """The model's result, once the job has succeeded."""


class JobPage(Document):
    jobs: list[JobDocument]
    next: str | None
    """The URL of the next page."""


class Datasets(Document):
    datasets: list[Dataset]


def result_of(job: Job) -> dict[str, Any] | None:
    """In today's format, whichever version stored it."""
    stored = context().service.jobs.result(job)
    return None if stored is None else upgrade_result(job.model, from_json(stored))


def document_of(job: Job, result: dict[str, Any] | None = None) -> JobDocument:
    routes = {"self": "show", "result": "result", "report": "report", "cancel": "cancel"}
    links = Links(**{name: url_for(f"jobs.{view}", job_id=job.id) for name, view in routes.items()})
    return JobDocument(**dict(job), links=links, result=result)


def answer(document: BaseModel, status: int = 200) -> Response:
    return Response(document.model_dump_json() + "\n", status, mimetype="application/json")


def answer_job(job: Job, status: int = 200) -> Response:
    return with_retry_hint(answer(document_of(job, result_of(job)), status), job)


def with_retry_hint(response: Response, job: Job) -> Response:
    if job.status in UNFINISHED:
        response.headers["Retry-After"] = "1"
    return response
