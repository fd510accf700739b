"""The base of every model's parameters: one declaration serves HTTP, flags and keywords."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Annotated, Any, Self
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from mifs.base.errors import InputError, ParameterError, nearest, quote
from mifs.base.wording import Interface, spell

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@lru_cache(maxsize=1024)  # A run folds each column's name several times.
def fold(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", normalize("NFKC", name).casefold())


def _lowercase(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _as_list(names: object) -> object:
    return [names] if isinstance(names, str | int | float) else names


def as_builtin(value: object) -> object:
    """The Python twin of a value of numpy or pandas, found without importing either."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(map(as_builtin, value)) if isinstance(value, list | tuple) else value


def whole_number(name: str, given: object, least: int, most: float = math.inf) -> int:
    """Validate an argument that is no model's parameter."""
    value = as_builtin(given)
    if not (isinstance(value, int | float) and value % 1 == 0 and least <= value <= most):
        allowed = f"from {least}" + (f" to {most}" if most < math.inf else "")
        raise ParameterError(f"`{name}` is {quote(given)}, but should be a whole number {allowed}.")
    return int(value)


def _spell_descriptions(schema: dict[str, Any]) -> None:
    for described in schema["properties"].values():
        described["description"] = spell(described.get("description", ""), "http")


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
        json_schema_extra=_spell_descriptions,
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> Self:
        """Validate parameters named in any case. A repeated name makes a list; None is unset."""
        names = cls._names()
        found: dict[str, list[Any]] = {}
        for name, value in given.items() if isinstance(given, Mapping) else given:
            alias = to_camel(cls.name_of(name))
            if value is not None:
                found.setdefault(alias, []).append(as_builtin(value))
        try:
            return cls.model_validate(
                {name: values[0] if len(values) == 1 else values for name, values in found.items()}
            )
        except ValidationError as invalid:
            faults = dict.fromkeys(_explain(error, names) for error in invalid.errors())
            raise ParameterError(" ".join(faults)) from None

    @classmethod
    def name_of(cls, written: str) -> str:
        """A parameter's name in Python, from any spelling of it."""
        names = cls._names()
        if fold(written) not in names:
            meant = nearest(fold(written), names)
            known = f"The parameters are {_mention(names.values())}."
            hint = f"Did you mean `{names[meant]}`?" if meant else known
            raise ParameterError(f"Unknown parameter {quote(written)}. {hint}")
        return names[fold(written)]

    @classmethod
    def describe(cls, interface: Interface = "http") -> dict[str, dict[str, Any]]:
        """Each parameter's JSON Schema, by its name in a URL. Null is left out: it means unset."""
        schemas: dict[str, dict[str, Any]] = cls.model_json_schema()["properties"]
        for name, field in cls.model_fields.items():
            schema = schemas[to_camel(name)]
            schema["description"] = spell(field.description or "", interface)
            if "anyOf" in schema:
                schema.update([one for one in schema.pop("anyOf") if one["type"] != "null"][-1])
            if schema.get("default", "") is None:
                del schema["default"]
        return schemas

    @classmethod
    @cache
    def _names(cls) -> dict[str, str]:
        return {fold(name): name for name in cls.model_fields}

    def idle(self, why: str, **applies: bool) -> list[str]:
        """A sentence on parameters that are set but do not apply. `why` is a message's text."""
        fields = type(self).model_fields
        names = [
            n for n, does in applies.items() if not does and getattr(self, n) != fields[n].default
        ]
        return [f"With {why}, this has no effect: {_mention(names)}."] if names else []

    def to_show(self) -> dict[str, Any]:
        """For a report, by their names in a URL."""
        return self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def _mention(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _explain(error: ErrorDetails, names: Mapping[str, str]) -> str:
    if error["type"] == "value_error":
        fault = error["ctx"]["error"]
        return fault.message if isinstance(fault, InputError) else str(fault)
    name, given = names[fold(str(error["loc"][0]))], error["input"]
    if isinstance(given, list):
        return f"`{name}` takes one value, but got {len(given)}. Give it once."
    return f"`{name}` is {quote(given)}, but {error['msg'].removeprefix('Input ')}."
