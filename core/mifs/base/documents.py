"""The base of all that an answer holds, and how its values are shown."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.alias_generators import to_pascal

from mifs.base.errors import printable

NullableFloat = Annotated[
    float | None, AfterValidator(lambda number: number if math.isfinite(number or 0) else None)
]
"""A number that is null where there is none. JSON has no NaN."""


def _keep_the_summary(schema: dict[str, Any]) -> None:
    """The rest of a docstring is for Python's users."""
    if "description" in schema:
        schema["description"] = schema["description"].partition("\n\n")[0]


class Document(BaseModel):
    """Part of an answer: snake_case in Python, PascalCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_pascal,
        serialize_by_alias=True,
        validate_by_name=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        json_schema_extra=_keep_the_summary,
        frozen=True,
    )

    def to_dict(self) -> dict[str, Any]:
        """The same keys and values as the HTTP body."""
        return self.model_dump(mode="json")


def format_cell(value: object) -> str:
    """For people to read."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if 0 < abs(value) < 0.001:
            return f"{value:.5f}" if abs(value) >= 1e-5 else f"{value:.0e}"
        return f"{value:,.{4 if abs(value) <= 1 else 2 if abs(value) < 10 else 1}f}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))
