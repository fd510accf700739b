"""`mifs backup` and `mifs restore`. They work on the database and the store, with no server."""

from pathlib import Path

import click

from mifs_cli.serving import data_dir_option


@click.command()
@click.argument("folder", type=click.Path(resolve_path=True, path_type=Path))
@data_dir_option
def backup(folder: Path) -> None:
    """Copy all that the service holds into the new FOLDER. Jobs may go on."""
    from mifs_cli import backup_folder, opening

    lost = backup_folder.write(opening.open_service(), folder)
    _report(f"The backup is in {folder}.", lost)


@click.command()
@click.argument("folder", type=click.Path(resolve_path=True, path_type=Path))
@data_dir_option
def restore(folder: Path) -> None:
    """Fill an empty service from the backup in FOLDER."""
    from mifs_cli import backup_folder, opening

    lost = backup_folder.restore(folder, opening.open_migrated())
    _report("The backup is restored.", lost)


def _report(done: str, lost: set[str]) -> None:
    click.echo(done)
    if lost:
        raise click.ClickException(
            f"Tables that were missing or damaged, and so are left out: {len(lost)}. Among them: "
            + ", ".join(sorted(lost)[:10])
        )
