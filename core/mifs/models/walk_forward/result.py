"""The result of the walk-forward model."""

from collections.abc import Sequence
from typing import Any, Literal

from mifs.base.documents import Document, NullableFloat
from mifs.base.errors import listing
from mifs.models.result import Result
from mifs.models.stepwise.result import Period
from mifs.models.walk_forward.parameters import WalkForwardParameters
from mifs.table.data_report import DataReport

SIGNAL_FILE = "signal.csv"
BaselineName = Literal["all_features", "top_correlations"]

_ALPHA = 0.05
_TOO_GOOD = 0.8  # As a rank correlation. With two classes the highest possible is 0.87.


class Figures(Document):
    """How a signal did out of sample."""

    rank_correlation: float
    """Spearman's with the target, or its mean over the dates' cross-sections. 0 for a constant."""
    spread: NullableFloat
    """The mean target in the signal's top fifth less that in its bottom fifth."""
    turnover: NullableFloat
    """The share of the top fifth that was not in it one date before."""


class PeriodFigures(Figures, Period):
    """The same in one period."""


class Performance(Figures):
    """A signal's figures over all forecast dates."""

    p_value: NullableFloat
    """One-sided, for a correlation above 0. Null where there are too few dates to test."""
    periods: list[PeriodFigures]
    curve: list[float]
    """How much of the rank correlation had been earned by each of `CurveDates`."""

    @property
    def beats_chance(self) -> bool | None:
        """Whether its p-value is 0.05 or less. None without one."""
        return None if self.p_value is None else self.p_value <= _ALPHA


class Baseline(Performance):
    """The same ridge on the same windows, without the selector."""

    name: BaselineName
    lead: float
    """The rank correlation of the picks' signal, less that of this one."""
    lead_p_value: NullableFloat
    """Two-sided. Null where there are too few dates to test."""

    @property
    def in_words(self) -> str:
        """Its name, for a sentence."""
        return self.name.replace("_", " ")


class Refit(Period):
    """One selection, and the rows that it forecast."""

    rows_trained: int
    picks: list[str]
    """In the selector's order. With none, the signal is 0."""
    obstacle: str | None
    """Why the selector could not run on this window, if it could not."""


class PickedFeature(Document):
    """A feature that was picked at least once."""

    feature: str
    share: float
    """Of all refits."""
    refits: list[int]
    """The places in `Refits`, from 0, of those that picked it."""


class WalkForwardResult(Result):
    """How selecting would have done at the time, beside two baselines, and what it picked.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("walk-forward", "examples/strategy.csv")
    >>> result.signal.beats_chance, result.refits[-1].picks
    (True, ['momentum', 'spread'])
    >>> list(result.file("signal.csv").to_frame())
    ['DateTime', 'Symbol', 'Signal', 'Target']
    """

    signal: Performance
    """That of the ridge on the selector's picks."""
    baselines: list[Baseline]
    """All features, and those with the top correlations."""
    features: list[PickedFeature]
    """The most often picked come first."""
    refits: list[Refit]
    """In the order of their dates."""
    scored: Period
    """The forecast rows that have a target, on which all figures rest."""
    curve_dates: list[str | None]
    """At most 200 of the scored dates, evenly spread."""
    files: list[str]
    """The names of the tables that come with the result."""
    data: DataReport
    """How the whole table was read."""
    parameters: WalkForwardParameters
    """As resolved. Sending them again repeats the run."""

    report_module = "mifs.models.walk_forward.report"

    @property
    def file_names(self) -> list[str]:
        return self.files

    @property
    def signals(self) -> dict[str, Performance]:
        """That of the picks and those of the baselines, by their names in words."""
        picks = f"{self.parameters.chosen_selector} picks"
        return {picks: self.signal} | {one.in_words: one for one in self.baselines}

    @property
    def verdict(self) -> str:
        """In one sentence."""
        signal, figure = self.signal, f"rank correlation {self.signal.rank_correlation:.3f}"
        if all(refit.obstacle for refit in self.refits):
            return "Nothing was selected, since the selector could not run on any window."
        if signal.p_value is None:
            return f"Too few dates to tell whether the picks beat chance ({figure})."
        tested = f"{figure}, p = {signal.p_value:.2g}" if self.features else "nothing was picked"
        if signal.beats_chance:
            return f"The picks beat chance out of sample ({tested})."
        if any(one.beats_chance for one in self.baselines):
            return f"The picks do not beat chance out of sample ({tested})."
        return f"Nothing beats chance out of sample ({tested})."

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        keys = ("RankCorrelation", "PValue", "Spread", "Turnover", "Lead", "LeadPValue")
        by_name = {name: one.to_dict() for name, one in self.signals.items()}
        return [
            {"Signal": name, "BeatsChance": self.signals[name].beats_chance}
            | {key: figures.get(key) for key in keys}
            for name, figures in by_name.items()
        ]

    def _findings(self) -> list[str]:
        leak = "The signal all but restates the target, so a pick is likely a leak of the future."
        return [
            self.verdict,
            *[leak] * (self.signal.rank_correlation > _TOO_GOOD),
            *map(_against, self.baselines),
            *self._about_refits(),
            f"The figures rest on the {self.scored.rows:,} forecast rows that have a target.",
        ]

    def _about_refits(self) -> list[str]:
        count, sentences = len(self.refits), list[str]()
        if self.features:
            names = listing([one.feature for one in self.features], 5)
            picking = sum(bool(refit.picks) for refit in self.refits)
            sentences.append(f"{picking} of {count} refits picked something, most often {names}.")
        if obstacles := [refit.obstacle for refit in self.refits if refit.obstacle]:
            sentences.append(
                f"In {len(obstacles)} of {count} windows the selector could not run, so the signal "
                f"is 0. The last time: {obstacles[-1]}"
            )
        return sentences


def _against(baseline: Baseline) -> str:
    p_value, name = baseline.lead_p_value, f"the baseline of {baseline.in_words}"
    if p_value is None:
        return f"The difference to {name}, {baseline.lead:+.3f}, cannot be tested."
    figures = f"({baseline.lead:+.3f}, p = {p_value:.2g})"
    if p_value > _ALPHA:
        return f"The difference to {name} may be luck {figures}."
    return f"The picks do {'better' if baseline.lead > 0 else 'worse'} than {name} {figures}."
