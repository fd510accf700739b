"""The parameters of the tests."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from mifs.base.parameters import AnyCase, Names
from mifs.information.parameters import GroupingParameters

Scheme = Literal["segments", "within", "shuffle"]
TestName = Literal["combined", "information"]
Predict = Literal["any", "direction", "size"]
Aspect = Literal["direction", "size", "information"]
Shape = Literal["rising", "falling", "u", "inverted_u", "high_tail", "low_tail"]

USUAL_RUNS = 200
MOST_RUNS = 100_000


class PermutationParameters(GroupingParameters):
    """Shared by the models that give p-values."""

    permutation: Annotated[Literal["auto", "segments", "within", "shuffle"], AnyCase] = "auto"
    """How rows move in a permutation run."""
    test: Annotated[TestName | None, AnyCase] = None
    """combined (default) tests direction, size and information; information, the last alone."""
    neutralize: Names = Field([])
    """Columns to take out of the target within each date, such as sector. Sets `cross_section`."""
    cross_section: bool = Field(False, validate_default=True)
    """In a panel, compare the symbols of each date with each other."""

    @property
    def neutralized_columns(self) -> list[str]:
        return self.neutralize

    @property
    def chosen_test(self) -> TestName:
        """`test`, or its default."""
        return self.test or "combined"

    def cautions(self, has_dates: bool) -> list[str]:
        is_guessed = self.permutation == "segments" and not has_dates
        return self._order_caution(is_guessed, "`permutation=within`")

    @field_validator("neutralize")
    @classmethod
    def _without_blanks(cls, names: list[str]) -> list[str]:
        return [name for name in names if name.strip(", \t")]

    @field_validator("cross_section")
    @classmethod
    def _comes_with_neutralize(cls, is_set: bool, others: ValidationInfo) -> bool:
        return is_set or bool(others.data.get("neutralize"))

    @model_validator(mode="after")
    def _ranks_have_no_width(self) -> Self:
        if self.cross_section and self.bin_edges == "width":
            asked = "neutralize" if self.neutralize else "cross_section"
            raise ValueError(
                f"`{asked}` groups by rank, so `bin_edges=width` does not apply. Drop one."
            )
        return self
