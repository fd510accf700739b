"""What a search asks of a test, and what it gets. To add a test, subclass `SignificanceTest`."""

from abc import ABC, abstractmethod
from math import nan
from typing import NamedTuple

from mifs.base.arrays import Floats, Integers

ASPECT_ALPHA = 0.05
"""The p-value up to which a pick is said to tell of direction, or of size."""


class Question(NamedTuple):
    """Does any of the candidates tell more of the target than the picks do?"""

    candidates: Integers
    """Features by number, or two in each row for pairs."""
    picks: list[int]
    step: int
    """With the seed, it fixes the random runs."""
    stage: str
    """The name under which progress is reported."""


class Evidence(NamedTuple):
    """A test's answer, in the order of the candidates. A test that counts no gains gives none."""

    p_values: Floats
    """Corrected for the number of candidates."""
    chance_gains: Floats | None = None
    run_gains: Floats | None = None
    """By run and candidate, for the first few runs. Run 0 is the gain as it was tested."""

    def about(self, place: int) -> "Finding":
        """What it says of one candidate."""
        if self.chance_gains is None or self.run_gains is None:
            return Finding(self.p_values[place])
        runs = tuple(self.run_gains[:, place].tolist())
        return Finding(self.p_values[place], self.chance_gains[place], runs)


class Finding(NamedTuple):
    """The evidence on one candidate. NaN where there is none."""

    p_value: float = nan
    chance_gain: float = nan
    run_gains: tuple[float, ...] = ()

    @property
    def gain(self) -> float:
        """As it was tested."""
        return self.run_gains[0] if self.run_gains else nan


class Aspects(NamedTuple):
    """What one feature tells of the target's direction, and of its size."""

    direction_gain: float
    size_gain: float
    direction_p_value: float
    size_p_value: float
    """NaN where it would decide nothing."""
    is_size_ahead: bool


class SignificanceTest(ABC):
    """Gives p-values for the features of one set of samples. Only `evidence` is required."""

    @abstractmethod
    def evidence(self, question: Question) -> Evidence:
        """On single features."""

    def pair_evidence(self, question: Question, alpha: float) -> Evidence | None:
        """On what each pair adds to its stronger half. None if no pair comes down to `alpha`."""
        return None

    def aspects(self, question: Question) -> Aspects | None:
        """Of the one candidate. None where the target has no direction."""
        return None
