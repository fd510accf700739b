"""`mifs submit` and `mifs jobs`: the commands that talk to a server."""

import json
from contextlib import nullcontext
from itertools import islice
from typing import Any, get_args

import click

import mifs
from mifs.jobs.schema import Status
from mifs_cli.flags import ModelCommand, given_parameters, model_option, table_in
from mifs_cli.output import Output, output_options, print_table

# The key comes only from MIFS_API_KEY: a flag would show in the list of processes.
_server = click.option("--url", help="The server.  [default: MIFS_URL, or http://127.0.0.1:8000]")
_job_id = click.argument("job_id", metavar="ID")


@click.command(cls=ModelCommand)
@click.argument("file", required=False)
@click.option("--dataset", metavar="ID", help="A stored dataset, in place of FILE.")
@model_option
@_server
@click.option("--no-wait", is_flag=True, help="Print the job's id, and do not wait.")
@output_options
def submit(
    file: str | None,
    dataset: str | None,
    model: str,
    url: str | None,
    no_wait: bool,
    output: Output,
    **flags: Any,
) -> None:
    """Run a model on a server, with the key in MIFS_API_KEY. With -, read standard input."""
    if no_wait and output.is_asked_for:
        raise click.UsageError("With --no-wait there is no result yet. See: mifs jobs result")
    with table_in(file) if file else nullcontext() as table:
        job = mifs.Client(url).submit(model, table, dataset=dataset, **given_parameters(flags))
    if no_wait:
        click.echo(job.id)
        return
    try:
        output.write(job.result())
    except KeyboardInterrupt:
        click.echo(f"The job goes on. To stop it: mifs jobs cancel {job.id}", err=True)
        raise


@click.group()
def jobs() -> None:
    """Follow and end jobs on a server, with the key in MIFS_API_KEY."""


@jobs.command("list")
@_server
@click.option("--status", type=click.Choice(get_args(Status)))
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def list_jobs(url: str | None, status: Status | None, limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    found = [job.to_dict() for job in islice(mifs.Client(url).jobs(status), limit)]
    if as_json:
        click.echo(json.dumps(found, indent=2))
    else:
        print_table(
            [{key: job[key] for key in ("Id", "Model", "Status", "CreatedAt")} for job in found]
        )


@jobs.command()
@_job_id
@_server
def show(job_id: str, url: str | None) -> None:
    """Print a job's state as JSON."""
    click.echo(mifs.Client(url).job(job_id).status().model_dump_json(indent=2))


@jobs.command()
@_job_id
@_server
@output_options
def result(job_id: str, url: str | None, output: Output) -> None:
    """Wait for a job, and print its result."""
    output.write(mifs.Client(url).job(job_id).result())


@jobs.command()
@_job_id
@_server
def cancel(job_id: str, url: str | None) -> None:
    """Stop a job."""
    mifs.Client(url).job(job_id).cancel()


@jobs.command()
@_job_id
@_server
def delete(job_id: str, url: str | None) -> None:
    """Delete a job, its table and its result."""
    mifs.Client(url).job(job_id).delete()
