"""A result on standard output, and its report and tables in files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Literal

import click

from mifs.base.documents import format_cell
from mifs.base.errors import printable
from mifs.models.result import Result

Format = Literal["json", "csv"]


@dataclass(frozen=True)
class Output:
    form: Format | None
    report: str | None
    files: Path | None

    @property
    def is_asked_for(self) -> bool:
        return bool(self.form or self.report or self.files)

    def write(self, result: Result) -> None:
        try:
            self._print(result)
        finally:  # A reader such as head may have closed the pipe.
            self._save(result)

    def _print(self, result: Result) -> None:
        if self.form == "json":
            click.echo(result.model_dump_json(indent=2))
        elif self.form == "csv":
            click.echo(result.to_csv(), nl=False)
        else:
            print_table(result.rows(brief=True))
            click.echo("\n" + "\n".join(map(printable, result.notes("command"))))

    def _save(self, result: Result) -> None:
        if self.report:
            Path(self.report).write_text(result.to_html(), encoding="utf-8")
        if self.files:
            self.files.mkdir(parents=True, exist_ok=True)
            for name in result.file_names:
                result.file(name).save(self.files / name)


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as `output`."""

    @click.option("--json", "form", flag_value="json", help="Print the whole result as JSON.")
    @click.option("--csv", "form", flag_value="csv", help="Print the main table as CSV.")
    @click.option("--report", type=click.Path(dir_okay=False), help="Also write an HTML report.")
    @click.option(
        "--files",
        type=click.Path(file_okay=False, path_type=Path),
        help="Also write the tables that the model made, into this folder.",
    )
    @wraps(command)
    def with_output(
        form: Format | None, report: str | None, files: Path | None, **rest: Any
    ) -> None:
        command(output=Output(form, report, files), **rest)

    return with_output


def print_table(rows: Sequence[dict[str, Any]]) -> None:
    """Columns that do not fit the terminal follow in a further table, beside the first again."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def table_of(names: list[str]) -> Table:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        for name in names:
            is_text = isinstance(rows[0][name], str)
            table.add_column(name, justify="left" if is_text else "right", overflow="fold")
        for row in rows:
            table.add_row(*(Text(format_cell(row[name])) for name in names))
        return table

    if not rows:
        click.echo("There are none.")
        return
    console, unbounded = Console(), Console(width=10_000)
    console = console if console.is_terminal else unbounded
    first, *others = rows[0]
    names = [first]
    for name in others:
        if names[1:] and unbounded.measure(table_of([*names, name])).maximum > console.width:
            console.print(table_of(names), "")
            names = [first]
        names.append(name)
    console.print(table_of(names))
