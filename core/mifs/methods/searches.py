"""The searches for a subset of a given size. Each knows only its scorer."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from mifs.methods.scorers import InformationScorer, Scorer, Subset
from mifs.selection.counting import GAIN_TOLERANCE, best_first

NOTHING: Subset = frozenset()
_LEAST_GAIN = 1e-6


def forward(scorer: Scorer, size: int, subset: Subset = NOTHING) -> Subset:
    while len(subset) < size:
        subset |= {_best_toggle(scorer, subset, scorer.everything - subset)}
    return subset


def backward(scorer: Scorer, size: int, subset: Subset) -> Subset:
    while len(subset) > size:
        subset -= {_best_toggle(scorer, subset, subset)}
    return subset


def bidirectional(scorer: Scorer, size: int) -> Subset:
    """Forward and backward in turn. Neither undoes the other, so they are bound to meet."""
    grown, shrunk = NOTHING, scorer.everything
    while len(shrunk) > size:
        grown |= {_best_toggle(scorer, grown, shrunk - grown)}
        if len(grown) == size:
            return grown
        shrunk -= {_best_toggle(scorer, shrunk, shrunk - grown)}
    return shrunk


def plus_l_minus_r(scorer: Scorer, size: int, plus: int, minus: int) -> Subset:
    """From nothing if a round adds more than it drops, or else from everything."""
    subset = NOTHING if plus > minus else scorer.everything
    while len(subset) != size:
        if plus > minus:
            goal = min(len(subset) + plus - minus, size)
            overshot = forward(scorer, min(goal + minus, len(scorer.everything)), subset)
            subset = backward(scorer, goal, overshot)
        else:
            goal = max(len(subset) + plus - minus, size)
            subset = forward(scorer, goal, backward(scorer, max(goal - plus, 0), subset))
    return subset


def rgss(scorer: Scorer, size: int, starts: int, seed: int) -> Subset:
    """From each random subset, forward to twice its size and then back."""
    random, features = np.random.default_rng(seed), len(scorer.everything)
    drawn = (frozenset(random.permutation(features)[:size].tolist()) for _ in range(starts))
    grown = (forward(scorer, min(2 * size, features), subset) for subset in drawn)
    return max((backward(scorer, size, subset) for subset in grown), key=scorer.of)


def exhaustive(scorer: Scorer, size: int) -> Subset:
    features = len(scorer.everything)
    stems = map(frozenset, combinations(range(features - 1), size - 1))
    return max(
        (s | {_best_toggle(scorer, s, range(max(s, default=-1) + 1, features))} for s in stems),
        key=scorer.of,
    )


def branch_and_bound(scorer: InformationScorer, size: int) -> Subset:
    """No subset scores above a set that holds it, so a poor set rules out all of its subsets.

    Strong features are decided first. What is left without them is then soon poor.
    """
    best = forward(scorer, size)
    order = best_first(scorer.toggled(NOTHING, sorted(scorer.everything)))
    open_branches = [(NOTHING, sorted(order, key=lambda feature: feature not in best))]
    while open_branches:
        taken, undecided = open_branches.pop()
        whole, wanted = taken.union(undecided), size - len(taken)
        has_bound = math.comb(len(undecided), wanted) > 2 and not scorer.is_saturated(whole)
        if has_bound and scorer.of(whole) <= scorer.of(best) + GAIN_TOLERANCE:
            continue
        if wanted == 1:
            best = max(best, taken | {_best_toggle(scorer, taken, undecided)}, key=scorer.of)
        elif len(undecided) >= wanted:
            first, *others = undecided
            open_branches += [(taken, others), (taken | {first}, others)]
    return best


def in_forward_order(scorer: Scorer, among: Subset) -> Iterator[tuple[int, float]]:
    """Each feature with the score of itself and those before it."""
    subset = NOTHING
    while subset != among:
        feature = _best_toggle(scorer, subset, among - subset)
        subset |= {feature}
        yield feature, scorer.of(subset)


def sizes_worth_having(scorer: Scorer, rows: int) -> Iterator[int]:
    """1, 2, ... while a forward search gains more than ln(rows) / rows of what is unexplained."""
    before = -math.inf
    for size, (_, score) in enumerate(in_forward_order(scorer, scorer.everything), start=1):
        if score - before <= max((1 - score) * math.log(rows) / rows, _LEAST_GAIN):
            return
        before = score
        yield size


def _best_toggle(scorer: Scorer, subset: Subset, among: Iterable[int]) -> int:
    features = sorted(among)
    return features[best_first(scorer.toggled(subset, features))[0]]
