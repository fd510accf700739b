"""The base of every model's result."""

import csv
import io
import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.alias_generators import to_pascal

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Figure = Annotated[
    float | None, AfterValidator(lambda number: number if math.isfinite(number or 0) else None)
]
"""A number that is null where there is none. JSON has no NaN."""


class Document(BaseModel):
    """Part of an answer: snake_case in Python, PascalCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_pascal,
        serialize_by_alias=True,
        validate_by_name=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        frozen=True,
    )

    def to_dict(self) -> dict[str, Any]:
        """The same keys and values as the HTTP body."""
        return self.model_dump(mode="json")


class Result(Document):
    @abstractmethod
    def rows(self) -> Sequence[dict[str, Any]]:
        """The main table of the result, which has at least one row."""

    @abstractmethod
    def notes(self) -> list[str]:
        """Sentences to read beside the main table."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())

    def to_csv(self) -> str:
        rows = self.rows()
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(rows[0])
        writer.writerows(map(_never_a_formula, row.values()) for row in rows)
        return text.getvalue()


def _never_a_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
