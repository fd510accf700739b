"""The application factory."""

from flask import Flask
from werkzeug.routing import BaseConverter

from mifs.base.limits import highest_size_limit, limits
from mifs.jobs.schema import ID
from mifs.jobs.service import Service
from mifs_api import access, datasets, jobs, openapi, operations, pages, problems, tracing
from mifs_api.context import Context
from mifs_api.incoming import FORM_OVERHEAD
from mifs_api.waiting import Watcher


class _Id(BaseConverter):
    regex = ID


def create_app(service: Service) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = getattr(limits(), highest_size_limit()) + FORM_OVERHEAD
    app.url_map.converters["id"] = _Id
    app.extensions["mifs"] = Context(service, Watcher(service.jobs))
    for part in (problems, tracing, access, jobs, datasets, operations, openapi, pages):
        app.register_blueprint(part.blueprint)
    return app
