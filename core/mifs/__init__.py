"""Mutual-information feature selection with p-values that hold on time series.

`select` finds the features that predict a target, and `run` runs any model. `MIFS` is the selection
as a scikit-learn transformer, and `Client` runs models on a server.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mifs.base.errors import InputError, ServiceError
from mifs.local import run, select
from mifs.models.classic.result import EmbeddedResult, FilterResult, WrapperResult
from mifs.models.clustering.result import ClustersResult, ImportanceResult
from mifs.models.result import Result
from mifs.models.stepwise.result import SelectionResult
from mifs.models.sweep.result import SweepResult
from mifs.models.walk_forward.result import WalkForwardResult

if TYPE_CHECKING:
    from mifs.client.client import Client
    from mifs.client.job import RemoteJob
    from mifs.entropies import conditional_entropy, entropy, mutual_information
    from mifs.estimator import MIFS
    from mifs.reading import read
    from mifs.table.table import Table

__all__ = [
    "MIFS",
    "Client",
    "ClustersResult",
    "EmbeddedResult",
    "FilterResult",
    "ImportanceResult",
    "InputError",
    "RemoteJob",
    "Result",
    "SelectionResult",
    "ServiceError",
    "SweepResult",
    "Table",
    "WalkForwardResult",
    "WrapperResult",
    "conditional_entropy",
    "entropy",
    "mutual_information",
    "read",
    "run",
    "select",
]

_SLOW_TO_IMPORT = {
    "Client": "mifs.client.client",
    "RemoteJob": "mifs.client.job",
    "MIFS": "mifs.estimator",
    "Table": "mifs.table.table",
    "read": "mifs.reading",
    **dict.fromkeys(["conditional_entropy", "entropy", "mutual_information"], "mifs.entropies"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # Or a type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _SLOW_TO_IMPORT:
            raise AttributeError(f"module 'mifs' has no attribute {name!r}")
        return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
