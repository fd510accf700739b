"""`mifs run`: a model on a file, with no server."""

from typing import Any

import click

import mifs
from mifs_cli.flags import ModelCommand, given_parameters, model_option, table_in
from mifs_cli.output import Output, output_options


@click.command(cls=ModelCommand)
@click.argument("file")
@model_option
@output_options
@click.option("--threads", type=int, help="The most cores to use.  [default: all]")
def run(
    file: str,
    model: str,
    output: Output,
    threads: int | None,
    **flags: Any,
) -> None:
    """Run a model on FILE, with no server. With -, read standard input."""
    from mifs.base.progress_bar import progress_bar

    with table_in(file) as table, progress_bar() as progress:
        result = mifs.run(
            model, table, threads=threads, progress=progress, **given_parameters(flags)
        )
    output.write(result)
