"""Puts the parts of the service together."""

import signal
from contextlib import ExitStack, suppress
from threading import Event, Thread
from typing import Literal

import click

import mifs_migrations
from mifs.base.errors import SettingsError
from mifs.base.limits import limits
from mifs.jobs.database import OUTAGES
from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from mifs_api.app import create_app
from mifs_api.server import Server, listen
from mifs_cli.logs import set_up_logging
from mifs_cli.supervision import supervised_worker
from mifs_worker.reconciler import Reconciler


def open_service(migrate: Literal["never", "always", "if embedded"] = "never") -> Service:
    """Check the settings and the schema, so that a wrong one stops the process at its start."""
    settings = Settings.load()
    limits()
    set_up_logging(settings.log_level)
    service = Service(settings)
    try:
        if not settings.database_url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if migrate == "always" or (migrate == "if embedded" and not settings.database_url):
            mifs_migrations.upgrade(service.engine)
            service.queue.create()
        mifs_migrations.require_current(service.engine)
    except (*OUTAGES, OSError) as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise SettingsError(f"Cannot open the database {settings.database}: {cause}") from None
    return service


def run_api(service: Service, host: str, port: int, with_worker: bool) -> None:
    """Serve until SIGINT or SIGTERM."""
    listener = listen(host, port, service.keys.are_required())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stop = Event()
    with suppress(KeyboardInterrupt), listener, ExitStack() as parts:
        if with_worker:
            parts.enter_context(supervised_worker())
        parts.callback(stop.set)
        Thread(target=Reconciler(service).run, args=[stop], name="reconciler", daemon=True).start()
        address = f"[{host}]" if ":" in host else host
        click.echo(f"MIFS is at http://{address}:{listener.getsockname()[1]}. Ctrl-C stops it.")
        Server(create_app(service)).run([listener])
