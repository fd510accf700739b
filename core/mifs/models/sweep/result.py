"""The result of the sweep model."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from mifs.base.documents import Document, NullableFloat
from mifs.base.errors import listing
from mifs.base.wording import spell
from mifs.models.result import Result
from mifs.models.stepwise.result import OPPOSITE_SHAPE, Outcome, Predicts, SelectedFeature, Stop
from mifs.models.sweep.parameters import SweepParameters, Values, mention
from mifs.table.data_report import DataReport


class Setting(Document):
    """One point of the grid, with what the mifs model selects there."""

    values: Values
    """Those of the parameters that vary."""
    target: str
    """In words."""
    rows_used: int
    picks: list[SelectedFeature]
    """In order. Their p-values are not corrected for the other settings."""
    stop: Stop

    @property
    def name(self) -> str:
        """Its values, as they stand in a URL."""
        return spell(mention(self.values), "http")


class SweptFeature(Document):
    """A feature that passes once corrected for the whole grid."""

    feature: str
    p_value: float = Field(alias="MCpValue")
    """Its lowest p-value in any setting, times the number of settings."""
    setting: int
    """The place in `Settings`, from 0, where it passes with the highest Cramér's V."""
    passes_in: list[int]
    """The places of all settings in which it passes after the correction."""
    predicts: Predicts | None
    """This and the shape are those of that setting."""
    shape: str | None
    likely_leak: bool
    """Whether it all but restates the target of a setting in which it passes."""


class Profile(Document):
    """One feature across the grid. Each list is by setting, with null where it was no candidate."""

    feature: str
    outcomes: list[Outcome | None]
    p_values: list[NullableFloat] = Field(alias="MCpValues")
    """As a pick, or else in the first tested step. Not corrected for the other settings."""
    rank_correlations: list[NullableFloat]


class SweepResult(Result):
    """The features that pass once corrected for all settings, and each setting's own picks.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("sweep", "examples/strategy.csv", vary={"horizon": [1, 5]})
    >>> [(one.feature, one.passes_in) for one in result.features]
    [('momentum', [0, 1]), ('spread', [0, 1])]
    """

    features: list[SweptFeature]
    """Those that pass in the most settings come first. It is empty if nothing beats chance."""
    settings: list[Setting]
    """Every combination. The last parameter of `vary` changes fastest."""
    profiles: list[Profile]
    """Each feature that any setting took, with those that pass first."""
    data: DataReport
    """How the table was read for the first setting."""
    parameters: SweepParameters
    """As resolved. Sending them again repeats the run."""

    report_module = "mifs.models.sweep.report"
    columns = ("Feature", "MCpValue", "Setting", "PassesIn", "Predicts", "Shape", "LikelyLeak")

    @property
    def lucky(self) -> list[str]:
        """The features that some setting took by its test, but that fail the correction."""
        passing = {one.feature for one in self.features}
        taken = (one.feature for one in self.profiles if "selected" in one.outcomes)
        return [name for name in taken if name not in passing]

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        return [
            one.model_dump(mode="json", exclude={"likely_leak"} if brief else None)
            | {"Setting": self.settings[one.setting].name, "PassesIn": len(one.passes_in)}
            for one in self.features
        ]

    def _opposes(self, one: SweptFeature) -> bool:
        (pick,) = (p for p in self.settings[one.setting].picks if p.feature == one.feature)
        (profile,) = (p for p in self.profiles if p.feature == one.feature)
        return pick.opposes(profile.rank_correlations[one.setting])

    def _findings(self) -> list[str]:
        count = len(self.settings)
        grid = f"corrected for {count} setting{'s' * (count > 1)}"
        warnings = {
            "These all but restate a target, and are likely leaks of the future": [
                one.feature for one in self.features if one.likely_leak
            ],
            OPPOSITE_SHAPE: [one.feature for one in self.features if self._opposes(one)],
            "These were included without a test": self.parameters.include,
            f"These pass in a setting of their own, but may be luck once {grid}": self.lucky,
        }
        return [
            *([] if self.features else [f"Nothing beats chance, once {grid}."]),
            *(f"{what}: {listing(names)}." for what, names in warnings.items() if names),
        ]
