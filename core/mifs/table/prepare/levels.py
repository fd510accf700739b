"""Whether a target that is said to be a level or a running total is one."""

import numpy as np
import pandas as pd

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError, quote
from mifs.table.roles import Roles

_FAR_LAGS = (3, 5, 8)
_FEWEST_STEPS = 25
_STEPS_OF_A_LONG_TABLE = 100
_MOST_ROWS = 100_000
_LEAST_MEMORY = 0.25
_LEAST_T = 4.2
_USUAL_OVERLAP = 5
_LONGEST_OVERLAP = 520
_MOST_ROWS_FOR_OVERLAPS = 10_000


def require_level(values: Floats, symbols: Integers, roles: Roles) -> None:
    """Refuse values, given one symbol's after another's, that do not add up their past.

    Their differences would hold the row's own result with its sign reversed.
    """
    values, symbols = values[:_MOST_ROWS], symbols[:_MOST_ROWS]
    values = values / (np.abs(values).max() or 1)
    # Each symbol on its own scale, or one with a high price would lie beyond every cap.
    steps = np.abs(np.diff(values)) * (symbols[1:] == symbols[:-1])
    sizes = np.bincount(symbols[1:], steps, symbols.max() + 1) / np.bincount(symbols).clip(1)
    values = values / np.where(sizes > 0, sizes, 1)[symbols]
    if _start_afresh(values, symbols):
        why, also, rows = "a value is no nearer to the next than to later ones", "", 1
    elif rows := _overlap(values[:_MOST_ROWS_FOR_OVERLAPS], symbols[:_MOST_ROWS_FOR_OVERLAPS]):
        why = f"each change is undone {rows} rows later, as in a sum over {rows} rows"
        also = f" and `horizon={rows}`"
    else:
        return
    what, instead = "running total", "the result of each trade or period"
    if roles.target_kind == "nav":
        what, instead = "NAV or price", "returns"
    raise InputError(
        f"The target {quote(roles.target)} is no {what}: {why}. If it holds {instead}, set "
        f"`target_kind=value`{also}, with `lag={rows}` if a row's features are known only after "
        "its result. If the rows are out of order or mix several series, set `time_column` or "
        "`symbol_column`."
    )


def _start_afresh(values: Floats, symbols: Integers) -> bool:
    near, *far = (
        np.abs(values[lag:] - values[:-lag])[symbols[lag:] == symbols[:-lag]]
        for lag in (1, *_FAR_LAGS)
    )
    if len(near) < _FEWEST_STEPS or not len(far[0]):
        return False
    if len(far[0]) < _STEPS_OF_A_LONG_TABLE:
        return _ranks_start_afresh(values, symbols)
    # Capped, so that one bad tick in a price does not decide.
    cap = np.quantile(np.concatenate(far), 0.95)
    if not cap:
        return False
    sizes = [np.mean((np.minimum(one, cap) / cap) ** 2) for one in (near, *far) if len(one)]
    memory = 1 - sizes[0] / np.mean(sizes[1:])  # About the autocorrelation.
    is_cycle = max(sizes) > 2 * min(sizes)
    # The moves of a volatile spell may all lie beyond the cap, so the ranks must agree.
    return bool(not is_cycle and memory < _LEAST_MEMORY and _ranks_start_afresh(values, symbols))


def _ranks_start_afresh(values: Floats, symbols: Integers) -> bool:
    """By von Neumann's ratio, which is sharp enough for few rows. No outlier sways ranks."""
    ranks = pd.Series(values).groupby(symbols).rank()
    centred = (ranks - ranks.groupby(symbols).transform("mean")).to_numpy()
    changes = np.diff(centred)[symbols[1:] == symbols[:-1]]
    if np.count_nonzero(changes) < _FEWEST_STEPS:
        return False
    memory = 1 - np.mean(changes**2) / (2 * np.mean(centred**2))
    return bool(-0.7 < memory < max(_LEAST_MEMORY, 1.8 / np.sqrt(len(changes))))


def _overlap(values: Floats, symbols: Integers) -> int:
    """The rows that a rolling sum spans, or 0.

    What enters such a sum leaves it so many rows later, so its changes have a correlation of -0.5
    at that one lag. A total that reverts to a mean does so by degrees, and a cycle does so again.
    """
    changes = np.diff(values)[symbols[1:] == symbols[:-1]]
    lengths = np.bincount(symbols)
    steps = min(np.count_nonzero(changes), lengths.max())  # Symbols may all move together.
    longest = min(int(np.median(lengths)) // 3, _LONGEST_OVERLAP)
    if steps < _FEWEST_STEPS or longest < 2:
        return 0
    cap = np.quantile(np.abs(changes[changes != 0]), 0.95)
    changes = np.clip(changes, -cap, cap) / cap
    size = 1 << (len(changes) + 2 * longest).bit_length()
    products = np.fft.irfft(np.abs(np.fft.rfft(changes - changes.mean(), size)) ** 2)
    if products[0] < 1e-9:
        return 0
    correlations = products / products[0]
    lag = 2 + int(np.argmin(correlations[2 : longest + 1]))
    beside = (correlations[lag - 1] + correlations[lag + 1]) / 2
    is_undone = correlations[lag] < min(-0.3, -3.8 / np.sqrt(steps), beside - 0.2)
    # In one volatile spell a few changes may undo each other by luck, and long lags are many.
    least_t = np.sqrt(_LEAST_T**2 + 4 * np.log(max(lag / _USUAL_OVERLAP, 1)))
    pairs = changes[lag:] * changes[:-lag]
    is_undone &= pairs.sum() < -least_t * np.sqrt(pairs @ pairs)
    return lag if is_undone and abs(correlations[2 * lag]) < 0.3 else 0
