"""The parameters of the tests."""

from typing import Annotated, Literal

from mifs.base.parameters import AnyCase
from mifs.information.parameters import GroupingParameters

Scheme = Literal["segments", "within", "shuffle"]


class PermutationParameters(GroupingParameters):
    """Shared by the models that give p-values."""

    permutation: Annotated[Literal["auto", "segments", "within", "shuffle"], AnyCase] = "auto"
    """How rows move in a permutation run."""

    def cautions(self, has_dates: bool) -> list[str]:
        is_guessed = self.permutation == "segments" and not has_dates
        return self._order_caution(is_guessed, "`permutation=within`")
