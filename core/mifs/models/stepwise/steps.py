"""The record that a search keeps."""

from typing import NamedTuple

from mifs.base.arrays import Floats
from mifs.inference.significance import Finding
from mifs.models.stepwise.result import StopReason


class Pick(NamedTuple):
    """A candidate, with the finding of the step that judged it."""

    feature: int
    finding: Finding = Finding()
    is_forced: bool = False
    partner: int | None = None
    """The other half of its pair. The finding is then that of the pair."""


class Search(NamedTuple):
    """A search that has ended."""

    picks: tuple[Pick, ...]
    p_values: tuple[Floats, ...]
    """By tested step and feature. NaN where a feature was not tested."""
    stop: StopReason
    best_left: Pick | None = None
    """The candidate with the top gain in the step that took none."""
    best_gain_left: float | None = None
    pruned: tuple[int, ...] = ()
