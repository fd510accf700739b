"""The commands that run the service."""

import os
from pathlib import Path

import click

_host = click.option("--host", default="127.0.0.1", show_default=True)
_port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


@click.command()
@_host
@_port
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where jobs are kept.  [default: the user's data folder]",
)
def serve(host: str, port: int, data_dir: Path | None) -> None:
    """Migrate, then run the API, the reconciler and a worker."""
    from mifs_cli import processes

    if data_dir:
        os.environ["MIFS_DATA_DIR"] = str(data_dir)
    processes.run_api(processes.open_service(migrate=True), host, port, with_worker=True)


@click.command()
@_host
@_port
def api(host: str, port: int) -> None:
    """Run the API and the reconciler."""
    from mifs_cli import processes

    processes.run_api(processes.open_service(), host, port, with_worker=False)


@click.command()
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def worker(until_stdin_closes: bool) -> None:
    """Run a worker."""
    from mifs_cli import processes, supervision
    from mifs_worker.worker import run_worker

    if until_stdin_closes:
        supervision.stop_with_parent()
    raise SystemExit(run_worker(processes.open_service()))


@click.command()
def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    from mifs_cli import processes

    processes.open_service(migrate=True)
    click.echo("The database is up to date.")
