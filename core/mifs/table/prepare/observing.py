"""From a table to its usable rows, in order, with their features as numbers."""

import pyarrow as pa

from mifs.base.runtime import Runtime
from mifs.table.cells.categories import read_categories
from mifs.table.cells.columns import is_text
from mifs.table.cells.missing_codes import MissingCodes
from mifs.table.cells.numbers import NumberReader
from mifs.table.column_set import ColumnSet
from mifs.table.parameters import TableParameters
from mifs.table.prepare.content import settle_roles
from mifs.table.prepare.observations import Observations
from mifs.table.prepare.shared_times import settle_shared_times
from mifs.table.prepare.target import read_target_column
from mifs.table.prepare.timeline import order_rows
from mifs.table.prepare.usable import usable_rows
from mifs.table.table import Table


def prepare_observations(
    table: Table, parameters: TableParameters, runtime: Runtime
) -> Observations:
    """Where there is a target, its column is among the features, as it was written."""
    roles, skipped = settle_roles(table, parameters)
    missing = MissingCodes.of(parameters.missing)
    numbers = NumberReader(table, missing.words)
    target, columns, categories = None, {}, {}
    if roles.target:
        target, classes = read_target_column(table, roles.target, roles, numbers, missing)
        columns[roles.target] = pa.chunked_array([target])
        categories = {roles.target: classes} if classes else {}
    rows, dropped = usable_rows(table, roles, target)
    timeline = order_rows(table, roles, rows, parameters.date_format)
    names = [name for name in roles.features if name not in skipped] + roles.neutralized
    features, levels = _read_features(names, set(roles.categorical), numbers, missing, runtime)
    observed = Observations(
        roles,
        timeline,
        ColumnSet(columns) | features,
        categories | levels,
        table,
        dropped,
        {},
        missing,
        None,
    ).skip(skipped)
    return settle_shared_times(observed, parameters)


def _read_features(
    names: list[str],
    categorical: set[str],
    numbers: NumberReader,
    missing: MissingCodes,
    runtime: Runtime,
) -> tuple[ColumnSet, dict[str, list[str]]]:
    def read(name: str) -> pa.ChunkedArray | None:
        return None if name in categorical else numbers.read(name)

    written = numbers.table.columns.at_hand()
    texts = [name for name in names if name in categorical or is_text(written[name])]
    as_numbers, categories = {}, {}
    for name, column in zip(texts, runtime.map("Reading text", read, texts), strict=True):
        if column is None:
            values, categories[name] = read_categories(numbers.table.columns[name])
            column = pa.chunked_array([values])
        else:
            missing.note_words(name, written[name])
        as_numbers[name] = column
    return numbers.table.columns.only(names) | as_numbers, categories
