"""What the views share."""

from dataclasses import dataclass

from flask import current_app

from mifs.jobs.service import Service
from mifs_api.waiting import Watcher


@dataclass(frozen=True)
class Context:
    service: Service
    watcher: Watcher


def context() -> Context:
    shared: Context = current_app.extensions["mifs"]
    return shared
