"""The base of every model's parameters: one declaration serves HTTP, flags and keywords."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Self
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from mifs.base.errors import ParameterError, quote, suggestion

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def fold(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", normalize("NFKC", name).casefold())


def _lowercase(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _as_list(names: object) -> object:
    return [names] if isinstance(names, str) else names


AnyCase = BeforeValidator(_lowercase)
Names = Annotated[list[str], BeforeValidator(_as_list)]


class Parameters(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        extra="forbid",
        frozen=True,
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> Self:
        """Validate parameters named in any case. A repeated name makes a list; None is unset."""
        aliases = cls._aliases()
        found: dict[str, list[Any]] = {}
        for name, value in given.items() if isinstance(given, Mapping) else given:
            if fold(name) not in aliases:
                hint = suggestion(name, aliases.values())
                hint = hint or f" The parameters are {', '.join(aliases.values())}."
                raise ParameterError(f"Unknown parameter {quote(name)}.{hint}")
            if value is not None:
                found.setdefault(aliases[fold(name)], []).append(value)
        try:
            return cls.model_validate(
                {name: values[0] if len(values) == 1 else values for name, values in found.items()}
            )
        except ValidationError as invalid:
            raise ParameterError(" ".join(map(_explain, invalid.errors()))) from None

    @classmethod
    def describe(cls) -> dict[str, dict[str, Any]]:
        """Each parameter's JSON Schema, by its name in a URL. Null is left out: it means unset."""
        schemas: dict[str, dict[str, Any]] = cls.model_json_schema()["properties"]
        for schema in schemas.values():
            if "anyOf" in schema:
                schema.update([one for one in schema.pop("anyOf") if one["type"] != "null"][-1])
            if schema.get("default", "") is None:
                del schema["default"]
        return schemas

    @classmethod
    @cache
    def _aliases(cls) -> dict[str, str]:
        return {fold(name): to_camel(name) for name in cls.model_fields}

    def idle(self, why: str, **applies: bool) -> list[str]:
        """A sentence on the parameters that are set though they do not apply, if there are any."""
        fields = type(self).model_fields
        names = [
            n for n, does in applies.items() if not does and getattr(self, n) != fields[n].default
        ]
        return (
            [f"With {why}, this has no effect: {', '.join(map(to_camel, names))}."] if names else []
        )

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def _explain(error: ErrorDetails) -> str:
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    name, given = error["loc"][0], error["input"]
    if isinstance(given, list):
        return f"{name} takes one value, but got {len(given)}. Give it once."
    return f"{name} is {quote(given)}, but {error['msg'].removeprefix('Input ')}."
