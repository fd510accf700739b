"""The columns that `neutralize` names, and how they are taken out of a target within each date."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError, listing, quote
from mifs.base.indexing import number_pairs, number_values, places_within
from mifs.base.limits import enforce
from mifs.fitting.cross_section import standing_by_date
from mifs.fitting.date_regression import DateRegression
from mifs.fitting.ranks import ranks_of
from mifs.inference.flips.running import averaged_over_span
from mifs.inference.flips.sums import CURVES, LINE, SQUARE, curves_of
from mifs.inference.normal_scores import scores_of_shares
from mifs.table.prepare.samples import Samples
from mifs.table.prepare.timeline import Timeline

_MOST_COLUMNS = 100
_LEAST_LEFT = 1e-6  # Of a row's variance, by a fit.
_ROWS_PER_CURVE = 8
_FEWEST_PEERS = 2  # On average.
_ROWS_PER_BIN, _MOST_BINS = 25, 10


@dataclass(frozen=True)
class Exposures:
    """Categories, such as sectors, and numbers, such as betas, in the order of a timeline."""

    timeline: Timeline
    categories: dict[str, Integers]
    """Numbered from 0. The one with the most levels is first."""
    numbers: dict[str, Floats]
    span: int
    """The number of rows whose returns make up a target."""

    @classmethod
    def of(cls, samples: Samples, span: int) -> tuple[Self, Samples]:
        """With the samples that can be neutralized.

        A row with a gap would keep its exposure, which any proxy would then predict.
        """
        if samples.has_classes:
            raise InputError(
                "`neutralize` takes columns out of a number, but the target holds classes. Set "
                "`target_kind=value`, or leave `neutralize` out."
            )
        samples = samples.drop(np.isinf(samples.target), "no_target_value")
        for name in samples.roles.neutralized:
            if (is_gap := ~np.isfinite(samples.feature(name))).all():
                raise InputError(f"`neutralize` names {quote(name)}, which is empty. Take it out.")
            samples = samples.drop(is_gap, "no_exposure")
        coded = [name for name in samples.roles.neutralized if _is_category(name, samples)]
        exposures = cls._read(samples, coded, span)
        is_fitted = exposures.linear.leverages() > 1 - _LEAST_LEFT
        if is_fitted.mean() > 0.5:
            raise InputError(
                f"`neutralize` names {exposures.in_words}: too many for the symbols of a date, so "
                "that nothing is left of most targets. Name fewer columns, or broader categories."
            )
        if not is_fitted.any():
            return exposures, samples
        samples = samples.drop(is_fitted, "no_peers")
        return cls._read(samples, coded, span), samples

    @classmethod
    def _read(cls, samples: Samples, coded: list[str], span: int) -> Self:
        numbers = {name: samples.feature(name) for name in sorted(samples.roles.neutralized)}
        codes = {name: number_values(numbers.pop(name)) for name in sorted(coded)}
        categories = dict(sorted(codes.items(), key=lambda item: -item[1].max()))
        exposures = cls(samples.timeline, categories, numbers, span)
        flags = sum(int(one.max()) for one in list(categories.values())[1:])
        if flags + len(numbers) > _MOST_COLUMNS:
            raise InputError(
                f"`neutralize` names {exposures.in_words}. Beside the column with the most "
                f"categories, it takes at most {_MOST_COLUMNS} categories and numbers. Name fewer."
            )
        enforce("max_cells", (flags + 7 * len(numbers)) * len(samples.target))
        return exposures

    @property
    def in_words(self) -> str:
        """Such as "sector (11 categories), beta"."""
        coded = [f"{name} ({one.max() + 1:,} categories)" for name, one in self.categories.items()]
        return listing([*coded, *self.numbers], quoted=False)

    @cached_property
    def linear(self) -> DateRegression:
        """On a flag for each category, and on each number as it is."""
        return DateRegression(self.timeline, self._peers, self._columns)

    @cached_property
    def curved(self) -> DateRegression:
        """Also on curves of the numbers' ranks, since the tests see ranks and curves.

        A date takes only as many as it has rows to spare for.
        """
        if not self.numbers:
            return self.linear
        dates = self.timeline.dates
        spare = np.rint(np.bincount(dates, 1 - self.linear.leverages()))[dates]
        curves = [
            one * (_ROWS_PER_CURVE * count <= spare)
            for count, one in enumerate(self._curves(), start=1)
        ]
        return DateRegression(self.timeline, self._peers, [*self._columns, *curves])

    def evened(self, residual: Floats) -> Floats:
        """Shares from 0 to 1, which are spread alike at every exposure.

        Residuals only have a mean of 0. Their groups would still show which sector is volatile, or
        has a few large winners. So they are ranked among their peers in each exposure in turn, and
        last among their peers in as many exposures together as leave some.
        """
        timeline, random = self.timeline, np.random.default_rng(0)
        shares = ranks_of(residual, timeline.date_starts) + random.random(len(residual)) / 2
        others, closest = list(self.categories.values())[1:], self._peers
        for codes in [*others, *map(self._bins, self._number_standings)]:
            shares = _shares_among(number_pairs(timeline.dates, codes), shares, random)
        for codes in [*others, *(1 * (one >= 0) for one in self._number_standings)]:
            closer = number_pairs(closest, codes)
            closest = closer if _FEWEST_PEERS * closer.max() < len(closer) else closest
        return _shares_among(closest, shares, random) if self.categories else shares

    def _bins(self, standing: Floats) -> Integers:
        """An even number in each date, since a feature is cut in halves by default."""
        timeline = self.timeline
        bins = 2 * (np.diff(timeline.date_starts) // (2 * _ROWS_PER_BIN)).clip(1, _MOST_BINS // 2)
        return np.asarray((standing / 100 + 0.5) * bins[timeline.dates], np.int64)

    @cached_property
    def _number_standings(self) -> list[Floats]:
        return [standing_by_date(one, self.timeline.date_starts) for one in self.numbers.values()]

    @cached_property
    def _peers(self) -> Integers:
        codes = next(iter(self.categories.values()), None)
        return self.timeline.dates if codes is None else number_pairs(self.timeline.dates, codes)

    @property
    def _columns(self) -> list[Floats]:
        others = list(self.categories.values())[1:]
        flags = [1.0 * (codes == level) for codes in others for level in range(codes.max())]
        return [*flags, *self.numbers.values()]

    def _curves(self) -> Iterator[Floats]:
        """Those that the tests try of any feature, the most useful first."""
        curves = [curves_of(scores_of_shares(one / 100 + 0.5)) for one in self._number_standings]
        order, starts = self.timeline.by_symbol, self.timeline.symbol_starts
        for curve in range(CURVES):
            columns = np.array([of_number[curve] for of_number in curves])
            yield from columns.astype(np.float64)
            # A row's return is also part of the targets of the rows before it.
            if self.span > 1 and curve in (LINE, SQUARE):
                columns[:, order] = averaged_over_span(columns.take(order, 1), starts, self.span)
                yield from columns.astype(np.float64)


def _shares_among(peers: Integers, values: Floats, random: np.random.Generator) -> Floats:
    """Uniform from 0 to 1 however few the peers are, since each is drawn within its rank."""
    places, lowest_first = np.empty_like(peers), np.argsort(values)
    places[lowest_first] = places_within(peers[lowest_first])
    return np.asarray((places + random.random(len(values))) / np.bincount(peers)[peers])


def _is_category(name: str, samples: Samples) -> bool:
    """Text, or whole numbers that most rows share with another of their date, as sector codes."""
    if name in samples.categories:
        return True
    values = samples.feature(name)
    if (values % 1).any():
        return False
    sizes = np.bincount(number_pairs(samples.timeline.dates, number_values(values)))
    return bool(np.count_nonzero(sizes == 1) <= len(values) / 2)
