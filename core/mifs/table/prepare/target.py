"""The target column as numbers, and the target in words."""

from contextlib import suppress

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.errors import InputError, quote
from mifs.table.cells.categories import read_categories
from mifs.table.cells.missing_codes import MissingCodes
from mifs.table.cells.numbers import NumberReader
from mifs.table.parameters import TargetParameters
from mifs.table.roles import Roles
from mifs.table.table import Table


def read_target_column(
    table: Table, name: str, roles: Roles, numbers: NumberReader, missing: MissingCodes
) -> tuple[Floats, list[str]]:
    """The column as numbers, by the table's rows. Classes in text are numbered, and named."""
    kind, column = roles.target_kind, None
    if kind != "label":
        column = numbers.read(name, may_be_tenors=False)
    elif name not in roles.categorical:
        with suppress(InputError):  # Classes such as 1, 2 and "3+".
            column = numbers.read(name)
    missing.note_words(name, table.columns[name])
    if column is None and kind == "label":
        return read_categories(table.columns[name], missing.words)
    if column is None:
        raise InputError(
            f"The target {quote(name)} does not hold numbers. For classes, set `target_kind=label`."
        )
    values = missing.without_codes(name, column)
    if kind == "nav" and (values <= 0).any():
        raise table.bad_cell(
            name,
            int(np.argmax(values <= 0)),
            "is zero or below, so it gives no return. For a running total that can be negative, "
            "set `target_kind=pnl`; for returns, `target_kind=value`.",
        )
    if kind in ("nav", "pnl") and np.isinf(values).any():
        row = int(np.argmax(np.isinf(values)))
        raise table.bad_cell(name, row, "is infinite. Mend or empty the cell.")
    return values, []


def describe_target(roles: Roles, parameters: TargetParameters, skips_idle: bool) -> str:
    """The target in words, such as "the return of NAV over the next row"."""

    def rows(count: int) -> str:
        return f"{count} row" if count == 1 else f"{count} rows"

    span = "row" if parameters.span == 1 else rows(parameters.span)
    span += " in the market" if skips_idle else ""
    words = {
        "nav": f"the return of {roles.target} over the next {span}",
        "pnl": f"the change in {roles.target} over the next {span}",
        "value": f"the value of {roles.target}",
        "label": f"the class in {roles.target}",
    }[roles.target_kind or "nav"]
    return f"{words}, after a lag of {rows(parameters.lag)}" if parameters.lag else words
