"""Parameters in messages, spelled as each interface takes them.

A message names a parameter in backticks and snake_case: `lag`, or `target_kind=nav` with a value.
A user's own text goes in quotes, also as a value: `target='Adj Close'`.
"""

import json
import re
import shlex
from ast import literal_eval
from typing import Literal

from pydantic.alias_generators import to_camel

Interface = Literal["python", "command", "http"]

QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
"""The pattern of a user's text, which is matched only so that it stays as it is."""

_MENTION = re.compile(
    rf"{QUOTED}|`(?P<name>[a-z][a-z_]*)(?:=(?:(?P<text>{QUOTED})|(?P<word>[^`]*)))?`"
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def spell(message: str, interface: Interface) -> str:
    """The message with each parameter as a keyword, a flag or a part of a URL."""
    return _MENTION.sub(lambda mention: _spell_one(mention, interface), message)


def _spell_one(mention: re.Match[str], interface: Interface) -> str:
    name, word = mention["name"], mention["word"]
    if not name:
        return mention[0]
    value = literal_eval(mention["text"]) if mention["text"] else word
    if value and not value.isprintable():
        value = repr(value)[1:-1]
    if interface == "http":
        return to_camel(name) + ("" if value is None else f"={value}")
    if interface == "command":
        flag = "--" + name.replace("_", "-")
        return flag if value is None or word == "true" else f"{flag} {shlex.quote(value)}"
    if value is None:
        return name
    if word and (word in ("true", "false") or _NUMBER.fullmatch(word)):
        return f"{name}={word.capitalize()}"
    return f"{name}={json.dumps(value, ensure_ascii=False)}"
