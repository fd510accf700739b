"""What `run` and `submit` take: a table, a model, and its parameters as --kebab-case flags."""

import re
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click
from pydantic.alias_generators import to_snake

from mifs.base.errors import ParameterError
from mifs.base.scratch import blocks_of, scratch_file
from mifs.models.registry import MODELS

_METAVARS = {"string": "TEXT", "array": "NAME,...", "integer": "N", "number": "X"}

model_option = click.option(
    "--model",
    type=click.Choice(list(MODELS), case_sensitive=False),
    default=next(iter(MODELS)),
    show_default=True,
    help="With --help, lists that model's flags.",
)


def table_in(file: str) -> AbstractContextManager[Path]:
    if file != "-":
        return nullcontext(Path(file))
    return scratch_file(blocks_of(sys.stdin.buffer))


class ModelCommand(click.Command):
    """Takes a flag for each parameter of any model, and shows those of the one that is chosen.

    Values stay text: the model validates them.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = re.search(r"(?:^|\0)--model[\0=]([^\0]+)", "\0".join(args))
        chosen = MODELS.get(named[1].lower() if named else "", next(iter(MODELS.values())))
        flags: dict[str, click.Parameter] = {}
        for model in (chosen, *MODELS.values()):
            for name, schema in model.parameters.describe("command").items():
                flags.setdefault(name, _flag(name, schema, hidden=model is not chosen))
        ctx.meta["flags"] = list(flags.values())
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for flag in ctx.meta["flags"]:
            if flag.hidden and ctx.params[flag.name]:
                models = (n for n, m in MODELS.items() if flag.name in m.parameters.model_fields)
                raise ParameterError(f"{flag.opts[0]} needs --model {' or '.join(models)}.")
        return super().invoke(ctx)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("flags", [])]


def given_parameters(flags: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    return {name: v[0] if len(v) == 1 else list(v) for name, v in flags.items() if v}


def _flag(name: str, schema: dict[str, Any], hidden: bool) -> click.Option:
    flag, default = "--" + to_snake(name).replace("_", "-"), schema.get("default")
    if schema["type"] == "boolean":
        return click.Option(
            [flag], is_flag=True, multiple=True, hidden=hidden, help=schema["description"]
        )
    return click.Option(
        [flag],
        multiple=True,
        hidden=hidden,
        metavar="|".join(schema.get("enum", [])) or _METAVARS[schema["type"]],
        help=schema["description"] + ("" if default in (None, []) else f"  [default: {default}]"),
    )
