"""`mifs keys`: make, list and revoke API keys. It works on the database, with no server."""

from typing import TYPE_CHECKING

import click

from mifs_cli.output import print_table
from mifs_cli.serving import data_dir_option

if TYPE_CHECKING:
    from mifs.jobs.keys import Keys


@click.group()
def keys() -> None:
    """Manage API keys."""


@keys.command()
@click.option("--owner", default="default", show_default=True, help="Whose jobs it sees.")
@click.option("--if-first", is_flag=True, help="Do nothing if a key was ever made.")
@data_dir_option
def create(owner: str, if_first: bool) -> None:
    """Make a key, and print it. From the first key on, the API needs one."""
    store = _open()
    if not (if_first and store.are_required()):
        key = store.create(owner)
        click.echo("Keep this API key. It is not stored, and cannot be shown again:", err=True)
        click.echo(key)


@keys.command("list")
@data_dir_option
def list_keys() -> None:
    """List the keys' ids and owners."""
    print_table([key.to_dict() for key in _open().all()])


@keys.command()
@click.argument("key_id", metavar="ID")
@data_dir_option
def revoke(key_id: str) -> None:
    """Revoke a key. Its owner's jobs and datasets stay."""
    _open().revoke(key_id)


def _open() -> "Keys":
    from mifs_cli.opening import open_database

    return open_database(migrate="if embedded").keys
