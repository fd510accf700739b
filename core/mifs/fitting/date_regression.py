"""Least squares within each date of a panel, on a category and some more columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.runtime import batches
from mifs.table.prepare.timeline import Timeline

_ROUNDING = 1e-12
_CELLS_PER_BATCH = 1 << 18


class DateRegression:
    """Set up once, for any number of targets. Nothing in it may be missing or infinite."""

    def __init__(self, timeline: Timeline, peers: Integers, columns: Sequence[Floats]) -> None:
        """`peers` numbers, from 0, the sets of rows that share a date and a category."""
        self._timeline, self._peers, self._sizes = timeline, peers, np.bincount(peers)
        scaled = [self._less_peer_means(one / self._largest(one)) for one in columns]
        self._bases = [
            (rows, _orthonormal(np.stack([one[rows] for one in scaled], axis=1)))
            for rows in (_dates_of_one_size(timeline, len(columns)) if columns else ())
        ]

    def residual(self, values: Floats) -> Floats:
        """What the fit leaves of the values. It is exactly 0 where they are fitted exactly."""
        largest = self._largest(values)
        left = self._less_peer_means(values / largest)
        for rows, basis in self._bases:
            slopes = basis @ left[rows][:, :, None]
            left[rows] -= (slopes.transpose(0, 2, 1) @ basis)[:, 0]
        left[np.abs(left) < _ROUNDING] = 0
        with np.errstate(over="ignore"):
            return np.nan_to_num(left * largest)

    def leverages(self) -> Floats:
        """The weight of each row's own value in its fit. At 1, nothing is left of it."""
        leverages = 1 / self._sizes[self._peers]
        for rows, basis in self._bases:
            leverages[rows] += (basis**2).sum(axis=1)
        return leverages

    def _less_peer_means(self, values: Floats) -> Floats:
        return np.asarray(values - (np.bincount(self._peers, values) / self._sizes)[self._peers])

    def _largest(self, values: Floats) -> Floats:
        """By row, a power of two near its date's largest size. Dividing by it rounds nothing."""
        sizes = np.maximum.reduceat(np.abs(values), self._timeline.date_starts[:-1])
        return np.asarray(np.ldexp(0.5, np.frexp(sizes)[1])[self._timeline.dates])


def _dates_of_one_size(timeline: Timeline, columns: int) -> Iterator[Integers]:
    """Batches of rows, each by date and place, so that many dates are solved in one call."""
    starts, sizes = timeline.date_starts[:-1], np.diff(timeline.date_starts)
    for size in np.unique(sizes):
        firsts = starts[sizes == size]
        for part in batches(len(firsts), _CELLS_PER_BATCH // (size * columns)):
            yield firsts[part, None] + np.arange(size)


def _orthonormal(columns: Floats) -> Floats:
    """By date, column and place. A column that repeats others becomes zeros."""
    variances, axes = np.linalg.eigh(columns @ columns.transpose(0, 2, 1))
    is_kept = variances > _ROUNDING * np.maximum(variances[:, -1:], 1)
    factors = is_kept / np.sqrt(np.where(is_kept, variances, 1))
    return np.asarray(factors[:, :, None] * (axes.transpose(0, 2, 1) @ columns))
