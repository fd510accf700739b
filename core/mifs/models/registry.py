"""The models by name. The API, the worker and the command line know them only from here."""

from dataclasses import asdict, dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from mifs.base.errors import ParameterError, quote
from mifs.base.runtime import Runtime
from mifs.models.classic.parameters import EmbeddedParameters, FilterParameters, WrapperParameters
from mifs.models.classic.result import EmbeddedResult, FilterResult, WrapperResult
from mifs.models.clustering.parameters import ClustersParameters, ImportanceParameters
from mifs.models.clustering.result import ClustersResult, ImportanceResult
from mifs.models.parts import Plan, run_here
from mifs.models.result import Result
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.result import SelectionResult
from mifs.models.sweep.parameters import SweepParameters
from mifs.models.sweep.result import SweepResult
from mifs.models.walk_forward.parameters import WalkForwardParameters
from mifs.models.walk_forward.result import WalkForwardResult
from mifs.table.parameters import TableParameters, TargetParameters

if TYPE_CHECKING:
    from mifs.table.read.reader import Source


@dataclass(frozen=True)
class Model:
    """All that the service needs to know of a model, without importing its code."""

    name: str
    summary: str
    parameters: type[TableParameters]
    result: type[Result]
    module: str
    """Holds `run`, and `warm_up_tables` if it has kernels of its own. It is slow to import."""
    takes_table: bool = False
    """Whether its `run` gets the table as it was read, to prepare it in several ways."""

    def run(self, source: "Source", parameters: TableParameters, runtime: Runtime) -> Result:
        """The whole run, in this process."""
        started = self.start(source, parameters, runtime)
        return run_here(started, runtime) if isinstance(started, Plan) else started

    def start(
        self, source: "Source", parameters: TableParameters, runtime: Runtime
    ) -> Result | Plan:
        """Read the source unless it is a Table, prepare it, and run the model or plan its parts."""
        # These load the numerics, which the API does without.
        from mifs.table.prepare.observing import prepare_observations
        from mifs.table.prepare.samples import prepare_samples
        from mifs.table.read.reader import read_table

        table = read_table(source, parameters.read_options, runtime, for_one_run=True)
        parameters = parameters.model_copy(update=asdict(table.options))
        prepared: object
        if self.takes_table:
            prepared = table
        elif isinstance(parameters, TargetParameters):
            prepared = prepare_samples(table, parameters, runtime)
        else:
            prepared = prepare_observations(table, parameters, runtime)
        started: Result | Plan = self.load().run(prepared, parameters, runtime)
        return started

    def load(self) -> ModuleType:
        """Import its code."""
        return import_module(self.module)

    def warm_up(self) -> None:
        """Compile its kernels, or load them from the disk cache."""
        for table, given in getattr(self.load(), "warm_up_tables", list)():
            self.run(table, self.parameters.parse(given), Runtime())


MODELS = {
    model.name: model
    for model in [
        Model(
            name="mifs",
            summary="Select features by joint mutual information, and test each step",
            parameters=SelectionParameters,
            result=SelectionResult,
            module="mifs.models.stepwise.run",
        ),
        Model(
            name="sweep",
            summary="Select in each of several settings, and correct for having tried them all",
            parameters=SweepParameters,
            result=SweepResult,
            module="mifs.models.sweep.run",
            takes_table=True,
        ),
        Model(
            name="walk-forward",
            summary="Select anew at each refit date, and test the forecasts out of sample",
            parameters=WalkForwardParameters,
            result=WalkForwardResult,
            module="mifs.models.walk_forward.run",
        ),
        Model(
            name="clusters",
            summary="Find the features that resemble each other; needs no target",
            parameters=ClustersParameters,
            result=ClustersResult,
            module="mifs.models.clustering.clusters",
        ),
        Model(
            name="clustered-importance",
            summary="Measure what each cluster of features adds to a random forest",
            parameters=ImportanceParameters,
            result=ImportanceResult,
            module="mifs.models.clustering.importance",
        ),
        Model(
            name="filter",
            summary="Score each feature alone against the target, and test it",
            parameters=FilterParameters,
            result=FilterResult,
            module="mifs.models.classic.filter",
        ),
        Model(
            name="wrapper",
            summary="Search for the subset of features with which a model predicts best",
            parameters=WrapperParameters,
            result=WrapperResult,
            module="mifs.models.classic.wrapper",
        ),
        Model(
            name="embedded",
            summary="Rank the features by their weight in a lasso, a ridge, a tree or a forest",
            parameters=EmbeddedParameters,
            result=EmbeddedResult,
            module="mifs.models.classic.embedded",
        ),
    ]
}


def model_named(name: str) -> Model:
    """In any case. An unknown name is a ParameterError that lists the models."""
    if name.lower() not in MODELS:
        raise ParameterError(f"Unknown model {quote(name)}. The models are: {', '.join(MODELS)}.")
    return MODELS[name.lower()]
