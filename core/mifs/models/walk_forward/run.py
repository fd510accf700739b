"""One run of the walk-forward model: a refit for each window, and the verdict on their signals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from mifs.base.arrays import Floats, Integers
from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.fitting.cross_section import within_dates
from mifs.fitting.matrix import with_usable_target
from mifs.models.parts import Piece, Plan
from mifs.models.stepwise.result import Period
from mifs.models.walk_forward.figures import Scoring
from mifs.models.walk_forward.history import History
from mifs.models.walk_forward.luck import LuckTest
from mifs.models.walk_forward.parameters import WalkForwardParameters
from mifs.models.walk_forward.refit import refit
from mifs.models.walk_forward.result import (
    SIGNAL_FILE,
    Baseline,
    BaselineName,
    Performance,
    PickedFeature,
    Refit,
    WalkForwardResult,
)
from mifs.models.walk_forward.signal_file import signal_file
from mifs.table.bounds import FEWEST_ROWS, MOST_GROUPS
from mifs.table.prepare.samples import Samples

_COPIES_OF_A_WINDOW = 4  # A ridge's folds hold them.


def run(samples: Samples, parameters: WalkForwardParameters, runtime: Runtime) -> Plan:
    """The samples of the whole table only score the signals. No refit sees them."""
    samples = with_usable_target(samples)
    if not samples.has_order:
        raise InputError(
            f"The classes in {quote(samples.roles.target)} are words, so no signal can rank them. "
            "Write them as numbers, such as -1, 0 and 1, or keep two."
        )
    if parameters.cross_section:
        compared = within_dates(samples, runtime).timeline.rows
        samples = samples.drop(~np.isin(samples.timeline.rows, compared), "alone_on_date")
    history = History.of(samples, parameters, runtime)
    schedule = parameters.schedule(history.timeline.date_count)
    forecast = history.places(range(schedule[0].start, schedule[-1].stop))
    targets = np.full(samples.table.rows, np.nan)
    targets[samples.timeline.rows] = samples.target
    target = targets[history.timeline.rows[forecast]]
    if (scored := np.count_nonzero(~np.isnan(target))) < FEWEST_ROWS:
        raise InputError(
            f"After the first {schedule[0].start:,} dates, which are only for training, {scored} "
            "rows have a target. Send more dates, or lower `train_dates`."
        )
    enforce("max_cells", cells := _most_cells(history, schedule, parameters))
    return _Walk(samples, history, schedule, forecast, target, parameters, cells)


def _most_cells(history: History, schedule: list[range], parameters: WalkForwardParameters) -> int:
    """Of one refit, with the rows that it forecasts. A category has a column for each level."""
    starts, levels = history.timeline.date_starts, history.observed.categories
    rows = max(
        starts[one.stop] - starts[parameters.window_before(one.start).start] for one in schedule
    )
    widths = (
        min(len(levels[name]), MOST_GROUPS) if name in levels else 1 for name in history.names
    )
    return int(rows) * sum(widths)


@dataclass(frozen=True)
class _Walk(Plan):
    samples: Samples
    history: History
    schedule: list[range]
    forecast: Integers
    """The places in the history of all rows that get a signal."""
    target: Floats
    """In those rows. NaN where there is none."""
    parameters: WalkForwardParameters
    most_cells: int

    stage = "Testing windows"

    @property
    def count(self) -> int:
        return len(self.schedule)

    @property
    def cells(self) -> int:
        return _COPIES_OF_A_WINDOW * self.most_cells

    def part(self, number: int, runtime: Runtime) -> Piece:
        return refit(self.history, self.schedule[number], self.parameters, runtime)

    @without_library_threads
    def combine(self, pieces: Sequence[Piece], runtime: Runtime) -> WalkForwardResult:
        given, samples, is_scored = self.parameters, self.samples, ~np.isnan(self.target)
        signals = np.concatenate([piece["signals"] for piece in pieces], axis=1)
        forecast = replace(
            self.history.observed, timeline=self.history.timeline.take(self.forecast)
        )
        scoring = Scoring(
            self.target[is_scored],
            forecast.timeline.take(is_scored),
            given.cross_section,
            follows_symbols=samples.shared_times != "cross_sections",
        )
        columns = np.max([piece["columns"] for piece in pieces], axis=0).tolist()
        signal, baselines = _judge(signals.compress(is_scored, axis=1), columns, scoring, given)
        refits = list(map(self._describe, self.schedule, pieces))
        for name in samples.columns:
            samples.feature(name)  # The report lists the missing codes that have been met.
        return WalkForwardResult(
            signal=signal,
            baselines=baselines,
            features=_picked(refits),
            refits=refits,
            scored=Period.of(scoring.timeline, 0, len(scoring.target)),
            curve_dates=scoring.curve_dates,
            files=[SIGNAL_FILE],
            data=replace(
                samples, target_in_words=samples.target_in_words + samples.about_signs
            ).report(),
            parameters=given.resolved(
                samples.roles,
                selector=given.chosen_selector,
                method=given.chosen_method,
                train_dates=given.first_refit,
            ),
        ).with_files({SIGNAL_FILE: signal_file(forecast, signals[0], self.target)})

    def _describe(self, dates: range, piece: Piece) -> Refit:
        timeline = self.history.timeline
        return Refit(
            **dict(Period.of(timeline, *timeline.date_starts[[dates.start, dates.stop]])),
            rows_trained=piece["rows"].item(),
            picks=[self.history.names[pick] for pick in piece["picks"]],
            obstacle=piece["obstacle"].item() or None,
        )


def _judge(
    signals: Floats, columns: list[int], scoring: Scoring, parameters: WalkForwardParameters
) -> tuple[Performance, list[Baseline]]:
    """The first signal is that of the picks. `columns` are the most that each was fitted on."""
    test = LuckTest(
        scoring.target, scoring.timeline, parameters.reach, parameters.cross_section, max(columns)
    )

    def performance(number: int) -> Performance:
        figures = scoring.figures(signal := signals[number])
        p_value = test.p_value(signal, columns[number])
        return Performance(
            **dict(figures),
            # The test weighs the rows in its own way, and must not vouch for a signal that lost.
            p_value=p_value if figures.rank_correlation > 0 else np.maximum(p_value, 0.5),
            periods=scoring.by_period(signal, parameters.periods),
            curve=scoring.curve(signal),
        )

    def baseline(number: int, name: BaselineName) -> Baseline:
        own = performance(number)
        lead = of_picks.rank_correlation - own.rank_correlation
        ahead, behind = (0, number) if lead > 0 else (number, 0)
        one_side = test.p_value_of_lead(signals[ahead], signals[behind], columns[ahead])
        return Baseline(**dict(own), name=name, lead=lead, lead_p_value=np.minimum(2 * one_side, 1))

    of_picks = performance(0)
    return of_picks, [baseline(*one) for one in enumerate(get_args(BaselineName), start=1)]


def _picked(refits: list[Refit]) -> list[PickedFeature]:
    places: dict[str, list[int]] = {}
    for place, one in enumerate(refits):
        for name in one.picks:
            places.setdefault(name, []).append(place)
    return [
        PickedFeature(feature=name, share=len(places[name]) / len(refits), refits=places[name])
        for name in sorted(places, key=lambda name: -len(places[name]))
    ]
