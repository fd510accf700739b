"""Whether a feature moves a target's mean, tested by flipping the signs of blocks of dates.

No row moves. So a feature made from the target's past never meets the returns that it holds, a
slow feature keeps its evidence, and a ragged panel needs no stand-ins.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers, Singles
from mifs.base.runtime import Runtime, batches
from mifs.base.vectors import STRIP
from mifs.inference.flips.contrasts import Contrast, Kind, OrderedTarget, make_contrast
from mifs.inference.flips.order import MOST_BLOCKS
from mifs.inference.flips.standard_errors import Studentised, studentise
from mifs.inference.flips.sums import CURVES, HIGH_TAIL, LINE, LOW_TAIL, SQUARE, Summation
from mifs.inference.normal_scores import NormalScores, strongest_of_each
from mifs.inference.p_values import as_t_values
from mifs.inference.parameters import Shape
from mifs.inference.significance import Question
from mifs.inference.term_choice import Terms
from mifs.inference.tested_features import FeaturesAsTested

CURVE_OF: dict[Shape, int] = {
    "rising": LINE,
    "falling": LINE,
    "u": SQUARE,
    "inverted_u": SQUARE,
    "high_tail": HIGH_TAIL,
    "low_tail": LOW_TAIL,
}

FEWEST_SYMBOLS_TO_COMPARE = 30
_KNOWN_SHARE = 0.5
_BENEFIT_OF_THE_LINE = 1.25  # Another curve must be clearly stronger to name the shape.
_BIAS_OF_A_LEVEL = 2.0  # In standard errors: that of a random walk's ranks on its own steps.
_ROWS_PER_BATCH = 1 << 20
_MOST_STRIPS_PER_BATCH = 8
_FIGURES_PER_PRODUCT = 1 << 21


class _Flippable(NamedTuple):
    """The candidates' figures in one contrast."""

    t_values: Floats
    """By curve and candidate."""
    inflation: Floats
    shares: Singles
    """By block, curve and series."""
    owners: Integers
    """Each series' place among the candidates."""

    def of_one(self, place: int) -> "_Flippable":
        shares = self.shares[:, :, self.owners == place]
        owners = np.zeros(shares.shape[2], np.int64)
        return _Flippable(self.t_values[:, [place]], self.inflation[[place]], shares, owners)


