"""Submit a job, follow it, and end it."""

from contextlib import suppress
from itertools import chain

from flask import Blueprint, Response, abort, request, url_for
from pydantic_core import to_json
from structlog.contextvars import bind_contextvars

from mifs.base.errors import ParameterError, quote
from mifs.base.files import say_files
from mifs.jobs.database import OUTAGES
from mifs.jobs.records import Order
from mifs.jobs.schema import UNFINISHED, Job, Problem
from mifs.models.registry import Model, model_named
from mifs.models.stored import open_result
from mifs.table.parameters import TableParameters
from mifs.table.preflight import check_head
from mifs_api.access import owner
from mifs_api.context import context
from mifs_api.documents import JobPage, answer, answer_job, document_of, result_of, with_retry_hint
from mifs_api.incoming import (
    Listing,
    Submitting,
    Waiting,
    declared_size,
    idempotency_key,
    query,
    read_body,
    split_query,
)
from mifs_api.problems import answer_problem

blueprint = Blueprint("jobs", __name__, url_prefix="/models/v1")

_JSON = "application/json"
_ONLY_ITSELF = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@blueprint.post("/<name>")
def submit(name: str) -> Response:
    try:
        model = model_named(name)
    except ParameterError as unknown:
        abort(404, unknown.spelled("http"))
    admit()
    own, others = split_query(Submitting)
    options = Submitting.parse(own)
    job = accept(model, model.parameters.parse(others), options.dataset)

    response = answer_job(job, 202)
    # The job is accepted now, so an outage must not hide its id.
    with suppress(*OUTAGES):
        if options.seconds:
            job = find(job.id, options.seconds)
            response = answer_job(job, 202) if job.status in UNFINISHED else _answer_outcome(job)
    response.headers["Location"] = url_for(".show", job_id=job.id)
    return response


@blueprint.get("/jobs")
def index() -> Response:
    asked = Listing.parse(query())
    jobs, before = context().service.jobs.page(owner(), asked.status, asked.before, asked.limit)
    onward = url_for(".index", status=asked.status, limit=asked.limit, before=before)
    return answer(JobPage(jobs=list(map(document_of, jobs)), next=onward if before else None))


@blueprint.get("/jobs/<id:job_id>")
def show(job_id: str) -> Response:
    return answer_job(find(job_id, Waiting.parse(query()).seconds))


@blueprint.get("/jobs/<id:job_id>/result")
def result(job_id: str) -> Response:
    return _answer_outcome(find(job_id, Waiting.parse(query()).seconds))


@blueprint.get("/jobs/<id:job_id>/report")
def report(job_id: str) -> Response:
    response = _answer_outcome(find(job_id, Waiting.parse(query()).seconds), "text/html")
    response.headers["Content-Security-Policy"] = _ONLY_ITSELF
    return response


@blueprint.get("/jobs/<id:job_id>/files/<name>")
def file(job_id: str, name: str) -> Response:
    job, uploads = find(job_id, Waiting.parse(query()).seconds), context().service.uploads
    if job.status != "succeeded":
        return _answer_outcome(job)
    stored = uploads.files_of(job.id)
    if name not in stored:
        days = context().service.settings.upload_days
        kept = f"{say_files(list(stored))} Files are kept for {days:g} days."
        abort(404, f"There is no file {quote(name)}. {kept}")
    chunks = uploads.read(stored[name].upload_id)
    first = next(chunks, b"")  # A fault of the store shows before the status is sent.
    response = Response(chain([first], chunks), mimetype="text/csv")
    response.content_length = stored[name].size  # So that a download cut short shows as such.
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@blueprint.post("/jobs/<id:job_id>/cancel")
def cancel(job_id: str) -> Response:
    context().service.cancel_job(find(job_id).id)
    job = find(job_id)
    if job.status != "cancelled":
        abort(409, f"The job has {job.status} already.")
    return answer_job(job)


@blueprint.delete("/jobs/<id:job_id>")
def delete(job_id: str) -> Response:
    context().service.delete_job(owner(), job_id)
    return Response(status=204)


def admit() -> None:
    """Refuse what is past a limit or a cap. This comes first, since reading a form spools it."""
    context().service.check_room(owner(), declared_size(), idempotency_key())


def accept(model: Model, parameters: TableParameters, dataset: str | None = None) -> Job:
    """Check the head of the request's table, or of the dataset, and store the job."""
    service, body = context().service, read_body()
    if dataset and body.head:
        abort(400, "The request has both a dataset and a body. Send one of them.")
    uploads = service.uploads
    head = uploads.head(uploads.dataset(owner(), dataset).id) if dataset else body.head
    check_head(head, parameters)
    order = Order(owner(), model.name, parameters.to_dict(), idempotency_key())
    job = service.submit(order, dataset or body.chunks)
    bind_contextvars(job_id=job.id)
    return job


def find(job_id: str, wait: float = 0) -> Job:
    job = context().service.jobs.get(owner(), job_id)
    if wait and job.status in UNFINISHED:
        context().watcher.wait(job_id, wait)
        return find(job_id)
    return job


def _answer_outcome(job: Job, kind: str | None = None) -> Response:
    document = result_of(job)
    if document is None:
        problem = job.error or Problem.of(409, f"The job is {job.status}, and has no result.")
        return with_retry_hint(answer_problem(problem), job)
    kind = kind or request.accept_mimetypes.best_match([_JSON, "text/csv"], _JSON)
    if kind == _JSON:
        text = to_json(document).decode() + "\n"
    else:
        parsed = open_result(job.model, document)
        text = parsed.to_csv() if kind == "text/csv" else parsed.to_html()
    return Response(text, mimetype=kind, headers={"Vary": "Accept"})
