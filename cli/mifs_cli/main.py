"""The commands, and errors without tracebacks."""

from typing import Any

import click

from mifs.base.errors import InputError, ServiceError, SettingsError, printable
from mifs_cli import backups, keys, remote, run, serving

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except (InputError, ServiceError, SettingsError, OSError) as error:
            message = error.spelled("command") if isinstance(error, InputError) else str(error)
            click.echo(f"Error: {printable(message)}", err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else FAILURE)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        run.run,
        remote.submit,
        remote.jobs,
        serving.serve,
        serving.api,
        serving.worker,
        serving.migrate,
        backups.backup,
        backups.restore,
        keys.keys,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="mifs")
def main() -> None:
    """Find which indicators predict a strategy's returns."""
