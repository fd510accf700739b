"""What each column is for in one run."""

from dataclasses import dataclass
from typing import Literal

TargetKind = Literal["nav", "pnl", "value", "label"]
IdleRows = Literal["auto", "drop", "keep"]

NAV_NAMES = ("strategynav", "nav", "netassetvalue", "portfolionav", "portfoliovalue", "equitycurve")


@dataclass(frozen=True)
class Roles:
    """The columns by their names in the table, as they were settled for one run."""

    target: str | None
    """None, and so is its kind, for a model that needs no target."""
    target_kind: TargetKind | None
    time: list[str]
    symbol: str | None
    features: list[str]
    """Sorted by name, so that the order of the columns changes nothing."""
    required: list[str]
    """The features that `include` names."""
    excluded: list[str]
    neutralized: list[str]
    """The columns that `neutralize` names. They are read as features are, but are none."""
    categorical: list[str]
    """The columns that are categories whatever they hold."""
    named: frozenset[str]
    """The columns that the user named as features, categories or exposures. No guess applies."""
