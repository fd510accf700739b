"""The record that a search keeps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.base.ordering import highest
from mifs.inference.significance import Evidence, Finding
from mifs.models.stepwise.result import StopReason


class Pick(NamedTuple):
    """A candidate, with the finding of the step that judged it."""

    feature: int
    finding: Finding = Finding()
    is_forced: bool = False
    partner: int | None = None
    """The other half of its pair. The finding is then that of the pair."""


class Step(NamedTuple):
    """What one step of the search learned."""

    taken: list[int]
    tested: Integers
    evidence: Evidence
    gains: Floats
    """By feature."""

    @property
    def p_values(self) -> Floats:
        """By feature. NaN where it was not tested."""
        return self._by_feature(self.evidence.p_values, np.full(len(self.gains), np.nan))

    @property
    def gains_as_tested(self) -> Floats:
        """By feature."""
        runs = self.evidence.run_gains
        return self.gains if runs is None else self._by_feature(runs[0], self.gains)

    def finding(self, feature: int) -> Finding:
        """On a feature that was tested."""
        return self.evidence.about(int(np.searchsorted(self.tested, feature)))

    def best_of(self, among: Flags) -> Pick:
        """The feature with the highest gain, or else the one that the test prefers."""
        merits = self._by_feature(self.evidence.merits(self.gains[self.tested]), self.gains)
        feature = highest(merits, among)
        return Pick(feature, self.finding(feature))

    def _by_feature(self, of_tested: Floats, others: Floats) -> Floats:
        figures = others.copy()
        figures[self.tested] = of_tested
        return figures


class Search(NamedTuple):
    """A search that has ended."""

    picks: Sequence[Pick]
    steps: Sequence[Step]
    stop: StopReason
    best_left: Pick | None = None
    """The best candidate of the step that took none."""
    pruned: Sequence[int] = ()
