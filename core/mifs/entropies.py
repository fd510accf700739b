"""Entropy and mutual information of values that you hold, in nats."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mifs.base.arrays import Integers
from mifs.base.errors import InputError
from mifs.base.indexing import number_values
from mifs.base.parameters import whole_number
from mifs.information.entropy import entropy_of
from mifs.information.grouping import Grouping, assign_groups
from mifs.table.bounds import MOST_GROUPS

Values = ArrayLike | pd.DataFrame
_FEW_VALUES = 20


def entropy(x: Values, *, bins: int | None = None) -> float:
    """H(X), in nats.

    `x` is a list, an array, a Series or a DataFrame, whose columns count as one joint variable.
    Each distinct value is a group, and so are the missing ones. With `bins`, numbers are first put
    into that many groups of equal frequency. Continuous numbers need it.

    Examples
    --------
    >>> import mifs
    >>> round(mifs.entropy(["up", "down", "up", "down"]), 3)
    0.693
    """
    return entropy_of(_groups(x, bins))


def conditional_entropy(x: Values, given: Values, *, bins: int | None = None) -> float:
    """H(X | Y) = H(X, Y) − H(Y). The arguments are as in `entropy`, paired by position.

    Examples
    --------
    >>> import mifs
    >>> round(mifs.conditional_entropy([1, 2, 3, 4], given=["a", "a", "b", "b"]), 3)
    0.693
    """
    first, second = _groups(x, bins), _groups(given, bins)
    if len(first) != len(second):
        raise InputError(f"One has {len(first):,} values and the other {len(second):,}. Pair them.")
    return max(entropy_of(_joint(first, second)) - entropy_of(second), 0.0)


def mutual_information(x: Values, y: Values, *, bins: int | None = None) -> float:
    """I(X; Y) = H(X) − H(X | Y). The arguments are as in `entropy`, paired by position.

    Examples
    --------
    >>> import mifs
    >>> round(mifs.mutual_information([0.1, 0.2, 0.8, 0.9], ["a", "a", "b", "b"], bins=2), 3)
    0.693
    """
    return max(entropy(x, bins=bins) - conditional_entropy(x, y, bins=bins), 0.0)


def _groups(values: Values, bins: int | None) -> Integers:
    if bins is not None:
        bins = whole_number("bins", bins, least=2, most=MOST_GROUPS)
    try:
        table = pd.DataFrame(values)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        table = pd.DataFrame()
    if table.empty:
        raise InputError("Expected some values: a list, an array, a Series or a DataFrame.")
    joint = np.zeros(len(table), np.int64)
    for _, column in table.infer_objects().items():
        joint = _joint(joint, _codes(column, bins))
    return joint


def _codes(column: pd.Series, bins: int | None) -> Integers:
    if bins and pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(np.float64, copy=True, na_value=np.nan)
        return assign_groups(numbers, Grouping("frequency", bins).edges(numbers)).astype(np.int64)
    codes, distinct = column.factorize(use_na_sentinel=False)
    if column.dtype.kind == "f" and len(distinct) > max(column.count() / 2, _FEW_VALUES):
        raise InputError("These numbers look continuous, so each would be a group. Give `bins`.")
    return codes.astype(np.int64)


def _joint(first: Integers, second: Integers) -> Integers:
    return number_values(first * (second.max() + 1) + second)
