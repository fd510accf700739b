"""The parameters of cross-validation."""

from pydantic import Field

from mifs.parameters import Seed
from mifs.table.schema import TargetParameters


class FoldParameters(TargetParameters):
    folds: int = Field(5, ge=2, le=20)
    """The number of cross-validation folds."""
    embargo: float = Field(0.01, ge=0, lt=0.5)
    """The share of the dates after each test fold that no model learns from."""
    seed: Seed = 0
    """Fixes all that is random."""
