"""The OpenAPI document, built from the schemas that validate requests and shape answers."""

from functools import cache
from importlib.metadata import version
from typing import Any

from flask import Blueprint
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from mifs.base.parameters import Parameters
from mifs.jobs.schema import ID, Dataset, Problem
from mifs.models.registry import MODELS, Model
from mifs_api.access import public
from mifs_api.documents import Datasets, JobDocument, JobPage
from mifs_api.incoming import Listing, Submitting, Waiting
from mifs_api.problems import PROBLEM_TYPE

Json = dict[str, Any]

blueprint = Blueprint("openapi", __name__)

_SCHEMA_PATH = "#/components/schemas/{model}"
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_ID = {"name": "id", "in": "path", "required": True, "schema": _TEXT | {"pattern": f"^{ID}$"}}
_NAME = {"name": "name", "in": "path", "required": True, "schema": _TEXT}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same request with the same key gives the same job.",
    "schema": _TEXT,
}
_DELETED = {"204": {"description": "Deleted"}}
_TABLE = {
    "description": "The table: CSV, an Excel workbook, Parquet or Feather, with or without gzip.",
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
@public
@cache
def document() -> Json:
    results = [model.result for model in MODELS.values()]
    shown: list[type[BaseModel]] = [JobDocument, JobPage, Dataset, Datasets, Problem, *results]
    _, schemas = models_json_schema(
        [(s, "serialization") for s in shown], ref_template=_SCHEMA_PATH
    )
    paths = {
        **{f"/models/v1/{name}": {"post": _submission(model)} for name, model in MODELS.items()},
        **_job_paths({"anyOf": [_reference(result) for result in results]}),
        **_dataset_paths(),
        **_operations_paths(),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "MIFS", "version": version("mifs")},
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"key": []}, {}],
    }


def _submission(model: Model) -> Json:
    answers = {
        "200": _result(_reference(model.result)),
        "202": _json("Accepted. Poll the URL in Location.", _reference(JobDocument)),
    }
    parameters = [*_query(model.parameters), *_query(Submitting), _IDEMPOTENCY_KEY]
    return _operation(model.summary, answers, parameters) | {"requestBody": _TABLE}


def _job_paths(any_result: Json) -> Json:
    job, waiting = {"200": _json("The job", _reference(JobDocument))}, [_ID, *_query(Waiting)]
    page = {"200": _json("Newest first, without their results", _reference(JobPage))}
    report = {"200": {"description": "One page", "content": {"text/html": {"schema": _TEXT}}}}
    file = {"200": {"description": "The table", "content": {"text/csv": {"schema": _TEXT}}}}
    result = {"200": _result(any_result)}
    return {
        "/models/v1/jobs": {"get": _operation("List jobs", page, _query(Listing))},
        "/models/v1/jobs/{id}": {
            "get": _operation("Poll a job", job, waiting),
            "delete": _operation("Delete a job, and stop it if it runs", _DELETED, [_ID]),
        },
        "/models/v1/jobs/{id}/result": {"get": _operation("Get a job's result", result, waiting)},
        "/models/v1/jobs/{id}/report": {"get": _operation("Get a job's report", report, waiting)},
        "/models/v1/jobs/{id}/files/{name}": {
            "get": _operation("Get a table that a job made", file, [*waiting, _NAME])
        },
        "/models/v1/jobs/{id}/cancel": {"post": _operation("Cancel a job", job, [_ID])},
    }


def _dataset_paths() -> Json:
    dataset = _json("The dataset", _reference(Dataset))
    return {
        "/models/v1/datasets": {
            "post": _operation("Store a table", {"201": dataset}) | {"requestBody": _TABLE},
            "get": _operation(
                "List datasets", {"200": _json("Newest first", _reference(Datasets))}
            ),
        },
        "/models/v1/datasets/{id}": {
            "get": _operation("Describe a dataset", {"200": dataset}, [_ID]),
            "delete": _operation("Delete a dataset", _DELETED, [_ID]),
        },
    }


def _operations_paths() -> Json:
    status = {"200": _json("Yes", {"type": "object", "properties": {"Status": _TEXT}})}
    metrics = {
        "200": {"description": "For Prometheus", "content": {"text/plain": {"schema": _TEXT}}}
    }
    return {
        "/healthz": {"get": _operation("Is the process alive?", status) | {"security": []}},
        "/readyz": {"get": _operation("Can it accept jobs?", status) | {"security": []}},
        "/metrics": {"get": _operation("Get the metrics", metrics)},
    }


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
