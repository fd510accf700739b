"""The web page: submit, watch, cancel, and open reports. It needs no script."""

from pathlib import Path

import flask_swagger_ui
from flask import Blueprint, redirect, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import LengthRequired, Unauthorized

from mifs.base.errors import InputError
from mifs.jobs.schema import UNFINISHED
from mifs.models.registry import MODELS, Model, model_named
from mifs_api.access import KEY_COOKIE, owner, public, refuse_other_origins
from mifs_api.context import context
from mifs_api.incoming import SMALL_BODY, Listing
from mifs_api.jobs import accept, admit, find

blueprint = Blueprint("pages", __name__, template_folder="templates")

_SHOWN_FIRST = ("vary", "method", "dependence", "maxFeatures", "target", "targetKind", "horizon")
_JOBS_PER_PAGE = 20


@blueprint.get("/")
def home() -> ResponseReturnValue:
    return _home(model_named(request.args.get("model", next(iter(MODELS)))))


@blueprint.post("/jobs/<name>")
def submit(name: str) -> ResponseReturnValue:
    model = model_named(name)
    admit()
    try:
        filled = [(key, value) for key, value in request.form.items(multi=True) if value]
        job = accept(model, model.parameters.parse(filled))
    except InputError as error:
        return _home(model, error.spelled("http")), error.http_status
    return redirect(url_for(".show", job_id=job.id), 303)


@blueprint.get("/jobs/<id:job_id>")
def show(job_id: str) -> ResponseReturnValue:
    job = find(job_id)
    files = context().service.uploads.files_of(job.id)
    return render_template("job.html", job=job, files=files, is_unfinished=job.status in UNFINISHED)


@blueprint.post("/jobs/<id:job_id>/cancel")
def cancel(job_id: str) -> ResponseReturnValue:
    context().service.cancel_job(find(job_id).id)
    return redirect(url_for(".show", job_id=job_id), 303)


@blueprint.post("/sign-in")
@public
def sign_in() -> ResponseReturnValue:
    """Keep the key in a cookie that no script and no other site can use. No key signs out."""
    refuse_other_origins()
    if request.content_length is None:  # Anyone could hold a thread with a body that never ends.
        raise LengthRequired
    request.max_content_length = SMALL_BODY
    key, response = request.form.get("key", "").strip(), redirect(url_for(".home"), 303)
    if not key:
        response.delete_cookie(KEY_COOKIE)
    elif context().service.keys.owner_of(key):
        is_secure = (request.origin or "").startswith("https:")
        response.set_cookie(KEY_COOKIE, key, httponly=True, samesite="Strict", secure=is_secure)
    else:
        return render_template("sign_in.html", error="That key is not valid."), 401
    return response


@blueprint.get("/docs")
@public
def docs() -> ResponseReturnValue:
    return render_template("docs.html")


@blueprint.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js'):asset>")
@public
def docs_asset(asset: str) -> ResponseReturnValue:
    return send_from_directory(Path(flask_swagger_ui.__file__).with_name("dist"), asset)


@blueprint.errorhandler(Unauthorized)
def _ask_for_a_key(_error: Unauthorized) -> ResponseReturnValue:
    return render_template("sign_in.html"), 401, {"WWW-Authenticate": "Bearer"}


@blueprint.errorhandler(InputError)
def _refusal(error: InputError) -> ResponseReturnValue:
    return render_template("base.html", error=error.spelled("http")), error.http_status


def _home(model: Model, error: str | None = None) -> str:
    before = Listing.parse({"before": request.args.get("before")}).before
    jobs, older = context().service.jobs.page(owner(), None, before, _JOBS_PER_PAGE)
    fields = model.parameters.describe()
    first = {name: fields.pop(name) for name in _SHOWN_FIRST if name in fields}
    return render_template(
        "home.html",
        models=MODELS,
        model=model,
        first=first,
        others=fields,
        jobs=jobs,
        older=older,
        error=error,
    )
