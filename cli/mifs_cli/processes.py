"""Puts the parts of the API's process together."""

import logging
import signal
from contextlib import ExitStack, suppress
from threading import Event

import click

from mifs.jobs.service import Service
from mifs_api.app import create_app
from mifs_api.server import Server, listen
from mifs_cli.opening import plain_outages
from mifs_cli.supervision import supervised_worker
from mifs_worker.reconciler import Reconciler

log = logging.getLogger(__name__)


def run_api(service: Service, host: str, port: int, with_worker: bool) -> None:
    """Serve until SIGINT or SIGTERM."""
    listener = listen(host, port, service.keys.are_required())
    _report_lost_tables(service)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stop = Event()
    with suppress(KeyboardInterrupt), listener, ExitStack() as parts:
        if with_worker:
            parts.enter_context(supervised_worker())
        parts.callback(stop.set)
        Reconciler(service).start(stop)
        address = f"[{host}]" if ":" in host else host
        click.echo(f"MIFS is at http://{address}:{listener.getsockname()[1]}. Ctrl-C stops it.")
        Server(create_app(service)).run([listener])


def _report_lost_tables(service: Service) -> None:
    with plain_outages("list the store of tables"):
        lost = service.uploads.lost()
    if lost:
        log.error(
            "Tables that are missing from %s, or damaged: %d. Jobs that need them will fail. "
            "Among them: %s",
            service.uploads.store,
            len(lost),
            ", ".join(sorted(lost)[:10]),
        )
