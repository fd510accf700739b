"""The commands that run the service."""

import os

import click

from mifs.base.importing import lasting_objects

_host = click.option("--host", default="127.0.0.1", show_default=True)
_port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, resolve_path=True),
    # Through the environment, so that the worker of `mifs serve` gets it too.
    callback=lambda _context, _option, path: path and os.environ.update(MIFS_DATA_DIR=path),
    expose_value=False,
    help="Where jobs are kept.  [default: the user's data folder]",
)


@click.command()
@_host
@_port
@data_dir_option
def serve(host: str, port: int) -> None:
    """Migrate, then run the API, the reconciler and a worker."""
    with lasting_objects():
        from mifs_cli import opening, processes

    processes.run_api(opening.open_migrated(), host, port, with_worker=True)


@click.command()
@_host
@_port
def api(host: str, port: int) -> None:
    """Run the API and the reconciler."""
    with lasting_objects():
        from mifs_cli import opening, processes

    processes.run_api(opening.open_service(), host, port, with_worker=False)


@click.command()
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def worker(until_stdin_closes: bool) -> None:
    """Run a worker."""
    with lasting_objects():
        from mifs_cli import opening, supervision
        from mifs_worker.worker import run_worker

    service = opening.open_for_forking()
    if until_stdin_closes:
        supervision.stop_with_parent()
    raise SystemExit(run_worker(service))


@click.command()
@click.option(
    "--without-tables", is_flag=True, help="Go on although the stored tables are lost for good."
)
@data_dir_option
def migrate(without_tables: bool) -> None:
    """Create the database and the store, or bring them up to date."""
    from mifs_cli import opening

    opening.open_migrated(accept_loss=without_tables)
    click.echo("The database is up to date.")
