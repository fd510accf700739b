"""What a search asks of a test, and what it gets. To add a test, subclass `SignificanceTest`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import nan
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Flags, Floats, Integers
from mifs.inference.parameters import Aspect, Shape

ASPECT_ALPHA = 0.05
"""The p-value up to which a pick is said to tell of direction, or of size."""

_LESS_THAN_ANY_GAIN = 1e-8


class Question(NamedTuple):
    """Does any of the candidates tell more of the target than the picks do?"""

    candidates: Integers
    """Features by number, or two in each row for pairs."""
    picks: list[int]
    step: int
    """With the seed, it fixes the random runs."""
    stage: str
    """The name under which progress is reported."""
    alpha: float = ASPECT_ALPHA
    gains: Floats | None = None
    """Of those that pass, the one with the highest will be taken. So it need be sure of no more."""
    settings: int = 1
    """Of a sweep. The test must also tell whether the one that is taken passes alpha ÷ settings."""


class Aspects(NamedTuple):
    """What one feature tells of the target's direction, and of its size."""

    direction_gain: float
    size_gain: float
    direction_p_value: float
    size_p_value: float
    """NaN where it would decide nothing."""
    is_size_ahead: bool
    shape: Shape | None = None
    sign: int | None = None


class Finding(NamedTuple):
    """The evidence on one candidate. NaN where there is none."""

    p_value: float = nan
    runs: int = 0
    chance_gain: float = nan
    run_gains: tuple[float, ...] = ()
    strengths: Mapping[Aspect, float] = MappingProxyType({})
    found_by: Aspect | None = None
    aspects: Aspects | None = None

    def holds_in(self, later: "Finding") -> bool:
        """Whether it has kept half of its strength, in the part of the test that found it."""
        part = self.found_by
        return bool(part and later.strengths.get(part, 0) >= self.strengths[part] / 2)


class Evidence(NamedTuple):
    """A test's answer, in the order of the candidates. Only the p-values are required."""

    p_values: Floats
    """Corrected for the number of candidates."""
    runs: int = 0
    chance_gains: Floats | None = None
    run_gains: Floats | None = None
    """By run and candidate, for the first few runs. Run 0 is the gain as it was tested."""
    strengths: Mapping[Aspect, Floats] = MappingProxyType({})
    """How far beyond chance each part of the test finds them, each on a scale of its own."""
    strongest_parts: Integers | None = None
    """For each candidate, a place in `strengths`. Default: the first."""
    preference: Floats | None = None
    """What decides among those that pass, in place of their gains."""
    may_fall: Flags | bool = False
    """Whether more runs may lower the p-value by more than its own error."""
    is_bound: Flags | bool = False
    """Whether the p-value is an upper bound that rests on no runs, and so has no error."""
    aspects: Mapping[int, Aspects] = MappingProxyType({})
    """By place, for a candidate that is about to be taken. It saves a call of `aspects`."""

    def merits(self, gains: Floats | None = None) -> Floats:
        """Of the candidates that pass, the one with the highest is taken."""
        if self.preference is not None:
            return self.preference
        if gains is None:
            return -self.p_values if self.run_gains is None else np.asarray(self.run_gains[0])
        # Once the picks' groups fix the target's group, no feature has a gain to be judged by.
        return np.where(gains > 0, gains, _LESS_THAN_ANY_GAIN * np.fmax(1 - self.p_values, 0))

    def about(self, place: int) -> Finding:
        """What it says of one candidate."""
        strengths = {aspect: float(values[place]) for aspect, values in self.strengths.items()}
        part = 0 if self.strongest_parts is None else self.strongest_parts[place]
        return Finding(
            self.p_values[place],
            self.runs,
            nan if self.chance_gains is None else self.chance_gains[place],
            () if self.run_gains is None else tuple(self.run_gains[:, place].tolist()),
            strengths,
            list(strengths)[part] if strengths else None,
            self.aspects.get(place),
        )


class SignificanceTest(ABC):
    """Gives p-values for the features of one set of samples. Only `evidence` is required."""

    @abstractmethod
    def evidence(self, question: Question) -> Evidence:
        """On single features."""

    def pair_evidence(self, question: Question) -> Evidence | None:
        """On what each pair adds to its stronger half. None if the test cannot tell."""
        return None

    def aspects(self, question: Question) -> Aspects | None:
        """Of the one candidate. None if the test cannot tell them apart."""
        return None
