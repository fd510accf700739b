"""Whether a target that is said to be a level or a running total is one."""

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError, quote
from mifs.table.roles import Roles

_FAR_LAGS = (3, 5, 8)
_FEWEST_STEPS = 30
_MOST_ROWS = 100_000
_LEAST_MEMORY = 0.25


def require_level(values: Floats, symbols: Integers, roles: Roles) -> None:
    """Refuse values, given one symbol's after another's, that each start afresh.

    Their differences would hold the row's own result with its sign reversed.
    """
    if not _start_afresh(values[:_MOST_ROWS], symbols[:_MOST_ROWS]):
        return
    what, instead = "running total", "the result of each trade or period"
    if roles.target_kind == "nav":
        what, instead = "NAV or price", "returns"
    raise InputError(
        f"The target {quote(roles.target)} is no {what}: a value is no nearer to the next than to "
        f"later ones. If it holds {instead}, set `target_kind=value`, with `lag=1` if a row's "
        "features are known only after its result. If the rows are out of order or mix several "
        "series, set `time_column` or `symbol_column`."
    )


def _start_afresh(values: Floats, symbols: Integers) -> bool:
    values = values / (np.abs(values).max() or 1)
    near, *far = (
        np.abs(values[lag:] - values[:-lag])[symbols[lag:] == symbols[:-lag]]
        for lag in (1, *_FAR_LAGS)
    )
    if len(far[0]) < _FEWEST_STEPS:
        return False
    # Capped, so that one bad tick in a price does not decide.
    cap = np.quantile(np.concatenate(far), 0.95)
    if not cap:
        return False
    sizes = [np.mean((np.minimum(one, cap) / cap) ** 2) for one in (near, *far) if len(one)]
    memory = 1 - sizes[0] / np.mean(sizes[1:])  # About the autocorrelation.
    is_cycle = max(sizes) > 2 * min(sizes)
    return bool(not is_cycle and memory < min(_LEAST_MEMORY, 0.6 - 3 / np.sqrt(len(far[0]))))
