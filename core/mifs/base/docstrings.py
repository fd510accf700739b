"""Docstrings and signatures that list declared fields, so that each field is described once."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic.fields import FieldInfo

from mifs.base.wording import spell

Documented = TypeVar("Documented", bound=Callable[..., Any])

_EXAMPLES = "Examples\n--------"
_wrap = textwrap.TextWrapper(88, initial_indent="    ", subsequent_indent="    ").wrap


def describe_fields(fields: Mapping[str, FieldInfo], defaults: bool = True) -> str:
    """An entry for each field, laid out as in numpy's docstrings."""
    lines = []
    for name, field in fields.items():
        facts = [" | ".join(map(repr, _words_of(field.annotation)))] if defaults else []
        is_shown = defaults and not field.default_factory and field.default not in (None, [])
        facts += [f"default {field.default!r}"] * is_shown
        lines.append(f"{name} : {', '.join(filter(None, facts))}".removesuffix(" : "))
        lines += _wrap(spell(field.description or "", "python"))
    return "\n".join(lines)


def with_section(docstring: str | None, title: str, body: str) -> str:
    """The docstring with one more section, which comes before its examples."""
    start, heading, examples = inspect.cleandoc(docstring or "").partition(_EXAMPLES)
    section = f"{title}\n{'-' * len(title)}\n{body}"
    return f"{start.rstrip()}\n\n{section}\n\n{heading}{examples}".strip()


def takes_keywords(fields: Mapping[str, FieldInfo]) -> Callable[[Documented], Documented]:
    """Show a function's `**keywords` as these fields, to `help` and `inspect.signature`."""

    def document(function: Documented) -> Documented:
        signature = inspect.signature(function)
        *named, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.annotation
            )
            for name, f in fields.items()
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
        function.__doc__ = with_section(
            function.__doc__, "Other Parameters", describe_fields(fields)
        )
        return function

    return document


def _words_of(annotation: object) -> list[str]:
    """The choices of a Literal, also of one that may be None."""
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in getattr(annotation, "__args__", ()) for word in _words_of(part)]
