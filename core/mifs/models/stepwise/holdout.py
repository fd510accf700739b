"""Select on the earlier rows, and see how the picks do on the later ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mifs.base.arrays import Codes, Flags, Floats
from mifs.base.errors import InputError
from mifs.base.indexing import places_within
from mifs.fitting.ranks import ranks_of
from mifs.fitting.regression import residual, tamed
from mifs.inference.flips.flip_test import CURVE_OF
from mifs.inference.flips.sizes import sizes_of
from mifs.inference.flips.sums import LINE, curves_of
from mifs.inference.normal_scores import scores_of_ranks
from mifs.inference.significance import Aspects
from mifs.information.entropy import gains_by_row
from mifs.information.features import GroupedFeatures
from mifs.information.grouping import assign_groups
from mifs.models.stepwise.result import Period
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.prepare.samples import Samples

_UNSEEN = 255
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Holdout:
    """The split of some samples into earlier and later rows."""

    all_samples: Samples
    is_earlier: Flags
    is_later: Flags
    """Rows that are neither are the gap."""

    @classmethod
    def of(cls, samples: Samples, share: float, gap: int) -> "Holdout":
        """Split between two dates. Each symbol's last `gap` rows before it look past it."""
        timeline = samples.timeline
        first_later_row = min(round(len(timeline.dates) * (1 - share)), len(timeline.dates) - 1)
        is_later = timeline.dates >= timeline.dates[first_later_row]
        is_earlier = ~is_later
        if is_earlier.any():
            is_earlier[~is_later] = (
                places_within(timeline.symbols[~is_later][::-1].copy())[::-1] >= gap
            )
        if min(is_earlier.sum(), is_later.sum()) < FEWEST_ROWS:
            raise InputError(
                f"`holdout={share}` leaves {is_earlier.sum()} rows to select on and "
                f"{is_later.sum()} to check on, and each needs {FEWEST_ROWS}. Change it, or send "
                "more dates."
            )
        return cls(samples, is_earlier, is_later)

    def earlier_samples(self) -> Samples:
        """The rows to select on."""
        before = self.all_samples.drop(self.is_later, "holdout")
        return before.drop(~self.is_earlier[~self.is_later], "holdout_gap")

    def period(self) -> Period:
        """The later rows."""
        return Period.of(
            self.all_samples.timeline, int(np.argmax(self.is_later)), len(self.is_later)
        )

    def gains(self, picks: list[int], features: GroupedFeatures, target_edges: Floats) -> Floats:
        """What each pick adds to the mean log-likelihood of the later rows. It can be negative."""
        samples = self.all_samples
        target = self._groups(samples.target, target_edges, samples.has_classes)
        names = [features.names[pick] for pick in picks]
        codes = np.stack(
            [
                self._groups(samples.feature(name), features.edges[j], name in samples.categories)
                for j, name in zip(picks, names, strict=True)
            ]
        )
        known = target != _UNSEEN  # No pick helps or harms with a class that is new.
        groups = len(target_edges) + 1
        by_row = gains_by_row(
            codes.compress(known, 1), target[known], self.is_earlier[known], groups
        )
        gains: Floats = by_row[:, self.is_later[known]].sum(axis=1) / self.is_later.sum()
        return gains

    def effects(self, names: list[str], aspects: Sequence[Aspects | None]) -> Floats:
        """Each pick's correlation in the later rows, as a share of that in the earlier ones.

        It is that of the pick's own curve with what it predicts, given the picks before it. Two
        bins show nothing of a U, so the gain alone would fail such a pick.
        """
        earlier, later = (
            self._correlations(names, aspects, rows) for rows in (self.is_earlier, self.is_later)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            return later / earlier

    def _correlations(
        self, names: list[str], aspects: Sequence[Aspects | None], rows: Flags
    ) -> Floats:
        levels, found = tamed(self.all_samples.target[rows]), np.full(len(names), np.nan)
        known = [np.ones(len(levels), np.float32)]
        for step, (name, told) in enumerate(zip(names, aspects, strict=False)):
            scores = scores_of_ranks(ranks_of(self.all_samples.feature(name)[rows]))
            curve = curves_of(scores)[CURVE_OF[told.shape] if told and told.shape else LINE]
            if told and told.shape:
                target = sizes_of(levels) if told.is_size_ahead else levels
                x, y = (
                    residual(one.astype(np.float64), np.array(known)) for one in (curve, target)
                )
                found[step] = x @ y / np.maximum(np.sqrt((x @ x) * (y @ y)), _ROUNDING)
            known.append(curve)
        return found

    def _groups(self, values: Floats, edges: Floats, are_categories: bool) -> Codes:
        codes = assign_groups(values, edges)
        if are_categories:
            codes[~np.isin(values, values[self.is_earlier]) & ~np.isnan(values)] = _UNSEEN
        return codes
