"""What one symbol gained or lost in each step."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.table.roles import TargetKind

_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Steps:
    kind: TargetKind | None
    written: Floats
    """The target column."""
    changes: Floats
    bases: Floats | float
    moves: Floats
    """The changes as shares of the bases."""
    is_flat: Flags

    @classmethod
    def of(cls, column: Floats, kind: TargetKind | None) -> Self:
        column = np.where(np.isinf(column), np.sign(column), column)  # A value may be infinite.
        with np.errstate(over="ignore"):
            changes = column if kind == "value" else np.diff(column)
            bases = column[:-1] if kind == "nav" else np.abs(column).max() or 1.0
            moves = np.clip(changes / bases, -2, 2)
        return cls(kind, column, changes, bases, moves, np.abs(moves) < 1e-13)

    @cached_property
    def rounding(self) -> Floats:
        """By how much each move may be off because the column is rounded, as to cents."""
        unit = next(
            (
                10.0**-decimals
                for decimals in range(_MOST_DECIMALS + 1)
                if np.allclose(
                    self.written, self.written.round(decimals), rtol=1e-13, atol=1e-7 / 10**decimals
                )
            ),
            0,
        )
        return np.broadcast_to(1.01 * unit / self.bases, self.moves.shape)
