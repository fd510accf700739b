"""Run a model in this process."""

from typing import TYPE_CHECKING, Any, cast

from mifs.base.errors import ParameterError, quote
from mifs.base.runtime import Progress, Runtime, usable_cores
from mifs.models.registry import model_named
from mifs.models.result import Result
from mifs.models.stepwise.result import SelectionResult

if TYPE_CHECKING:
    from mifs.table.read.reader import Source


def run(
    model: str,
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress = Runtime.progress,
    **parameters: Any,
) -> Result:
    """Run the named model on a DataFrame or a file.

    `parameters` are those of the HTTP API, in snake_case. `threads` limits the cores used, and
    never changes the result. `progress(stage, fraction)` is called as the work advances.
    Bad input raises `InputError`.
    """
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise ParameterError(f"`threads` is {quote(threads)}, but should be a whole number from 1.")
    chosen = model_named(model)
    runtime = Runtime(threads or usable_cores(), progress)
    return chosen.run(table, chosen.parameters.parse(parameters), runtime)


def select(table: "Source", **parameters: Any) -> SelectionResult:
    """Select the features that predict the target, in order. Takes the keywords of `run`."""
    return cast(SelectionResult, run("mifs", table, **parameters))
