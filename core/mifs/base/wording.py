"""Parameters in messages, spelled as each interface takes them.

A message names a parameter in backticks and snake_case: `lag`, or `target_kind=nav` with a value.
"""

import re
from typing import Literal

from pydantic.alias_generators import to_camel

Interface = Literal["python", "command", "http"]

# Text in quotes is the user's own, and is matched only so that it stays as it is.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_MENTION = re.compile(rf"{_QUOTED}|`(?P<name>[a-z][a-z_]*)(?:=(?P<value>[^`]*))?`")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def spell(message: str, interface: Interface) -> str:
    """The message with each parameter as a keyword, a flag or a part of a URL."""

    def respell(mention: re.Match[str]) -> str:
        name, value = mention["name"], mention["value"]
        return _spell_one(name, value, interface) if name else mention[0]

    return _MENTION.sub(respell, message)


def _spell_one(name: str, value: str | None, interface: Interface) -> str:
    if interface == "http":
        return to_camel(name) + ("" if value is None else f"={value}")
    if interface == "command":
        return "--" + name.replace("_", "-") + ("" if value is None else f" {value}")
    if value is None:
        return name
    return f"{name}={value}" if _NUMBER.fullmatch(value) else f'{name}="{value}"'