@dataclass(frozen=True)
class Flips:
    """The runs of one step."""

    by_contrast: list[_Flippable]
    seed: list[int]

    @property
    def t_values(self) -> Floats:
        """By curve and candidate, in the contrast in which each is strongest."""
        found = np.array([one.t_values for one in self.by_contrast])
        return np.asarray(np.take_along_axis(found, np.abs(found).argmax(axis=0)[None], axis=0)[0])

    @property
    def inflation(self) -> Floats:
        """By candidate: how many times its line varies more for the factors that symbols share."""
        return np.asarray(np.max([one.inflation for one in self.by_contrast], axis=0))

    @property
    def blocks(self) -> int:
        """In the contrast that has the fewest, whose t-values have the longest tail."""
        return min(len(one.shares) for one in self.by_contrast)

    def of_one(self, place: int) -> "Flips":
        """As if this had been the only candidate."""
        return Flips([one.of_one(place) for one in self.by_contrast], self.seed)

    def highest_by_run(self, runs: int) -> Floats:
        """By curve and run: the highest t² of any candidate. They share each block's sign."""
        signs, highest = _random_signs(self.seed, runs), np.zeros((CURVES, runs))
        for one in self.by_contrast:
            blocks, _, series = one.shares.shape
            for part in batches(series, _FIGURES_PER_PRODUCT // (CURVES * runs)):
                sums = one.shares[:, :, part].reshape(blocks, -1).T @ signs[:, :blocks].T
                z_values = np.abs(sums, out=sums).reshape(CURVES, -1, runs).max(axis=1)
                highest = np.maximum(highest, as_t_values(z_values, blocks) ** 2)
        return highest

    def most_p_values(self, curves: list[int]) -> Floats:
        """By candidate: at most this share of all possible runs reach it in one of these curves.

        Hoeffding's inequality bounds each series, and their sum bounds the highest.
        """
        t_squares = (self.t_values[curves] ** 2).max(axis=0)
        z_squares = t_squares / (1 + t_squares / (self.blocks + 1))
        series = len(curves) * sum(len(one.owners) for one in self.by_contrast)
        return np.asarray(2 * series * np.exp(-z_squares / 2))

    def shape(self, place: int) -> tuple[Shape, int]:
        """A candidate's strongest curve, and whether the target rises or falls with it."""
        t_values = self.t_values[:, place]
        is_line = np.arange(CURVES) == LINE
        curve = int((np.abs(t_values) * np.where(is_line, _BENEFIT_OF_THE_LINE, 1)).argmax())
        names = [shape for shape, its_curve in CURVE_OF.items() if its_curve == curve]
        return (names[0], 1) if t_values[curve] > 0 else (names[-1], -1)


@dataclass(frozen=True)
class FlipTest:
    """Tests each of some forms of the target, such as its value and its rank, or its classes."""

    targets: list[OrderedTarget]
    features: FeaturesAsTested
    seed: int

    def flips(self, question: Question, terms: Terms, runtime: Runtime) -> Flips | None:
        """Given the picks' terms. None where the target leaves too few independent blocks."""
        aspect = "size" if self._is_of_size else "direction"

        def figures(kind: Kind, target: OrderedTarget) -> list[_Flippable]:
            contrast = make_contrast(
                kind, target, terms.of_numbers if target.is_numeric else terms.of_groups
            )
            stage, views = f"{question.stage}: {aspect}", self._views(question.candidates)
            return [view.figures(contrast, stage, runtime) for view in views] if contrast else []

        found = [
            one
            for target in self.targets
            for kind in _kinds(target)
            for one in figures(kind, target)
        ]
        return Flips(found, [self.seed, question.step, 1 + self._is_of_size]) if found else None

    @property
    def _is_of_size(self) -> bool:
        return self.targets[0].of_size

    def _views(self, candidates: Integers) -> Iterator["_View"]:
        scores, levels, trends = self.features.scores, self.features.levels, self.features.trending
        if scores:
            yield _View(scores, candidates, np.arange(len(candidates)), trends[candidates], bias=0)
        # Its recent standing keeps little of a very slow effect, so its level is tried too.
        if levels and not self._is_of_size and len(places := np.flatnonzero(trends[candidates])):
            among_levels = np.cumsum(trends)[candidates[places]] - 1
            yield _View(levels, among_levels, places, trends[candidates], _BIAS_OF_A_LEVEL)


def _kinds(outcomes: OrderedTarget) -> list[Kind]:
    symbols = outcomes.order.symbol_count
    if symbols == 1:
        return ["with_the_mean"]
    # Of size, only timing counts: that some symbols are more volatile than others is no news.
    has_many = symbols >= FEWEST_SYMBOLS_TO_COMPARE and not outcomes.of_size
    return ["with_the_past", "across_symbols"] if has_many else ["with_the_past"]


class _View(NamedTuple):
    """The scores of some of the candidates."""

    scores: NormalScores
    features: Integers
    places: Integers
    """Of these features among the candidates."""
    trends: Flags
    """By candidate."""
    bias: float
    """With one, only the line is tested, since the bias of other curves is not known."""

    def figures(self, contrast: Contrast, stage: str, runtime: Runtime) -> _Flippable:
        series, firsts = self.scores.series_of(self.features)
        owners = np.repeat(self.places, np.diff(firsts, append=len(series)))
        strips, among_strips = np.unique(series // STRIP, return_inverse=True)
        columns = (among_strips * CURVES + np.arange(CURVES)[:, None]) * STRIP + series % STRIP
        known_share = np.zeros((len(strips), CURVES * STRIP))
        known_share.flat[columns] = _KNOWN_SHARE * ~self.trends[owners]
        summation = Summation(contrast)

        def of_batch(batch: slice) -> Studentised:
            sums = summation.sums([self.scores.strips[strip] for strip in strips[batch]])
            return studentise(sums, contrast, known_share[batch].ravel(), self.bias)

        size = min(_ROWS_PER_BATCH // len(contrast.target), _MOST_STRIPS_PER_BATCH)
        parts = runtime.map(stage, of_batch, batches(len(strips), size))
        z_values, by_series, shares = (
            np.concatenate(one, axis=-1).take(columns, axis=-1) for one in zip(*parts, strict=True)
        )
        if self.bias:  # It outweighs the luck of a second look, which so needs no flips.
            z_values[LINE + 1 :], shares, owners = 0, shares[:, :, :0], owners[:0]
        t_values, inflation = np.zeros((CURVES, len(self.trends))), np.ones(len(self.trends))
        t_values[:, self.places] = as_t_values(strongest_of_each(z_values, firsts), len(shares))
        if contrast.kind == "across_symbols" or contrast.outcomes.is_cross_section:
            inflation[self.places] = strongest_of_each(by_series[LINE], firsts)
        return _Flippable(t_values, inflation, shares, owners)


def _random_signs(seed: list[int], runs: int) -> Singles:
    """By run and block. More runs begin with the same ones."""
    draws = np.frombuffer(np.random.default_rng(seed).bytes(runs * MOST_BLOCKS // 8), np.uint8)
    signs = 2 * np.unpackbits(draws).view(np.int8) - 1
    return signs.reshape(runs, -1).astype(np.float32)
