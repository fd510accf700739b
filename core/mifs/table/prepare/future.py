"""The later rows from which each row's target comes."""

import math
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.errors import InputError
from mifs.table.data_report import DropReason
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.gaps import gap_steps
from mifs.table.prepare.idle.finding import idle_steps
from mifs.table.prepare.levels import require_level
from mifs.table.prepare.observations import Observations
from mifs.table.roles import TargetKind

_SIGNIFICANT_DIGITS = 13
_Kind = TypeVar("_Kind", bound=np.generic)


@dataclass(frozen=True)
class Future:
    """The target column, one symbol's rows after another's. Results are in the timeline's order.

    A horizon counts only the steps in the market. Otherwise the size of a target would tell how
    long the strategy stays in, which its entry rule knows.
    """

    values: Floats
    symbols: Integers
    places: Integers
    """Where each row is in the timeline."""
    is_idle: Flags
    is_gap: Flags
    """These two are said of the step from a row to the next."""
    kind: TargetKind | None
    lag: int

    @classmethod
    def of(cls, observed: Observations, parameters: TargetParameters) -> Self:
        timeline, roles, choice = observed.timeline, observed.roles, parameters.idle_rows
        places = timeline.by_symbol
        values, symbols = observed.feature(str(roles.target))[places], timeline.symbols[places]
        is_idle = is_gap = np.zeros(len(values), np.bool_)
        is_level = roles.target_kind in ("nav", "pnl")
        if is_level or parameters.lag:
            is_gap = gap_steps(timeline)
        if is_level:
            require_level(values, symbols, roles)
            is_idle = idle_steps(values, timeline, roles, choice) & ~is_gap
        elif roles.target_kind == "value":
            is_dated_series = bool(timeline.times) and observed.shared_times != "cross_sections"
            if is_dated_series or choice == "drop":
                is_idle = idle_steps(values, timeline, roles, choice)
        elif choice == "drop":
            raise InputError(
                "`idle_rows=drop` needs returns or levels, and classes do not show when a strategy "
                "is out of the market. Empty the target in those rows, or set `target_kind=value`."
            )
        return cls(values, symbols, places, is_idle, is_gap, roles.target_kind, parameters.lag)

    def target(self, horizon: int) -> Floats:
        """It means nothing in the rows that `lacking` flags."""
        start, end, _ = self._reach(horizon)
        first, last = self.values[start], self.values[end]
        # Rounded, because 0.3 - 0.2 and 0.2 - 0.1 are one change and must share a group.
        with np.errstate(over="ignore"):
            if self.kind == "nav":
                growth = last / first
                if self.is_idle.any():
                    growth /= np.exp(self._while_idle(np.log(self.values), start, end))
                return self._in_time(np.round(growth - 1, _SIGNIFICANT_DIGITS))
            if self.kind == "pnl":
                scale = 10.0 ** math.floor(math.log10(max(np.abs(self.values).max(), 1e-300)))
                change = last / scale - first / scale
                change -= self._while_idle(self.values / scale, start, end)
                return self._in_time(np.round(change, _SIGNIFICANT_DIGITS) * scale)
        return self._in_time(first)

    def lacking(self, horizon: int) -> dict[DropReason, Flags]:
        """The rows that have no target, by reason. The first reason that applies counts."""
        start, end, runs_out = self._reach(horizon)
        gaps_before: Integers = np.cumsum(self.is_gap) - self.is_gap
        has_start = start == np.arange(len(start)) + self.lag
        is_idle = self.is_idle[start] & has_start & (self.symbols[start] == self.symbols)
        return {
            "out_of_market": self._in_time(is_idle),
            "no_future_value": self._in_time(runs_out),
            "spans_gap": self._in_time(gaps_before[end] != gaps_before),
        }

    def _reach(self, horizon: int) -> tuple[Integers, Integers, Flags]:
        """The rows at which each target starts and ends, and whether its symbol ends sooner."""
        last = len(self.values) - 1
        end = np.arange(last + 1) + self.lag
        start = np.minimum(end, last)
        is_level = self.kind in ("nav", "pnl")
        if is_level and self.is_idle.any():
            invested = np.flatnonzero(~self.is_idle)  # The last row is always among them.
            final = (np.cumsum(~self.is_idle) - ~self.is_idle)[start] + horizon - 1
            end = invested[np.minimum(final, len(invested) - 1)] + 1
        elif is_level:
            end += horizon
        within = np.minimum(end, last)
        return start, within, (end > last) | (self.symbols[within] != self.symbols)

    def _while_idle(self, levels: Floats, start: Integers, end: Integers) -> Floats:
        """The interest that was earned between the trades."""
        earned = np.append(0, np.cumsum(np.where(self.is_idle[:-1], np.diff(levels), 0)))
        between: Floats = earned[end] - earned[start]
        return between

    def _in_time(self, by_symbol: NDArray[_Kind]) -> NDArray[_Kind]:
        ordered = np.empty_like(by_symbol)
        ordered[self.places] = by_symbol
        return ordered
