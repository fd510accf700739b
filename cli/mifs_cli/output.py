"""A result on standard output, and its report in a file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import click

from mifs.errors import printable
from mifs.results import Result, format_cell

Format = Literal["json", "csv"]


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--report", type=click.Path(dir_okay=False), help="Also write an HTML report."
        ),
        click.option("--csv", "form", flag_value="csv", help="Print the main table as CSV."),
        click.option("--json", "form", flag_value="json", help="Print the whole result as JSON."),
    ):
        command = option(command)
    return command


def print_result(result: Result, form: Format | None, report: str | None) -> None:
    if form == "json":
        click.echo(result.model_dump_json(indent=2))
    elif form == "csv":
        click.echo(result.to_csv(), nl=False)
    else:
        print_table(result.rows(brief=True))
        click.echo("\n" + "\n".join(map(printable, result.notes())))
    if report:
        Path(report).write_text(result.to_html(), encoding="utf-8")


def print_table(rows: Sequence[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        click.echo("There are none.")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, value in rows[0].items():
        table.add_column(
            name, justify="left" if isinstance(value, str) else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(format_cell(value)) for value in row.values()))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)
