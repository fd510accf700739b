"""Mutual-information feature selection with p-values that hold on time series."""

from mifs.errors import InputError
from mifs.local import run, select

__all__ = ["InputError", "run", "select"]
