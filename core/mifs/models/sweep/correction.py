"""From each setting's picks to the features that pass for the whole grid.

A pick's p-value has paid for the search among features. Bonferroni's factor pays for the search
among settings. Unlike shared runs, it holds when the settings differ in rows, targets or tests.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mifs.models.stepwise.result import SelectedFeature, SelectionResult
from mifs.models.sweep.result import Profile, SweptFeature


class _Pass(NamedTuple):
    p_value: float
    setting: int
    pick: SelectedFeature


def passing_features(results: Sequence[SelectionResult]) -> list[SweptFeature]:
    """Those that pass in the most settings come first. `results` are by setting."""
    passes: dict[str, list[_Pass]] = defaultdict(list)
    for setting, result in enumerate(results):
        for pick in (pick for pick in result.picks if pick.significant):
            p_value = (pick.p_value or 1) * len(results)
            if p_value <= result.parameters.alpha:
                passes[pick.feature].append(_Pass(p_value, setting, pick))

    def described(found: list[_Pass]) -> SweptFeature:
        # Not by p-value: that of a strong pick only tells after how many runs the test stopped.
        best = max(found, key=lambda one: one.pick.cramers_v)
        return SweptFeature(
            feature=best.pick.feature,
            p_value=min(one.p_value for one in found),
            setting=best.setting,
            passes_in=[one.setting for one in found],
            predicts=best.pick.predicts,
            shape=best.pick.shape_in_words,
            likely_leak=any(one.pick.likely_leak for one in found),
        )

    features = map(described, passes.values())
    return sorted(features, key=lambda one: (-len(one.passes_in), one.p_value))


def profiles_of(results: Sequence[SelectionResult], first: list[str]) -> list[Profile]:
    """For every pick of any setting, beginning with those named."""
    picks = [{pick.feature: pick for pick in result.picks} for result in results]
    candidates = [{one.feature: one for one in result.candidates} for result in results]

    def profile(name: str) -> Profile:
        judged = [by_name.get(name) for by_name in candidates]
        tested = [taken.get(name, one) for taken, one in zip(picks, judged, strict=True)]
        return Profile(
            feature=name,
            outcomes=[one.outcome if one else None for one in judged],
            p_values=[one.p_value if one else None for one in tested],
            rank_correlations=[one.rank_correlation if one else None for one in judged],
        )

    return list(map(profile, dict.fromkeys([*first, *(name for one in picks for name in one)])))
