"""Cross-validation in which no row learns from the rows that check it."""

from typing import Literal, NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Flags, Integers
from mifs.base.errors import InputError
from mifs.base.indexing import places_within
from mifs.fitting.independence import rows_look_independent
from mifs.fitting.parameters import FoldParameters
from mifs.information.target_groups import target_groups
from mifs.table.prepare.samples import Samples
from mifs.table.prepare.timeline import Timeline

_STRATA = 3


class Fold(NamedTuple):
    train: Integers
    test: Integers


def split_for(samples: Samples, parameters: FoldParameters) -> Literal["time", "random"]:
    """Stretches of time, unless the rows are undated and look independent."""
    if parameters.split != "auto":
        return parameters.split
    groups = target_groups(samples, _STRATA)
    return "random" if rows_look_independent(samples, groups, parameters) else "time"


def make_folds(samples: Samples, parameters: FoldParameters) -> list[Fold]:
    target, count = samples.target, parameters.folds
    is_independent = split_for(samples, parameters) == "random"
    units = len(target) if is_independent else samples.timeline.date_count
    if units < count:
        raise InputError(
            f"`folds` is {count}, but the table has only {units} usable "
            f"{'dates' if samples.roles.time else 'rows'}. Lower it, or send more."
        )
    if is_independent:
        folds = _dealt_folds(target_groups(samples, _STRATA), count, parameters.seed)
    else:
        folds = purged_folds(samples.timeline, count, parameters.reach, parameters.embargo)
    mend = " of each class"
    if not is_independent:
        mend = ", lower `horizon`, `lag` or `embargo`, or raise `folds`"
    for number, fold in enumerate(folds, start=1):
        if len(np.unique(target[fold.train])) < 2:
            raise InputError(
                f"Fold {number} leaves {len(fold.train):,} rows to learn from, and the target does "
                f"not vary in them. Send more rows{mend}."
            )
    return folds


def purged_folds(timeline: Timeline, count: int, reach: int, embargo: float) -> list[Fold]:
    """Each stretch of whole dates is tested once.

    A row's target reaches `reach` rows ahead. So that many of each symbol's rows are purged on both
    sides of the stretch, and since symbols move together, all rows until the last tested target has
    ended. The embargo then bars later dates, whose features still remember the stretch.
    """
    dates, symbols = timeline.dates, timeline.symbols

    def fold(tested: Integers) -> Fold:
        first, last = tested[0], tested[-1]
        test = np.flatnonzero((first <= dates) & (dates <= last))
        before, after = np.flatnonzero(dates < first), np.flatnonzero(dates > last)
        before = before[_past_the_first(symbols[before[::-1]], reach)[::-1]]
        is_reached = ~_past_the_first(symbols[after], reach) & np.isin(
            symbols[after], symbols[test]
        )
        # One symbol that is suspended for long must not bar all the others.
        end = min(dates[after[is_reached]].max(initial=0), last + len(tested) // 2)
        barred_until = max(end, last + reach) + int(embargo * timeline.date_count)
        return Fold(np.append(before, after[~is_reached & (dates[after] > barred_until)]), test)

    return list(map(fold, np.array_split(np.arange(timeline.date_count), count)))


def _past_the_first(symbols: Integers, rows: int) -> Flags:
    return places_within(symbols) >= rows if len(symbols) else np.zeros(0, np.bool_)


def _dealt_folds(groups: Codes, count: int, seed: int) -> list[Fold]:
    """Each group's rows are shuffled and dealt in turn, so every fold gets its share of each."""
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), groups))
    hands = np.argsort(order) % count
    return [Fold(np.flatnonzero(hands != n), np.flatnonzero(hands == n)) for n in range(count)]
