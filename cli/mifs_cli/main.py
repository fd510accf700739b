"""The commands, and errors without tracebacks."""

from typing import Any

import click

from mifs.errors import InputError, SettingsError
from mifs_cli import keys, run, serving

BAD_INPUT = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, SettingsError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else 1)


@click.group(
    cls=_Commands,
    commands=[run.run, serving.serve, serving.api, serving.worker, serving.migrate, keys.keys],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="mifs")
def main() -> None:
    """Find which indicators predict a strategy's returns."""
