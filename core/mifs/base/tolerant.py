"""Read a document that another version of MIFS wrote."""

from collections.abc import Sequence
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError

Kind = TypeVar("Kind", bound=BaseModel)


def read_tolerantly(kind: type[Kind], document: object) -> Kind:
    """Pass over unknown keys, and keep the values that this version would refuse as input.

    A document that lacks a required key still raises `ValidationError`.
    """
    return cast(Kind, _read(kind, document))


def _read(kind: Any, value: Any) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError:
        origin = get_origin(kind)
        if origin in (Union, UnionType):
            return _read(get_args(kind)[0], value)
        if origin in (list, Sequence) and isinstance(value, list):
            return [_read(get_args(kind)[0], item) for item in value]
        if origin or not (isinstance(kind, type) and issubclass(kind, BaseModel)):
            return value
        fields = {field.alias or name: field for name, field in kind.model_fields.items()}
        if not isinstance(value, dict) or any(
            field.is_required() and key not in value for key, field in fields.items()
        ):
            raise
        known = {key: _read(f.annotation, value[key]) for key, f in fields.items() if key in value}
        return kind.model_construct(**known)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
