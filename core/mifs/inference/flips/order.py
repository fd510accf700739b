"""The order in which the flips walk the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mifs.base.arrays import Codes, Integers
from mifs.fitting.regression import Columns, less_group_means, less_part_means
from mifs.table.prepare.timeline import Timeline

MOST_BLOCKS = 200


@dataclass(frozen=True)
class RowOrder:
    """By symbol, and within each by date. Scores, terms and targets are all kept in it."""

    rows: Integers
    """Their places in the timeline."""
    dates: Integers
    symbol_starts: Integers
    is_time: bool

    @classmethod
    def in_time(cls, timeline: Timeline) -> Self:
        """Of a time series or a panel."""
        rows = timeline.by_symbol
        return cls(rows, timeline.dates[rows], timeline.symbol_starts, is_time=True)

    @classmethod
    def independent(cls, rows: int) -> Self:
        """A random one, since such rows may be sorted by their target."""
        shuffled = np.random.default_rng(0).permutation(rows)
        return cls(shuffled, np.arange(rows), np.array([0, rows]), is_time=False)

    @property
    def symbol_count(self) -> int:
        """1 for independent rows."""
        return len(self.symbol_starts) - 1

    @property
    def date_count(self) -> int:
        """Independent rows each count as a date."""
        return len(self._date_sizes)

    @cached_property
    def stretches(self) -> Codes:
        """Each row's part of the symbols' histories, laid end to end."""
        return _parts(len(self.rows), min(len(self.rows), MOST_BLOCKS))

    def blocks(self, count: int) -> Codes:
        """Each row's block of dates."""
        return _parts(self.date_count, count)[self.dates]

    def less_symbol_means(self, columns: Columns, out: Columns | None = None) -> Columns:
        """By column and row."""
        return less_part_means(columns, self.symbol_starts, out)

    def less_date_means(self, columns: Columns, out: Columns | None = None) -> Columns:
        """By column and row."""
        return less_group_means(columns, self.dates, self._date_sizes, out)

    @cached_property
    def _date_sizes(self) -> Integers:
        return np.bincount(self.dates)


def _parts(items: int, count: int) -> Codes:
    return (np.arange(items) * count // items).astype(np.uint8)
