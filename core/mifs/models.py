"""The models by name. The API, the worker and the command line know them only from here."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from mifs.clustering.result import ClustersResult, ImportanceResult
from mifs.clustering.schema import ClustersParameters, ImportanceParameters
from mifs.errors import ParameterError, quote
from mifs.methods.result import EmbeddedResult, FilterResult, WrapperResult
from mifs.methods.schema import EmbeddedParameters, FilterParameters, WrapperParameters
from mifs.results import Result
from mifs.runtime import Runtime
from mifs.selection.result import SelectionResult
from mifs.selection.schema import SelectionParameters
from mifs.table.schema import TableParameters

if TYPE_CHECKING:
    from mifs.table.reader import Source


@dataclass(frozen=True)
class Model:
    name: str
    summary: str
    parameters: type[TableParameters]
    result: type[Result]
    module: str
    """Holds `run`, and `warm_up` if it has kernels of its own. It is slow to import."""

    def run(self, table: "Source", parameters: TableParameters, runtime: Runtime) -> Result:
        result: Result = import_module(self.module).run(table, parameters, runtime)
        return result

    def warm_up(self) -> None:
        """Import the model, and compile its kernels or load them from the disk cache."""
        if warm_up := getattr(import_module(self.module), "warm_up", None):
            warm_up()


MODELS = {
    model.name: model
    for model in [
        Model(
            name="mifs",
            summary="Select features by joint mutual information, and test each step",
            parameters=SelectionParameters,
            result=SelectionResult,
            module="mifs.selection.model",
        ),
        Model(
            name="clusters",
            summary="Find the features that resemble each other; needs no target",
            parameters=ClustersParameters,
            result=ClustersResult,
            module="mifs.clustering.clusters",
        ),
        Model(
            name="clustered-importance",
            summary="Measure what each cluster of features adds to a random forest",
            parameters=ImportanceParameters,
            result=ImportanceResult,
            module="mifs.clustering.importance",
        ),
        Model(
            name="filter",
            summary="Score each feature alone against the target, and test it",
            parameters=FilterParameters,
            result=FilterResult,
            module="mifs.methods.filter",
        ),
        Model(
            name="wrapper",
            summary="Search for the subset of features with which a model predicts best",
            parameters=WrapperParameters,
            result=WrapperResult,
            module="mifs.methods.wrapper",
        ),
        Model(
            name="embedded",
            summary="Rank the features by their weight in a lasso, a ridge, a tree or a forest",
            parameters=EmbeddedParameters,
            result=EmbeddedResult,
            module="mifs.methods.embedded",
        ),
    ]
}


def model_named(name: str) -> Model:
    if name.lower() not in MODELS:
        raise ParameterError(f"Unknown model {quote(name)}. The models are: {', '.join(MODELS)}.")
    return MODELS[name.lower()]
