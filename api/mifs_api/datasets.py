"""Tables that are stored once and used by many jobs."""

from flask import Blueprint, Response, url_for

from mifs.table.preflight import check_head
from mifs_api.access import owner
from mifs_api.context import context
from mifs_api.documents import Datasets, answer
from mifs_api.incoming import declared_size, read_body

blueprint = Blueprint("datasets", __name__, url_prefix="/models/v1/datasets")


@blueprint.post("")
def create() -> Response:
    uploads = context().service.uploads
    uploads.check_room(owner(), declared_size())
    body = read_body()
    check_head(body.head, parameters=None)
    with uploads.receive(owner(), body.chunks, is_dataset=True) as (_, dataset_id):
        location = url_for(".show", dataset_id=dataset_id)
    response = answer(uploads.dataset(owner(), dataset_id), 201)
    response.headers["Location"] = location
    return response


@blueprint.get("")
def index() -> Response:
    return answer(Datasets(datasets=context().service.uploads.datasets(owner())))


@blueprint.get("/<id:dataset_id>")
def show(dataset_id: str) -> Response:
    return answer(context().service.uploads.dataset(owner(), dataset_id))


@blueprint.delete("/<id:dataset_id>")
def delete(dataset_id: str) -> Response:
    context().service.uploads.delete_dataset(owner(), dataset_id)
    return Response(status=204)
