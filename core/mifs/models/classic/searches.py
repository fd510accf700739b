"""The searches for a subset of a given size. Each knows only its scorer."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from mifs.base.ordering import GAIN_TOLERANCE, best_first
from mifs.models.classic.scorers import InformationScorer, Scorer, Subset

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
    """By which features are in or, if those are fewer, by which are out."""
    features = len(scorer.everything)
    start = NOTHING if 2 * size <= features else scorer.everything
    if len(start) == size:
        return start

    def best_ending(toggles: tuple[int, ...]) -> Subset:
        stem = start.symmetric_difference(toggles)
        return stem ^ {_best_toggle(scorer, stem, range(max(toggles, default=-1) + 1, features))}

    all_but_the_last = combinations(range(features - 1), abs(size - len(start)) - 1)
    return max(map(best_ending, all_but_the_last), key=scorer.of)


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
    """1, 2, ... while each step of a forward search gains more than its price."""
    before = -math.inf
    for size, (_, score) in enumerate(in_forward_order(scorer, scorer.everything), start=1):
        if score - before <= _price(score, rows, len(scorer.names)):
            return
        before = score
        yield size


def size_worth_keeping(scorer: Scorer, rows: int) -> int:
    """The size on the path of a backward search at which the score less the price is highest."""
    subset, scores = scorer.everything, {}
    for size in range(len(subset), 0, -1):
        subset = backward(scorer, size, subset)
        scores[size] = scorer.of(subset)
    price = _price(max(scores.values()), rows, len(scorer.names))
    return max(scores, key=lambda size: scores[size] - size * price)


def _price(score: float, rows: int, features: int) -> float:
    """What one more feature must add: as in BIC, and more than the best of so many adds by luck."""
    return max((1 - score) * max(math.log(rows), 2 + 2 * math.log(features)) / rows, _LEAST_GAIN)


def _best_toggle(scorer: Scorer, subset: Subset, among: Iterable[int]) -> int:
    features = sorted(among)
    return features[best_first(scorer.toggled(subset, features))[0]]
