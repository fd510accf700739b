"""Docstrings that list declared fields, so that each field is described once."""

import inspect
import textwrap
from collections.abc import Mapping

from pydantic.fields import FieldInfo

from mifs.base.wording import spell

_EXAMPLES = "Examples\n--------"


def describe_fields(fields: Mapping[str, FieldInfo], defaults: bool = True) -> str:
    """An entry for each field, as numpydoc writes them."""
    entries = []
    for name, field in fields.items():
        has_default = defaults and field.default not in (None, [])
        entries.append(f"{name} : default {field.default!r}" if has_default else name)
        entries += textwrap.wrap(
            spell(field.description or "", "python"),
            width=92,
            initial_indent="    ",
            subsequent_indent="    ",
        )
    return "\n".join(entries)


def with_section(docstring: str | None, title: str, body: str) -> str:
    """The docstring with one more section, which comes before its examples."""
    start, heading, examples = inspect.cleandoc(docstring or "").partition(_EXAMPLES)
    section = f"{title}\n{'-' * len(title)}\n{body}"
    return f"{start.rstrip()}\n\n{section}\n\n{heading}{examples}".strip()
