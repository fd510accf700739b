"""How well values order the symbols of each date: rank correlations, fifths and turnover.

Values and targets are in the timeline's order. A date that cannot tell has NaN.
"""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.fitting.ranks import Ranked, ranks_of
from mifs.table.prepare.timeline import Timeline

FIFTHS = 5
BOTTOM, TOP, NO_FIFTH = 0, FIFTHS - 1, -1

_FEWEST_WAVES = 2
_MEMORIES_PER_WAVE = 4  # Faster waves would miss much of the variance.


class Mean(NamedTuple):
    """A mean over dates. `value / error` follows Student's t with `freedom` degrees."""

    value: float
    error: float
    freedom: int


def rank_correlations(values: Floats, target: Floats, timeline: Timeline) -> Floats:
    """Spearman's for each date, on the rows that have both. NaN where either is constant."""
    return Ranked(values, timeline.date_starts).correlations(Ranked(target, timeline.date_starts))


def fifths_of(values: Floats, timeline: Timeline) -> Integers:
    """Each row's fifth within its date, from `BOTTOM` to `TOP`, cut as pandas' `qcut` does.

    Equal values share the fifth of their mean rank, so a fifth may be empty. A gap, and a date
    with under five values, have `NO_FIFTH`.
    """
    return fifths_of_ranks(ranks_of(values, timeline.date_starts), timeline)


def fifths_of_ranks(ranks: Floats, timeline: Timeline) -> Integers:
    """The same, from ranks within dates."""
    starts = timeline.date_starts
    counts = np.add.reduceat(~np.isnan(ranks), starts[:-1], dtype=np.int64)
    highest = np.repeat(np.where(counts < FIFTHS, nan, counts - 1), np.diff(starts))
    fifths = np.maximum(np.ceil(FIFTHS * (ranks - 1) / highest) - 1, BOTTOM)
    return np.asarray(np.fmax(fifths, NO_FIFTH), np.int64)


def means_by_fifth(fifths: Integers, target: Floats, timeline: Timeline) -> Floats:
    """By date and fifth: its mean target, less that of all the date's fifths together."""
    is_used = (fifths != NO_FIFTH) & np.isfinite(target)
    cells, size = (timeline.dates * FIFTHS + fifths)[is_used], timeline.date_count * FIFTHS
    sums = np.bincount(cells, target[is_used], size).reshape(-1, FIFTHS)
    counts = np.bincount(cells, minlength=size).reshape(-1, FIFTHS)
    with np.errstate(all="ignore"):  # Huge targets may overflow.
        return _ratios(sums, counts) - _ratios(sums.sum(axis=1), counts.sum(axis=1))[:, None]


def turnover(is_held: Flags, timeline: Timeline, dates_back: int = 1) -> Floats:
    """For each date, the share of its held symbols that were not held `dates_back` dates before.

    For the top fifth, `is_held` is `fifths == TOP`. NaN where either date holds none.
    """
    dates, count = timeline.dates[is_held], timeline.date_count
    held = dates * timeline.symbol_count + timeline.symbols[is_held]
    is_new = ~np.isin(held, held + dates_back * timeline.symbol_count)
    sizes = np.bincount(dates, minlength=count)
    sizes_before = np.concatenate([np.zeros(min(dates_back, count)), sizes])[:count]
    return _ratios(np.bincount(dates, is_new, count), sizes * (sizes_before > 0))


def mean_over_dates(by_date: Floats, overlap: int = 1) -> Mean:
    """The mean of the dates that have a figure, each of which shares its target with `overlap`.

    The error comes from the series' slowest cosine waves, which vary as its mean does however
    neighbouring dates depend on each other. Overlap and memory leave fewer waves that are slow
    enough. The error is NaN with under 12 dates, or under 8 times the overlap.
    """
    series = by_date[np.isfinite(by_date)]
    if not (count := len(series)):
        return Mean(nan, nan, 0)
    scale = float(np.abs(series).max()) or 1.0  # So that no square overflows.
    mean = float((series / scale).mean())
    deviations = series / scale - mean
    for_memory = max(count / (_MEMORIES_PER_WAVE * _memory(deviations)), _FEWEST_WAVES)
    waves = int(min(0.4 * count ** (2 / 3), count / (_MEMORIES_PER_WAVE * overlap), for_memory))
    if waves < _FEWEST_WAVES:
        return Mean(mean * scale, nan, 0)
    numbers = np.arange(1, waves + 1)
    spectrum = np.fft.rfft(deviations, 2 * count)[numbers]
    cosine_sums = (spectrum * np.exp(-0.5j * np.pi * numbers / count)).real
    return Mean(mean * scale, sqrt(2 * np.mean(cosine_sums**2)) / count * scale, waves)


def _memory(deviations: Floats) -> float:
    """How many dates count as one, if each depends on the one before it."""
    squares = (deviations**2).sum()
    correlation = (deviations[1:] * deviations[:-1]).sum() / squares if squares else 0
    return float((1 + correlation) / (1 - correlation))


def _ratios(above: Floats | Integers, below: Floats | Integers) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, nan), where=below > 0))
