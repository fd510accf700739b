"""What the picks say of the target, as a few columns that a regression can take out of it.

Two bins leave much of a continuous pick unexplained, and any noisy copy of it would seem to add
that. So later steps are given the picks' full values.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from mifs.base.arrays import Floats
from mifs.fitting.regression import less_group_means, orthonormal, residual
from mifs.inference.flips.sizes import sizes_of
from mifs.inference.normal_scores import STEPS_PER_DEVIATION, TAIL
from mifs.inference.tested_features import FeaturesAsTested
from mifs.table.prepare.samples import Samples

_KNOTS = (0.05, 0.2, 0.5, 0.8, 0.95)
_ROWS_THAT_SHOW_THE_KNOTS = 2000
_MOST_SPANS = 1000  # How far a value may lie out, in spans between the outer knots.
_MOST_PAIRED_PICKS = 6
_MOST_JOINT_GROUPS = 32
_LEAST_T = 2.5
_ROWS_PER_TERM = 10
_LEAST_SHARE_LEFT = 1e-6


def pick_terms(
    picks: list[int], features: FeaturesAsTested, samples: Samples, targets: Floats
) -> Floats:
    """By term and row: each pick's scores, and those curves that explain more of any target.

    A curve that explains nothing is left out, since each term takes some power from slow features.
    """
    scores = features.scores
    assert scores, "Only the combined test takes terms, and it has scores."
    series, firsts = scores.series_of(np.array(picks, np.int64))
    lines = scores.values[:, series].T / STEPS_PER_DEVIATION
    has_one = np.diff(firsts, append=len(series)) == 1  # Flags of categories have no curves.
    terms = np.array(
        [*lines, *_curves(picks, lines[firsts[has_one]], features, samples)], np.float64
    )
    deviations = less_group_means(np.concatenate([terms, targets]), samples.timeline.symbols)
    products, shape = deviations @ deviations.T, (len(lines), *terms.shape)
    chosen = _choose(products, *shape)
    if not samples.has_classes:  # The size is that of what the terms leave of the first target.
        sizes = sizes_of(residual(deviations[len(terms)], orthonormal(deviations[chosen])))
        (sizes,) = less_group_means(sizes[None], samples.timeline.symbols)
        border = (deviations @ sizes)[:, None]
        chosen = _choose(np.block([[products, border], [border.T, sizes @ sizes]]), *shape)
    return terms[chosen]


def _curves(
    picks: list[int], lines: Floats, features: FeaturesAsTested, samples: Samples
) -> Iterator[Floats]:
    for curves in (lines**2, lines > TAIL, lines < -TAIL):
        yield from curves
    for pick in picks:
        name, codes = features.scored.names[pick], features.scored.codes[pick]
        if name not in samples.categories:
            yield from _ramps(samples.feature(name))
            yield from codes == np.arange(1, min(int(codes.max()), _MOST_JOINT_GROUPS) + 1)[:, None]
    for first, second in combinations(lines[:_MOST_PAIRED_PICKS], 2):
        yield first * second
    joint = features.scored.joint(picks)
    if len(picks) > 1 and joint.max() < _MOST_JOINT_GROUPS:
        yield from joint == np.arange(joint.max() + 1)[:, None]


def _ramps(values: Floats) -> Iterator[Floats]:
    """The values, and their excess over each knot. Together they can follow any smooth curve."""
    finite = values[np.isfinite(values)]
    sample = np.sort(finite[:: len(finite) // _ROWS_THAT_SHOW_THE_KNOTS + 1]) / 2
    if not len(sample) or sample[0] == sample[-1]:
        return
    knots = sample[(np.array(_KNOTS) * len(sample)).astype(np.int64)]
    centre, span = knots[len(knots) // 2], (knots[-1] - knots[0]) or (sample[-1] - sample[0])
    with np.errstate(over="ignore"):
        scaled = np.nan_to_num((values / 2 - centre) / span).clip(-_MOST_SPANS, _MOST_SPANS)
    yield scaled
    yield from np.maximum(scaled - (knots[:, None] - centre) / span, 0)


def _choose(products: Floats, required: int, terms: int, rows: int) -> list[int]:
    """A forward regression on the sums of products, in which the targets follow the terms."""
    chosen, at_first, products = list(range(required)), products.diagonal(), products.copy()

    def take_out(term: int) -> None:
        if products[term, term] > _LEAST_SHARE_LEFT * at_first[term]:
            products[:] -= np.outer(products[term], products[term]) / products[term, term]

    for term in chosen:
        take_out(term)
    while len(chosen) < rows / _ROWS_PER_TERM:
        left = products.diagonal().copy()
        left[left <= _LEAST_SHARE_LEFT * at_first] = np.inf
        shares = (products[:terms, terms:] ** 2 / left[terms:]).max(axis=1) / left[:terms]
        if rows * shares.max() < _LEAST_T**2:
            break
        chosen.append(int(shares.argmax()))
        take_out(chosen[-1])
    return chosen
