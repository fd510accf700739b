"""A finished search, as the parts of the result."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mifs.base.arrays import Floats
from mifs.base.ordering import best_first
from mifs.fitting.cross_section import Standings
from mifs.inference.applicability import has_size
from mifs.inference.significance import Aspects
from mifs.inference.tested_features import FeaturesAsTested
from mifs.information.entropy import entropy_of, gains_by_row
from mifs.information.features import GroupedFeatures
from mifs.models.stepwise.direction import verdict
from mifs.models.stepwise.factors import FactorStudy
from mifs.models.stepwise.holdout import Holdout
from mifs.models.stepwise.leaks import is_likely_leak
from mifs.models.stepwise.outcomes import Fates
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.stepwise.profiles import describe_groups
from mifs.models.stepwise.result import (
    Candidate,
    Direction,
    Period,
    SelectedFeature,
    Stop,
)
from mifs.models.stepwise.steps import Pick, Search
from mifs.table.prepare.samples import Samples


@dataclass(frozen=True)
class Summary:
    """Describes a search on these candidates."""

    search: Search
    candidates: GroupedFeatures
    samples: Samples
    parameters: SelectionParameters

    @cached_property
    def listed(self) -> list[int]:
        """The features that the result lists."""
        return [pick.feature for pick in self._listed_picks]

    def features(
        self, aspects: list[Aspects | None], holdout: Holdout | None, target_edges: Floats
    ) -> list[SelectedFeature]:
        """The picks or, without any, the best candidate."""
        candidates, everywhere = self.candidates, np.ones(len(self.candidates.target), np.bool_)
        codes = np.array([candidates.packed.codes_of(feature) for feature in self.listed])
        by_row = gains_by_row(codes, self.candidates.target, everywhere)
        starts = self._period_starts
        by_period = np.add.reduceat(by_row, starts[:-1], axis=1) / np.diff(starts)
        if holdout:
            later_gains = holdout.gains(self.listed, candidates, target_edges)
            effects = holdout.effects([candidates.names[j] for j in self.listed], aspects)
        features, score, most = [], 0.0, entropy_of(self.candidates.target)
        may_be_size, study = has_size(self.samples), None
        if isinstance(self.samples, Standings):
            study = FactorStudy.of(self.samples, holdout, self.parameters.span)
        for step, pick in enumerate(self._listed_picks):
            name, gain = candidates.names[pick.feature], self._gains[step][pick.feature]
            score += gain
            finding, told = pick.finding, aspects[step] if aspects else None
            substitutes = self._fates.substitutes[step] if self.search.picks else []
            is_text = name in self.samples.categories
            is_judged = self.parameters.test_decides and not pick.is_forced
            features.append(
                SelectedFeature(
                    feature=name,
                    score=score,
                    cramers_v=candidates.cramers_v[pick.feature],
                    p_value=finding.p_value,
                    gain=gain,
                    chance_gain=finding.chance_gain,
                    significant=bool(self.search.picks) if is_judged else None,
                    predicts=verdict(told) if told and may_be_size else None,
                    entropy_share=min(score / most, 1),
                    holdout_gain=later_gains[step] if holdout else None,
                    paired_with=None if pick.partner is None else candidates.names[pick.partner],
                    found_by=finding.found_by if self.search.picks else None,
                    shape=told.shape if told and not is_text else None,
                    sign=told.sign if told and not is_text else None,
                    likely_leak=is_likely_leak(
                        name, candidates.cramers_v[pick.feature], self.samples
                    ),
                    holdout_effect=effects[step] if holdout and not is_text else None,
                    runs=finding.runs or None,
                    substitutes=[candidates.names[j] for j in substitutes],
                    period_gains=by_period[step].tolist(),
                    run_gains=np.round(
                        finding.run_gains if pick.partner is None else [], 8
                    ).tolist(),
                    direction=_as_direction(told) if told and may_be_size else None,
                    groups=describe_groups(name, codes[step], self.samples, self.candidates.target),
                    factor=study.figures(name) if study and not is_text else None,
                )
            )
        return features

    def periods(self) -> list[Period]:
        """The stretches in which gains are shown."""
        return [Period.of(self.samples.timeline, *ends) for ends in pairwise(self._period_starts)]

    def stop(self) -> Stop:
        """Why the search ended."""
        best = self.search.best_left
        if best is None:
            return Stop(reason=self.search.stop)
        name = self.candidates.names[best.feature]
        gain, p_value = self.search.steps[-1].gains[best.feature], best.finding.p_value
        return Stop(reason=self.search.stop, feature=name, gain=gain, p_value=p_value)

    def all_candidates(self, tested: FeaturesAsTested) -> list[Candidate]:
        """By falling mutual information."""
        candidates, alone, outcomes = (
            self.candidates,
            self._gains[0],
            self._fates.outcomes(self.candidates.cramers_v),
        )
        return [
            Candidate(
                feature=candidates.names[j],
                mutual_information=alone.item(j),
                cramers_v=candidates.cramers_v.item(j),
                p_value=self._fates.p_values.item(0, j),
                outcome=outcomes[j],
                trending=tested.trending.item(j),
                rank_correlation=tested.rank_correlations.item(j),
            )
            for j in best_first(alone)
        ]

    @cached_property
    def _listed_picks(self) -> list[Pick]:
        """The picks. Without any, the top feature of the first step."""
        return list(self.search.picks) or [best for best in [self.search.best_left] if best]

    @cached_property
    def _gains(self) -> list[Floats]:
        """Every candidate's gain before each listed feature, and after the last."""
        known = {tuple(step.taken): step.gains for step in self.search.steps}
        starts = (tuple(self.listed[:step]) for step in range(len(self.listed) + 1))
        return [known[one] if one in known else self.candidates.gains(one) for one in starts]

    @cached_property
    def _fates(self) -> Fates:
        return Fates(self.search, self._gains, self.parameters)

    @cached_property
    def _period_starts(self) -> list[int]:
        """Stretches of whole dates, with about as many rows in each."""
        date_starts = self.samples.timeline.date_starts
        goals = np.linspace(0, date_starts[-1], self.parameters.periods + 1)
        return sorted(set(date_starts[np.searchsorted(date_starts, goals)].tolist()))


def _as_direction(aspects: Aspects) -> Direction:
    return Direction(
        gain=aspects.direction_gain, p_value=aspects.direction_p_value, size_gain=aspects.size_gain
    )
