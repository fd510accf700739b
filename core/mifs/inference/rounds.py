"""How many runs a test takes: few where a p-value is plainly high, and more near alpha."""

from collections.abc import Iterable
from math import sqrt

import numpy as np

from mifs.base.arrays import Flags, Floats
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


def rounds_for(alpha: float, rows: int, candidates: int, settings: int = 1) -> Rounds:
    """50, 200, 800 and so on. A large table ends sooner, but never before it can reach alpha.

    As one of a sweep's `settings`, it must also be able to reach alpha ÷ settings.
    """
    affordable = min(_MOST_MOVED_ROWS // rows, limits().max_permuted_gains // candidates)
    wanted = max(
        min(_RUNS_PAST_ALPHA / alpha, affordable), USUAL_RUNS, 2 * _GROWTH * settings / alpha
    )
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


def favourite(evidence: Evidence, question: Question) -> int | None:
    """The place of the candidate that would be taken, of those that do not plainly fail."""
    may_pass = _may_pass(evidence, question.alpha)
    if not may_pass.any():
        return None
    return int(np.flatnonzero(may_pass)[evidence.merits(question.gains)[may_pass].argmax()])


def _is_settled(evidence: Evidence, question: Question) -> bool:
    if (place := favourite(evidence, question)) is None:
        return True
    strict = question.alpha / question.settings
    is_plain = plainly_passes(evidence, strict, place) or not _may_pass(evidence, strict)[place]
    return is_plain and plainly_passes(evidence, question.alpha, place)


def plainly_passes(evidence: Evidence, alpha: float, place: int) -> bool:
    """Whether more runs would hardly lift this candidate's p-value over alpha."""
    is_below = _past_alpha(evidence, alpha) < -_PLAINLY_BELOW
    is_below |= evidence.is_bound & (evidence.p_values <= alpha)
    return bool(is_below[place] and evidence.runs >= USUAL_RUNS)


def _may_pass(evidence: Evidence, alpha: float) -> Flags:
    may_fall = evidence.may_fall & (evidence.runs < _GROWTH * USUAL_RUNS)
    return np.asarray((_past_alpha(evidence, alpha) < _PLAINLY_ABOVE) | may_fall)


def _past_alpha(evidence: Evidence, alpha: float) -> Floats:
    """In standard errors. On the scale of square roots, that of a count is one half."""
    counts = np.maximum(evidence.p_values * (evidence.runs + 1) - 1, 0)
    return np.asarray(2 * (np.sqrt(counts + 0.5) - sqrt(alpha * evidence.runs + 0.5)))
