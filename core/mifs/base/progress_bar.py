"""Progress on standard error, if a person is watching."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from rich.progress import Progress as Bar

from mifs.base.runtime import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    is_watched = console.is_jupyter or console.file.isatty()
    with Bar(
        *columns, console=console, transient=True, disable=not is_watched, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)
