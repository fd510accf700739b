"""What the picks say of the target, as a few columns that a regression can take out of it.

Two bins leave much of a continuous pick unexplained, and any noisy copy of it would seem to add
that. So later steps are given the picks' full values.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Floats, Singles
from mifs.inference.flips.order import RowOrder
from mifs.inference.normal_scores import STEPS_PER_DEVIATION, TAIL
from mifs.inference.tested_features import FeaturesAsTested
from mifs.table.prepare.samples import Samples

_KNOTS = (0.05, 0.2, 0.5, 0.8, 0.95)
_ROWS_THAT_SHOW_THE_KNOTS = 2000
_MOST_SPANS = 1000  # How far a value may lie out, in spans between the outer knots.
_MOST_PAIRED_PICKS = 6
_MOST_JOINT_GROUPS = 32


class Term:
    """A function of a few columns. It is worked out when needed, since most are not kept."""

    def __init__(self, form: Callable[..., NDArray[Any]], *sources: NDArray[Any]) -> None:
        self._form, self._sources = form, sources

    def on(self, rows: slice) -> NDArray[Any]:
        """Its values in these rows."""
        return self._form(*(source[rows] for source in self._sources))


class CandidateTerms(NamedTuple):
    """Their rows are in the order of the flips."""

    lines: list[Term]
    """The picks' scores, which are always kept."""
    curves: list[Term]


def candidate_terms(
    picks: list[int], features: FeaturesAsTested, samples: Samples, order: RowOrder
) -> CandidateTerms:
    """Each pick's scores, and the curves that may explain more."""
    scores = features.scores
    assert scores, "Only the combined test takes terms, and it has scores."
    series, firsts = scores.series_of(np.array(picks, np.int64))
    lines = [Term(_in_deviations, scores.series(one).copy()) for one in series]
    has_one = np.diff(firsts, append=len(series)) == 1  # Flags of categories have no curves.
    numeric = [lines[place].on(slice(None)) for place in firsts[has_one]]
    return CandidateTerms(lines, list(_curves(picks, numeric, features, samples, order)))


def _in_deviations(scores: NDArray[np.int8]) -> Singles:
    return scores * np.float32(1 / STEPS_PER_DEVIATION)


def _curves(
    picks: list[int],
    lines: list[Singles],
    features: FeaturesAsTested,
    samples: Samples,
    order: RowOrder,
) -> Iterator[Term]:
    for form in (np.square, partial(np.less, TAIL), partial(np.greater, -TAIL)):
        yield from (Term(form, line) for line in lines)
    for pick in picks:
        if (name := features.scored.names[pick]) not in samples.categories:
            codes = features.scored.packed.codes_of(pick)[order.rows]
            yield from _ramps(samples.feature(name), order)
            yield from _flags(codes, range(1, min(int(codes.max()), _MOST_JOINT_GROUPS) + 1))
    for first, second in combinations(lines[:_MOST_PAIRED_PICKS], 2):
        yield Term(np.multiply, first, second)
    joint = features.scored.joint(picks)
    if len(picks) > 1 and joint.max() < _MOST_JOINT_GROUPS:
        yield from _flags(joint.astype(np.uint8)[order.rows], range(joint.max() + 1))


def _flags(codes: NDArray[np.uint8], groups: range) -> Iterator[Term]:
    return (Term(partial(np.equal, group), codes) for group in groups)


def _ramps(values: Floats, order: RowOrder) -> Iterator[Term]:
    """The values, and each held above a knot. Together they can follow any smooth curve."""
    finite = values[np.isfinite(values)]
    sample = np.sort(finite[:: len(finite) // _ROWS_THAT_SHOW_THE_KNOTS + 1]) / 2
    if not len(sample) or sample[0] == sample[-1]:
        return
    knots = sample[(np.array(_KNOTS) * len(sample)).astype(np.int64)]
    centre, span = knots[len(knots) // 2], (knots[-1] - knots[0]) or (sample[-1] - sample[0])
    with np.errstate(over="ignore"):
        scaled = ((values / 2 - centre) / span).clip(-_MOST_SPANS, _MOST_SPANS).astype(np.float32)
    scaled[np.isnan(scaled)] = 0
    scaled = scaled[order.rows]
    for knot in (-np.inf, *((knots - centre) / span).tolist()):
        yield Term(partial(np.maximum, knot), scaled)
