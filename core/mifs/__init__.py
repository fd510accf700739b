"""Mutual-information feature selection with p-values that hold on time series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mifs.base.errors import InputError, ServiceError
from mifs.local import run, select

if TYPE_CHECKING:
    from mifs.client.client import Client
    from mifs.entropies import conditional_entropy, entropy, mutual_information
    from mifs.estimator import MIFS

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
    "Client": "mifs.client.client",
    "MIFS": "mifs.estimator",
    **dict.fromkeys(["conditional_entropy", "entropy", "mutual_information"], "mifs.entropies"),
}


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module 'mifs' has no attribute {name!r}")
    return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
