"""Which rows have all that a model needs."""

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.indexing import flags_at
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.cells.columns import Text, gaps_in
from mifs.table.data_report import DropReason
from mifs.table.faults import too_few_rows
from mifs.table.roles import Roles
from mifs.table.table import Table


def usable_rows(
    table: Table, roles: Roles, target: Floats | None
) -> tuple[Integers, dict[DropReason, int]]:
    """The rows that have a date, a symbol and a target value, and the count of the others."""
    suspects = np.ones(table.rows, np.bool_) if target is None else np.isnan(target)
    lacking: dict[DropReason, Flags] = {"empty": _empty_rows(table, suspects)}
    if roles.time:
        lacking["no_date"] = gaps_in(table.columns[roles.time[0]])
    if roles.symbol:
        symbols = Text.of(table.columns[roles.symbol])
        no_symbol = symbols.is_in([""])[symbols.codes]  # NA is a ticker.
        lacking["no_symbol"] = no_symbol & ~no_symbol.all()
    if target is not None:
        lacking["no_target_value"] = suspects

    usable = np.ones(table.rows, np.bool_)
    dropped = {}
    for reason, rows in lacking.items():
        if count := int((usable & rows).sum()):
            dropped[reason] = count
            usable &= ~rows
    if usable.sum() < FEWEST_ROWS:
        raise too_few_rows(int(usable.sum()), table.rows, dropped)
    return np.flatnonzero(usable), dropped


def _empty_rows(table: Table, suspects: Flags) -> Flags:
    rows = np.flatnonzero(suspects)
    for column in table.columns.values():
        if len(rows):
            rows = rows[gaps_in(column.take(rows))]
    return flags_at(rows, table.rows)
