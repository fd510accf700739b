"""What a model learns from: ordered rows with their features and their target."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mifs.base.arrays import Flags, Floats
from mifs.base.errors import InputError, quote
from mifs.base.runtime import Runtime
from mifs.table.data_report import DataReport, DropReason
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.future import Future
from mifs.table.prepare.observations import Observations
from mifs.table.prepare.observing import prepare_observations
from mifs.table.prepare.target import describe_target
from mifs.table.prepare.timeline import are_names_of_rows
from mifs.table.table import Table


@dataclass(frozen=True)
class Samples(Observations):
    """Observations, each with the value that it should predict."""

    target: Floats
    first_step: Floats
    """The target over its first row alone. It stays as it is when the target is ranked."""
    target_in_words: str
    has_classes: bool
    classes: list[str] | None
    """For a target of text, the names that its numbers stand for."""

    @property
    def unranked_target(self) -> Floats:
        """The target in its own units, even where `target` holds ranks."""
        return self.target

    @property
    def has_order(self) -> bool:
        """Whether one target can be higher than another. Over two classes in words cannot."""
        return not self.classes or len(np.unique(self.target)) <= 2

    @property
    def about_signs(self) -> str:
        """Which of two classes counts as the higher, to end a sentence with."""
        if not self.has_classes or len(values := np.unique(self.target)) != 2:
            return ""
        higher = self.classes[int(values[1])] if self.classes else f"{values[1]:g}"
        return f"; a positive sign points to the class {quote(higher)}"

    def drop(self, rows: Flags, reason: DropReason) -> Self:
        return replace(
            super().drop(rows, reason), target=self.target[~rows], first_step=self.first_step[~rows]
        )

    def require_varying_target(self) -> None:
        if self.target.min() == self.target.max():
            raise InputError(
                f"The target, {self.target_in_words}, is constant, so nothing can predict it. "
                "Check the column, or choose another with `target`."
            )

    def report(self) -> DataReport:
        return super().report().model_copy(update={"target": self.target_in_words})


def prepare_samples(table: Table, parameters: TargetParameters, runtime: Runtime) -> Samples:
    """The observations that have a target, which is no longer among their features."""
    observed = prepare_observations(table, parameters, runtime)
    roles, name = observed.roles, str(observed.roles.target)
    future = Future.of(observed, parameters)
    target = future.target(parameters.span)
    features = observed.columns.only(other for other in observed.columns if other != name)
    samples = Samples(
        **vars(replace(observed, columns=features)),
        target=target,
        first_step=target if parameters.span == 1 else future.target(1),
        target_in_words=describe_target(roles, parameters, bool(future.is_idle.any())),
        has_classes=roles.target_kind == "label",
        classes=observed.categories.get(name),
    )
    is_left = np.ones(len(target), np.bool_)
    for reason, rows in future.lacking(parameters.span).items():
        samples = samples.drop(rows[is_left], reason)
        is_left &= ~rows
    return _without_one_row_symbols(samples)


def _without_one_row_symbols(samples: Samples) -> Samples:
    """A test compares a symbol with itself at other dates, so with one row it would give p = 1."""
    timeline = samples.timeline
    if not are_names_of_rows(timeline.symbols):
        return samples
    timeline = timeline.with_stand_ins()
    if are_names_of_rows(timeline.symbols) or not timeline.times:  # Most rows have one date.
        return replace(samples, timeline=timeline.in_a_row(), shared_times="file_order")
    return replace(samples, timeline=timeline, shared_times="cross_sections")
