"""The ways to write `vary`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from mifs.base.errors import quote
from mifs.base.parameters import as_builtin

MOST_SETTINGS = 100

_ENTRY = re.compile(r"([\w\s-]+)[=:](.*)", re.DOTALL)
_NEXT_ENTRY = re.compile(r";(?=[\w\s-]+[=:])")


def entries_of(vary: object) -> Iterator[tuple[str, list[object]]]:
    """Each name with its values, from a mapping or from texts such as horizon=1,5,21."""
    if isinstance(vary, Mapping):
        for name, values in vary.items():
            is_many = isinstance(values, Iterable) and not isinstance(values, str)
            enough_to_refuse = islice(values if is_many else [values], MOST_SETTINGS + 1)
            yield str(name), list(map(as_builtin, enough_to_refuse))
    elif isinstance(vary, list):
        for one in vary:
            yield from entries_of(one)
    elif isinstance(written := _as_json(str(vary)), dict):
        yield from entries_of(written)
    else:
        yield from map(_entry, _NEXT_ENTRY.split(str(vary).strip("; ")))


def _entry(text: str) -> tuple[str, list[object]]:
    if not (entry := _ENTRY.fullmatch(text)):
        raise ValueError(
            f"`vary` is {quote(text)}, but should be a parameter with its values, as in "
            "horizon=1,5,21."
        )
    name, values = entry.groups()
    if isinstance(listed := _as_json(values), list):
        return name, listed
    return name, [value.strip() for value in values.split(",") if value.strip()]


def _as_json(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
