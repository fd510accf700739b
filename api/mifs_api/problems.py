"""Every error as an RFC 9457 problem document."""

import logging

from flask import Blueprint, Response
from werkzeug.exceptions import HTTPException

from mifs.base.errors import InputError
from mifs.jobs.database import OUTAGES, StoreError
from mifs.jobs.refusals import QuotaError
from mifs.jobs.schema import Problem

PROBLEM_TYPE = "application/problem+json"

blueprint = Blueprint("problems", __name__)
log = logging.getLogger(__name__)


def answer_problem(problem: Problem) -> Response:
    return Response(problem.model_dump_json() + "\n", problem.status, mimetype=PROBLEM_TYPE)


@blueprint.app_errorhandler(InputError)
def _bad_input(error: InputError) -> Response:
    response = answer_problem(Problem.of_input(error))
    if isinstance(error, QuotaError):
        response.headers["Retry-After"] = "10"
    return response


@blueprint.app_errorhandler(HTTPException)
def _http_error(error: HTTPException) -> Response:
    response = answer_problem(Problem.of(error.code or 500, error.description or error.name))
    response.headers.extend((k, v) for k, v in error.get_headers() if k != "Content-Type")
    return response


def _outage(error: Exception) -> Response:
    part = "store of tables" if isinstance(error, StoreError) else "database"
    log.warning("The %s is not available: %s", part, getattr(error, "orig", error))
    response = answer_problem(Problem.of(503, f"The {part} is not available. Try again shortly."))
    response.headers["Retry-After"] = "5"
    return response


for outage in OUTAGES:
    blueprint.app_errorhandler(outage)(_outage)
