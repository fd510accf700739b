"""scikit-learn's X and y as one table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mifs.base.errors import InputError
from mifs.base.runtime import Runtime
from mifs.table.cells.numbers import to_floats
from mifs.table.notation import ReadOptions
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.content import settle_roles
from mifs.table.read.arrow import ArrowFrame
from mifs.table.read.frames import to_arrow
from mifs.table.read.names import name_columns
from mifs.table.read.reader import read_table
from mifs.table.table import Table

_SAMPLE_ROWS = 100


def join_target(
    features: pd.DataFrame | ArrowFrame, y: "pd.Series[Any]"
) -> tuple[Table, list[str], str]:
    """The table, the names that the columns of X have in it, and the name of y."""
    table = read_table(features, ReadOptions(), Runtime())
    if len(y) != table.rows:
        raise InputError(f"X has {table.rows:,} rows, but y has {len(y):,}.")
    names = [name for name in table.columns if name not in table.index]
    target = name_columns([[*table.columns, "y"]])[-1]
    return replace(table, columns=table.columns | {target: to_arrow(y)}), names, target


def find_time_and_symbol(table: Table, parameters: Mapping[str, Any]) -> dict[str, str]:
    """As in any table, except that a measurement stays a feature even if it is named Time."""
    keys = ("target", "target_kind", "time_column", "symbol_column", "categorical")
    given = {key: parameters[key] for key in keys}
    included = TargetParameters.parse({"features": parameters["include"]}).features
    measured = [
        name
        for name, column in table.columns.items()
        if name not in (*table.index, given["target"]) and _is_measurement(column)
    ]
    roles, _ = settle_roles(
        table, TargetParameters.parse(given | {"features": measured + included})
    )
    return {"time_column": ",".join(roles.time), "symbol_column": roles.symbol or ""}


def _is_measurement(column: pa.ChunkedArray) -> bool:
    """Fractions that go up and down are neither times nor symbols."""
    if not pa.types.is_floating(column.type):
        return False
    values = to_floats(column.slice(0, _SAMPLE_ROWS))
    values = values[np.isfinite(values)]
    rises = values[1:] >= values[:-1]
    return bool((values % 1).any() and 0.1 < rises.sum() / max(len(rises), 1) < 0.9)


def require_same_order(features: object, y: object) -> None:
    """Refuse a y whose labels are not those of X. A fresh numbering says nothing of the order."""
    if not isinstance(features, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    ours, theirs = features.index, y.index
    if ours.equals(theirs):
        return
    numbering = pd.RangeIndex(len(ours))
    if numbering.equals(ours) or numbering.equals(theirs):
        other = theirs if numbering.equals(ours) else ours
        is_reordered = other.nlevels == 1 and other.is_unique and bool(other.isin(numbering).all())
    else:
        fewer, more = sorted((_levels_as_text(ours), _levels_as_text(theirs)), key=len)
        is_reordered = not all(any(map(level.equals, more)) for level in fewer)
    if is_reordered:
        raise InputError(
            "X and y have different indexes, but their rows are paired by position. Align "
            "them, as with y.loc[X.index], or pass y.to_numpy() if that is meant."
        )


def _levels_as_text(index: pd.Index) -> list[pd.Index]:
    return [index.get_level_values(level).astype(str) for level in range(index.nlevels)]
