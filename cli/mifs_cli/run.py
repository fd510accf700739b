"""`mifs run`: a model on a file, with no server."""

from typing import Any

import click

import mifs
from mifs_cli.flags import given_parameters, model_option, table_in, with_parameter_flags
from mifs_cli.output import Format, output_options, print_result


@with_parameter_flags
@click.command()
@click.argument("file")
@model_option
@output_options
@click.option("--threads", type=int, help="The most cores to use.  [default: all]")
def run(
    file: str,
    model: str,
    form: Format | None,
    report: str | None,
    threads: int | None,
    **flags: Any,
) -> None:
    """Run a model on FILE, with no server. With -, read standard input."""
    from mifs.progress_bar import progress_bar

    with table_in(file) as table, progress_bar() as progress:
        result = mifs.run(
            model, table, threads=threads, progress=progress, **given_parameters(flags)
        )
    print_result(result, form, report)
