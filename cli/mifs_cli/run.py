"""`mifs run`: a model on a file, with no server."""

from pathlib import Path

import click

import mifs
from mifs.models import MODELS
from mifs_cli.flags import given_parameters, with_parameter_flags
from mifs_cli.output import Format, print_result


@with_parameter_flags
@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", type=click.Choice(list(MODELS)), default="mifs", show_default=True)
@click.option("--json", "form", flag_value="json", help="Print the whole result as JSON.")
@click.option("--csv", "form", flag_value="csv", help="Print the main table as CSV.")
@click.option("--threads", type=int, help="The most cores to use.  [default: all]")
def run(
    file: Path, model: str, form: Format | None, threads: int | None, **flags: tuple[str, ...]
) -> None:
    """Run a model on FILE, with no server."""
    result = mifs.run(model, file, threads=threads, **given_parameters(flags))
    print_result(result, form or "table")
