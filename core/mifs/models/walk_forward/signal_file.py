"""signal.csv: each forecast row's time, symbol, signal and target."""

from dataclasses import replace

import pyarrow as pa

from mifs.base.arrays import Floats
from mifs.table.prepare.observations import Observations
from mifs.table.writing import ArrowFile, rewritten

_OWN_NAMES = ("Signal", "Target")


def signal_file(forecast: Observations, signal: Floats, target: Floats) -> ArrowFile:
    """Times and symbols are as they were written. Without times, rows are numbered from 1."""
    roles, table = forecast.roles, forecast.table
    keys = table.columns.only(filter(None, [*roles.time, roles.symbol]))
    written = rewritten(replace(forecast, table=replace(table, columns=keys)), {}).table
    names = [f"{name}.1" if name in _OWN_NAMES else name for name in written.column_names]
    columns = written.columns
    if not roles.time:
        names, columns = ["Row", *names], [pa.array(forecast.timeline.rows + 1), *columns]
    figures = (pa.array(values, from_pandas=True) for values in (signal, target))
    return ArrowFile(pa.table([*columns, *figures], [*names, *_OWN_NAMES]))
