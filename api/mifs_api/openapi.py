"""The OpenAPI document, built from the schemas that validate requests and shape answers."""

from functools import cache
from importlib.metadata import version
from typing import Any

from flask import Blueprint
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from mifs.jobs.schema import Problem
from mifs.models import MODELS, Model
from mifs.parameters import Parameters
from mifs_api.documents import JobDocument
from mifs_api.incoming import Waiting
from mifs_api.problems import PROBLEM_TYPE

Json = dict[str, Any]

blueprint = Blueprint("openapi", __name__)

_SCHEMA_PATH = "#/components/schemas/{model}"
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_JOB_ID = {"name": "id", "in": "path", "required": True, "schema": _TEXT}
_TABLE = {
    "required": True,
    "description": "The table: CSV or Parquet, with or without gzip.",
    "content": {
        "text/csv": {"schema": _TEXT},
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}}},
        "application/json": {
            "schema": {"oneOf": [_TEXT, {"type": "object", "properties": {"CsvContent": _TEXT}}]}
        },
    },
}


@blueprint.get("/openapi.json")
@cache
def document() -> Json:
    results = [model.result for model in MODELS.values()]
    shown: list[type[BaseModel]] = [JobDocument, Problem, *results]
    _, schemas = models_json_schema(
        [(s, "serialization") for s in shown], ref_template=_SCHEMA_PATH
    )
    waiting = [_JOB_ID, *_query(Waiting)]
    any_result = {"anyOf": [_reference(result) for result in results]}
    status = {"200": _json("Yes", {"type": "object", "properties": {"Status": _TEXT}})}
    paths = {
        **{f"/models/v1/{name}": {"post": _submission(model)} for name, model in MODELS.items()},
        "/models/v1/jobs/{id}": {
            "get": _operation(
                "Poll a job", {"200": _json("The job", _reference(JobDocument))}, waiting
            )
        },
        "/models/v1/jobs/{id}/result": {
            "get": _operation(
                "Get a result; 409 until there is one", {"200": _result(any_result)}, waiting
            )
        },
        "/healthz": {"get": _operation("Is the process alive?", status)},
        "/readyz": {"get": _operation("Can it accept jobs?", status)},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "MIFS", "version": version("mifs")},
        "paths": paths,
        "components": {"schemas": schemas["$defs"]},
    }


def _submission(model: Model) -> Json:
    answers = {
        "200": _result(_reference(model.result)),
        "202": _json("Accepted. Poll the URL in Location.", _reference(JobDocument)),
    }
    parameters = [*_query(model.parameters), *_query(Waiting)]
    return _operation(model.summary, answers, parameters) | {"requestBody": _TABLE}


def _operation(summary: str, answers: Json, parameters: list[Json] | None = None) -> Json:
    problem = {
        "description": "An error",
        "content": {PROBLEM_TYPE: {"schema": _reference(Problem)}},
    }
    responses = answers | {"4XX": problem, "5XX": problem}
    return {"summary": summary, "parameters": parameters or [], "responses": responses}


def _query(parameters: type[Parameters]) -> list[Json]:
    return [
        {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
        for name, schema in parameters.describe().items()
    ]


def _result(schema: Json) -> Json:
    answer = _json("The result. With `Accept: text/csv`, its main table.", schema)
    answer["content"]["text/csv"] = {"schema": _TEXT}
    return answer


def _json(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _reference(schema: type[BaseModel]) -> Json:
    return {"$ref": _SCHEMA_PATH.format(model=schema.__name__)}
