"""How many runs a test takes: few where a p-value is plainly high, and more near alpha."""

from collections.abc import Iterable
from math import sqrt

import numpy as np

from mifs.base.limits import limits
from mifs.inference.parameters import MOST_RUNS, USUAL_RUNS
from mifs.inference.significance import Evidence, Question

Rounds = tuple[int, ...]
"""After how many runs, in all, a test looks at its p-values."""

_GROWTH = 4
_RUNS_PAST_ALPHA = 640  # In the last round. A p-value near alpha is then good to 4% of it.
_MOST_MOVED_ROWS = 200_000_000
_PLAINLY_ABOVE = 2.6  # In standard errors: a wrong call once in 200.
_PLAINLY_BELOW = 3.6  # More, since the scales of a combined test have errors of their own.


def rounds_for(alpha: float, rows: int, candidates: int) -> Rounds:
    """50, 200, 800 and so on. A large table ends sooner, but never before it can reach alpha."""
    affordable = min(_MOST_MOVED_ROWS // rows, limits().max_permuted_gains // candidates)
    wanted = max(min(_RUNS_PAST_ALPHA / alpha, affordable), USUAL_RUNS, 2 * _GROWTH / alpha)
    rounds = [USUAL_RUNS // _GROWTH]
    while rounds[-1] < MOST_RUNS and rounds[-1] * _GROWTH <= wanted:
        rounds.append(min(rounds[-1] * _GROWTH, MOST_RUNS))
    return tuple(rounds)


def first_settled(by_round: Iterable[Evidence], question: Question) -> Evidence:
    """The evidence of the first round after which more runs would not change the pick."""
    for evidence in by_round:
        if _is_settled(evidence, question):
            break
    return evidence


def _is_settled(evidence: Evidence, question: Question) -> bool:
    # On the scale of square roots, a count has a standard error of one half.
    runs, alpha = evidence.runs, question.alpha
    counts = np.maximum(evidence.p_values * (runs + 1) - 1, 0)
    past_alpha = 2 * (np.sqrt(counts + 0.5) - sqrt(alpha * runs + 0.5))
    may_pass = (past_alpha < _PLAINLY_ABOVE) | (evidence.may_fall & (runs < _GROWTH * USUAL_RUNS))
    if not may_pass.any():
        return True
    merits = evidence.merits(question.gains)
    favourite = np.flatnonzero(may_pass)[merits[may_pass].argmax()]
    return bool(past_alpha[favourite] < -_PLAINLY_BELOW and runs >= USUAL_RUNS)
