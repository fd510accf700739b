"""What `run` and `submit` take: a table, a model, and its parameters as --kebab-case flags."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click
from pydantic.alias_generators import to_snake

from mifs.models import MODELS
from mifs.scratch import blocks_of, scratch_file

_METAVARS = {"string": "TEXT", "array": "NAME,...", "integer": "N", "number": "X"}

model_option = click.option(
    "--model", type=click.Choice(list(MODELS)), default="mifs", show_default=True
)


def table_in(file: str) -> AbstractContextManager[Path]:
    if file != "-":
        return nullcontext(Path(file))
    return scratch_file(blocks_of(sys.stdin.buffer))


def with_parameter_flags(command: click.Command) -> click.Command:
    """Add a flag for each parameter of any model. Values stay text: the model validates them."""
    schemas: dict[str, dict[str, Any]] = {}
    for model in MODELS.values():
        for name, schema in model.parameters.describe().items():
            schemas.setdefault(name, schema)
    command.params.extend(_flag(name, schema) for name, schema in schemas.items())
    return command


def given_parameters(flags: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    return {name: v[0] if len(v) == 1 else list(v) for name, v in flags.items() if v}


def _flag(name: str, schema: dict[str, Any]) -> click.Option:
    flag, default = "--" + to_snake(name).replace("_", "-"), schema.get("default")
    if schema["type"] == "boolean":
        return click.Option([flag], is_flag=True, multiple=True, help=schema["description"])
    return click.Option(
        [flag],
        multiple=True,
        metavar="|".join(schema.get("enum", [])) or _METAVARS[schema["type"]],
        help=schema["description"] + ("" if default in (None, []) else f"  [default: {default}]"),
    )
