"""Mutual-information feature selection with p-values that hold on time series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mifs.errors import InputError, ServiceError
from mifs.local import run, select

if TYPE_CHECKING:
    from mifs.client import Client
    from mifs.estimator import MIFS
    from mifs.quantities import conditional_entropy, entropy, mutual_information

__all__ = [
    "MIFS",
    "Client",
    "InputError",
    "ServiceError",
    "conditional_entropy",
    "entropy",
    "mutual_information",
    "run",
    "select",
]

_SLOW_TO_IMPORT = {
    "Client": "mifs.client",
    "MIFS": "mifs.estimator",
    **dict.fromkeys(["conditional_entropy", "entropy", "mutual_information"], "mifs.quantities"),
}


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module 'mifs' has no attribute {name!r}")
    return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
