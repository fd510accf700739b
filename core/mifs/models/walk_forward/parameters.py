"""The parameters of the walk-forward model."""

from dataclasses import replace
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from mifs.base.errors import InputError, LimitError
from mifs.base.limits import enforce
from mifs.base.parameters import AnyCase
from mifs.inference.parameters import USUAL_RUNS
from mifs.models.classic.parameters import (
    EmbeddedParameters,
    FilterMethod,
    FilterParameters,
    WrapperMethod,
    WrapperParameters,
)
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.parameters import TargetParameters
from mifs.table.roles import Roles

Selector = Literal["mifs", "filter", "wrapper", "embedded"]
Method = Literal[FilterMethod, WrapperMethod, "lasso", "ridge", "tree", "forest"]

MOST_REFITS = 500
USUAL_TOP = 5
"""How many features count as the top ones, where nothing else says when to stop."""

_SELECTORS: dict[Selector, type[TargetParameters]] = {
    "mifs": SelectionParameters,
    "filter": FilterParameters,
    "wrapper": WrapperParameters,
    "embedded": EmbeddedParameters,
}
_USUAL_METHODS: dict[Selector, Method] = {
    "filter": "spearman",
    "wrapper": "forward",
    "embedded": "lasso",
}
_OWNERS: dict[str, Selector] = {
    method: selector
    for selector in _USUAL_METHODS
    for method in get_args(_SELECTORS[selector].model_fields["method"].annotation)
}
_USUAL_TRAIN_DATES = {"expanding": 36, "rolling": 250}
_FEWEST_DATES = 12  # The selector's test needs so many stretches that do not overlap.
_REFITS_PER_WINDOW = 4


class WalkForwardParameters(TargetParameters):
    """How features are selected, on which rows, and how often."""

    selector: Annotated[Selector | None, AnyCase] = None
    """The model that selects at each refit. Default: mifs, or the one that `method` belongs to."""
    method: Annotated[Method | None, AnyCase] = None
    """The selector's method. Default: spearman, forward or lasso. mifs has none."""
    alpha: float = Field(0.05, gt=0, le=1)
    """The highest p-value that the mifs and filter selectors take."""
    max_features: int | None = Field(None, ge=1)
    """The most picks at a refit, and the size of the baseline of top correlations (default 5)."""
    cross_section: bool = False
    """In a panel, compare the symbols of each date with each other."""
    window: Annotated[Literal["expanding", "rolling"], AnyCase] = "expanding"
    """Train on all earlier dates, or on the last `train_dates` of them."""
    train_dates: int | None = Field(None, ge=_FEWEST_DATES)
    """The dates before the first refit. Default: 36, or 250 if rolling; at least 12 horizons."""
    refit_every: int | None = Field(None, ge=1)
    """The dates between refits. Default: a quarter of the window's length, and at least 12."""
    periods: int = Field(4, ge=1, le=50)
    """The number of consecutive periods for which the figures are also given."""

    @property
    def chosen_selector(self) -> Selector:
        """`selector`, or its default."""
        return self.selector or _OWNERS.get(str(self.method), "mifs")

    @property
    def chosen_method(self) -> Method | None:
        """`method`, or its default."""
        return self.method or _USUAL_METHODS.get(self.chosen_selector)

    @property
    def first_refit(self) -> int:
        """`train_dates`, or its default."""
        return self.train_dates or max(_USUAL_TRAIN_DATES[self.window], _FEWEST_DATES * self.reach)

    @property
    def of_selector(self) -> TargetParameters:
        """The parameters with which the selector runs."""
        model = _SELECTORS[self.chosen_selector]
        given = dict(self) | {"method": self.chosen_method, "predict": "direction"}
        if self.chosen_method in ("ridge", "tree", "forest"):  # They give every feature a weight.
            given["max_features"] = self.max_features or USUAL_TOP
        return model.parse({name: given[name] for name in model.model_fields if name in given})

    def schedule(self, dates: int) -> list[range]:
        """The dates, by number, that each refit forecasts.

        No refit date depends on how many dates follow it, so new rows change no earlier signal.
        """
        stretches, start = list[range](), self.first_refit
        if start >= dates:
            raise InputError(
                f"The table has {dates:,} dates, and the first {start:,} are only for training. "
                "Send more dates, or lower `train_dates`."
            )
        while start < dates:
            if len(stretches) == MOST_REFITS:
                raise LimitError(
                    f"The table's {dates:,} dates would take over {MOST_REFITS} refits, which is "
                    "the most. Raise `refit_every` or `train_dates`."
                )
            usual = max(len(self.window_before(start)) // _REFITS_PER_WINDOW, _FEWEST_DATES)
            stretches.append(range(start, min(start + (self.refit_every or usual), dates)))
            start = stretches[-1].stop
        return stretches

    def window_before(self, refit: int) -> range:
        """The dates, by number, that a refit may learn from."""
        return range(refit - self.first_refit if self.window == "rolling" else 0, refit)

    def check_roles(self, roles: Roles) -> None:
        # Without dates too, since the rows' order then stands for time.
        self.require_known_span(replace(roles, time=roles.time or ["order"]), "Walk-forward")
        enforce("max_compared_features", len(roles.features))
        self.of_selector.check_roles(roles)

    def cautions(self, has_dates: bool) -> list[str]:
        selector = self.chosen_selector
        undated = ["No dates were found, so the rows' order was taken for time."]
        idle = self.idle(f"`selector={selector}`", alpha=selector in ("mifs", "filter"))
        return undated * (not has_dates) + idle

    @model_validator(mode="after")
    def _selector_can_run(self) -> Self:
        if self.method and (owner := _OWNERS[self.method]) != self.chosen_selector:
            raise ValueError(
                f"`method={self.method}` belongs to `selector={owner}`. Change one of the two."
            )
        if self.chosen_selector == "filter" and self.alpha < 1 / (USUAL_RUNS + 1):
            raise ValueError(
                f"`selector=filter` gives no p-value under 1/{USUAL_RUNS + 1}. Raise `alpha`."
            )
        if self.chosen_selector == "mifs" and self.alpha == 1 and not self.max_features:
            raise ValueError("With `alpha=1` no test stops the search. Set `max_features`.")
        if self.first_refit < self.reach + _FEWEST_DATES // 2:
            raise ValueError(
                f"`train_dates` is {self.first_refit}, and the last {self.reach} have no target "
                "yet, which leaves too few. Raise it, or lower `horizon` or `lag`."
            )
        _ = self.of_selector  # Its own checks.
        return self
