"""One p-value from several statistics, each of which has had the same number of runs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.inference.p_values import as_normal_squares, share_at_least
from mifs.inference.parameters import Aspect
from mifs.inference.significance import Evidence

_ONE_IN = 8
_KNOT_RATIO = 4
_FEWEST_RUNS_PAST_A_KNOT = 5
_FEW_RUNS = 4
_LEAST_SPREAD = 1e-9


class Family(NamedTuple):
    """One statistic, on a scale like that of χ²."""

    aspect: Aspect
    weight: float
    """Its share of alpha, beside the other families."""
    observed: Floats
    """By candidate."""
    highest: Floats
    """By run: the highest of any candidate. Run 0 comes first."""
    degrees: int | None = None
    """Of freedom, if each figure is the square of a t-value."""

    def rarities(self) -> tuple[Floats, Floats]:
        """`observed` and `highest`, about as −ln(share of the runs that reach it ÷ weight).

        Where that is wrong only the weights are off, since all runs get the same scale.
        """
        falling = -np.sort(-np.maximum(self.highest, 0))
        if not falling[0]:
            return np.full(len(self.observed), -np.inf), np.full(len(falling), -np.inf)
        if self.degrees:
            rarity = _by_students_tail(falling, self.degrees)
        else:
            rarity = _by_quantiles(falling)
        for_weight = np.log(self.weight)
        return rarity(self.observed) + for_weight, rarity(self.highest) + for_weight

    def is_near_top(self) -> Flags:
        """By candidate: whether too few runs reach it to tell how rare it is."""
        return np.asarray(self.observed > np.sort(self.highest)[-_FEW_RUNS:][0])


def _by_students_tail(falling: Floats, degrees: int) -> Callable[[Floats], Floats]:
    """The runs fix only its height. Their own far tail would make a p-value hang on the seed."""

    def of_one_candidate(squares: Floats) -> Floats:
        normal = as_normal_squares(squares, degrees)
        return np.asarray((normal + np.log1p(normal)) / 2)

    for_the_search = of_one_candidate(falling[len(falling) // _ONE_IN]) - np.log(_ONE_IN)
    return lambda squares: of_one_candidate(squares) - for_the_search


def _by_quantiles(falling: Floats) -> Callable[[Floats], Floats]:
    """Read off a few of them. Beyond the last one the share falls as it did before it."""
    places = [len(falling) // 2, len(falling) // (2 * _KNOT_RATIO)]
    while places[-1] >= _KNOT_RATIO * _FEWEST_RUNS_PAST_A_KNOT:
        places.append(places[-1] // _KNOT_RATIO)
    least_step = max(falling[places[0]] / 20, _LEAST_SPREAD)  # Counts of few rows tie.
    knots = np.cumsum([falling[places[0]], *np.maximum(np.diff(falling[places]), least_step)])
    at_knots = np.log(2) + np.log(_KNOT_RATIO) * np.arange(len(knots))
    slopes = np.diff(at_knots) / np.diff(knots)

    def rarity(figures: Floats) -> Floats:
        piece = (np.searchsorted(knots, figures) - 1).clip(0, len(slopes) - 1)
        return np.asarray(at_knots[piece] + slopes[piece] * (figures - knots[piece]))

    return rarity


def combine(by_move: Sequence[Sequence[Family]]) -> Evidence:
    """Each candidate's rarest figure, against the rarest of any family and candidate by run.

    The families are the same under each move, and a candidate must pass under all.
    """
    by_family = np.max([_p_values_by_family(families) for families in by_move], axis=0)
    families, p_values = by_move[0], by_family.min(axis=0)
    strengths: dict[Aspect, Floats] = {}
    for family in families:
        strengths[family.aspect] = np.maximum(family.observed, strengths.get(family.aspect, 0))
    # Of families that tie, information says least about a feature, and so comes last.
    claims = [
        np.maximum(family.observed, 0) * (family.aspect != "information") for family in families
    ]
    finders = np.where(by_family == p_values, claims, -1).argmax(axis=0)
    parts = np.array([list(strengths).index(family.aspect) for family in families])
    runs = len(families[0].highest) - 1
    near_top = np.all([np.any([f.is_near_top() for f in one], axis=0) for one in by_move], axis=0)
    return Evidence(
        p_values, runs, strengths=strengths, strongest_parts=parts[finders], may_fall=near_top
    )


def _p_values_by_family(families: Sequence[Family]) -> Floats:
    observed, highest = zip(*(family.rarities() for family in families), strict=True)
    return share_at_least(np.max(highest, axis=0), np.array(observed))
