"""A result on standard output."""

from collections.abc import Sequence
from typing import Literal

import click

from mifs.results import Result

Format = Literal["table", "json", "csv"]


def print_result(result: Result, form: Format) -> None:
    if form == "json":
        click.echo(result.model_dump_json(indent=2))
    elif form == "csv":
        click.echo(result.to_csv(), nl=False)
    else:
        print_table(result.rows())
        click.echo("\n" + "\n".join(map(_printable, result.notes())))


def print_table(rows: Sequence[dict[str, object]]) -> None:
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
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4f}"
    return _printable(str(value))


def _printable(text: str) -> str:
    """Column names are users' text, and must not steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
