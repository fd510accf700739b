"""An id and a line in the log for each request. The query stays out: it holds users' text."""

import logging
import re
import time
from uuid import uuid4

from flask import Blueprint, Response, g, request
from structlog.contextvars import bind_contextvars, clear_contextvars

blueprint = Blueprint("tracing", __name__)
log = logging.getLogger(__name__)


@blueprint.before_app_request
def _begin() -> None:
    given = request.headers.get("X-Request-Id", "")
    g.request_id = given if re.fullmatch(r"[A-Za-z0-9-]{1,64}", given) else uuid4().hex
    g.began = time.perf_counter()
    clear_contextvars()
    bind_contextvars(request_id=g.request_id)
    if job_id := (request.view_args or {}).get("job_id"):
        bind_contextvars(job_id=job_id)


@blueprint.after_app_request
def _end(response: Response) -> Response:
    response.headers["X-Request-Id"] = g.request_id
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Frame-Options"] = "DENY"
    facts = {
        "method": request.method,
        "route": request.url_rule and request.url_rule.rule,
        "status": response.status_code,
        "milliseconds": round(1000 * (time.perf_counter() - g.began), 1),
    }
    # Polls that go well would drown the rest.
    is_routine = request.method == "GET" and response.status_code < 400
    log.log(logging.DEBUG if is_routine else logging.INFO, "Request", extra=facts)
    return response
