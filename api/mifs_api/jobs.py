"""Submit a job, and follow it."""

from contextlib import suppress

from flask import Blueprint, Response, abort, request, url_for

from mifs.errors import ParameterError
from mifs.jobs.database import OUTAGES
from mifs.jobs.schema import UNFINISHED, Job, Problem
from mifs.models import model_named
from mifs.table.preflight import check_head
from mifs_api.context import context
from mifs_api.documents import answer_job
from mifs_api.incoming import Waiting, query, read_body, split_query
from mifs_api.problems import answer_problem

blueprint = Blueprint("jobs", __name__, url_prefix="/models/v1")


@blueprint.post("/<name>")
def submit(name: str) -> Response:
    try:
        model = model_named(name)
    except ParameterError as unknown:
        abort(404, str(unknown))
    own, others = split_query(Waiting)
    waiting, parameters = Waiting.parse(own), model.parameters.parse(others)
    body = read_body()
    check_head(body.head, parameters)
    job = context().service.submit(model.name, parameters, body.chunks)

    response = answer_job(job, 202)
    # The job is accepted now, so an outage must not hide its id.
    with suppress(*OUTAGES):
        if waiting.seconds:
            job = _find(job.id, waiting.seconds)
            response = answer_job(job, 202) if job.status in UNFINISHED else _answer_outcome(job)
    response.headers["Location"] = url_for(".show", job_id=job.id)
    return response


@blueprint.get("/jobs/<id:job_id>")
def show(job_id: str) -> Response:
    return answer_job(_find(job_id, Waiting.parse(query()).seconds))


@blueprint.get("/jobs/<id:job_id>/result")
def result(job_id: str) -> Response:
    return _answer_outcome(_find(job_id, Waiting.parse(query()).seconds))


def _find(job_id: str, wait: float = 0) -> Job:
    job = context().service.jobs.get(job_id)
    if job is None:
        abort(404, f"There is no job {job_id}.")
    if wait and job.status in UNFINISHED:
        context().watcher.wait(job_id, wait)
        return _find(job_id)
    return job


def _answer_outcome(job: Job) -> Response:
    if job.error:
        return answer_problem(job.error)
    document = context().service.jobs.result(job.id)
    if document is None:
        response = answer_problem(Problem.of(409, f"The job is {job.status}, and has no result."))
        if job.status in UNFINISHED:
            response.headers["Retry-After"] = "1"
        return response
    if request.accept_mimetypes.best_match(["application/json", "text/csv"]) == "text/csv":
        table = model_named(job.model).result.model_validate_json(document).to_csv()
        return Response(table, mimetype="text/csv", headers={"Vary": "Accept"})
    return Response(document + "\n", mimetype="application/json", headers={"Vary": "Accept"})
