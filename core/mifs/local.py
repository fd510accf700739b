"""Run a model in this process."""

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from mifs.base.docstrings import Documented, describe_fields, takes_keywords, with_section
from mifs.base.parameters import whole_number
from mifs.base.runtime import Progress, Runtime, usable_cores
from mifs.keywords import (
    ClustersKeywords,
    EmbeddedKeywords,
    FilterKeywords,
    ImportanceKeywords,
    SelectionKeywords,
    SweepKeywords,
    WalkForwardKeywords,
    WrapperKeywords,
)
from mifs.models.classic.result import EmbeddedResult, FilterResult, WrapperResult
from mifs.models.clustering.result import ClustersResult, ImportanceResult
from mifs.models.registry import MODELS, model_named
from mifs.models.result import Result
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import SelectionResult
from mifs.models.sweep.result import SweepResult
from mifs.models.walk_forward.result import WalkForwardResult
from mifs.table.parameters import TableParameters, TargetParameters

if TYPE_CHECKING:
    from mifs.table.read.reader import Source

_SHARED_ARGUMENTS = """table
    A pandas, polars or Arrow frame, what `read` returned, or the path of a text file, a workbook,
    a Feather or Parquet file, or a folder of Parquet files.
threads
    The most cores to use. Default: all. It never changes the result.
progress
    Called with a stage's name and the fraction of it that is done."""


def _with_shared_arguments(function: Documented) -> Documented:
    function.__doc__ = with_section(function.__doc__, "Parameters", _SHARED_ARGUMENTS)
    return function


def _with_each_models_keywords(function: Documented) -> Documented:
    common, targeted = TableParameters.model_fields, TargetParameters.model_fields
    sections = {
        "Keywords of every model": common,
        "Keywords of every model with a target": {
            name: field for name, field in targeted.items() if name not in common
        },
    }
    for model in MODELS.values():
        fields = model.parameters.model_fields
        own = {name: field for name, field in fields.items() if name not in targeted}
        sections[f'Keywords of "{model.name}". {model.summary}'] = own
    for title, fields in sections.items():
        function.__doc__ = with_section(function.__doc__, title, describe_fields(fields))
    return function


@overload
def run(
    model: Literal["mifs"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[SelectionKeywords],
) -> SelectionResult: ...
@overload
def run(
    model: Literal["sweep"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[SweepKeywords],
) -> SweepResult: ...
@overload
def run(
    model: Literal["walk-forward"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[WalkForwardKeywords],
) -> WalkForwardResult: ...
@overload
def run(
    model: Literal["filter"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[FilterKeywords],
) -> FilterResult: ...
@overload
def run(
    model: Literal["wrapper"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[WrapperKeywords],
) -> WrapperResult: ...
@overload
def run(
    model: Literal["embedded"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[EmbeddedKeywords],
) -> EmbeddedResult: ...
@overload
def run(
    model: Literal["clusters"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[ClustersKeywords],
) -> ClustersResult: ...
@overload
def run(
    model: Literal["clustered-importance"],
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[ImportanceKeywords],
) -> ImportanceResult: ...
@overload
def run(
    model: str,
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Result: ...
@_with_each_models_keywords
@_with_shared_arguments
def run(
    model: str,
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Result:
    """Run a model on a table, and return that model's result.

    `model` is one of the names below. Bad input raises `InputError`.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("filter", "examples/strategy.csv", method="spearman", max_features=1)
    >>> result.to_frame().Feature.tolist()
    ['momentum']
    """
    cores = usable_cores() if threads is None else whole_number("threads", threads, least=1)
    chosen, runtime = model_named(model), Runtime(cores, progress or Runtime.progress)
    return chosen.run(table, chosen.parameters.parse(parameters), runtime)


@takes_keywords(SelectionParameters.model_fields)
@_with_shared_arguments
def select(
    table: "Source",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **parameters: Unpack[SelectionKeywords],
) -> SelectionResult:
    """Select the features that predict the target, in order, and test each step.

    Each step takes the feature that adds most to the mutual information between the selected
    features and the target. The search stops when no further feature is significant, in
    direction, size or information. The result's `picks` are the selected features. Bad input
    raises `InputError`.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.select("examples/strategy.csv", target_bins=3)
    >>> [pick.feature for pick in result.picks]
    ['momentum', 'spread']
    """
    return run("mifs", table, threads=threads, progress=progress, **parameters)
