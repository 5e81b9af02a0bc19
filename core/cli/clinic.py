"""Defines the commands that create, back up and restore a clinic."""

from functools import partial
from pathlib import Path

import click

from core.cli import session
from core.cli.session import PATH, clinic_option
from core.workflows.start import local_timezone


@click.command()
@clinic_option
@click.option("--timezone", help="Such as Europe/London. Default: this computer's.")
@click.option("--name", default="", help="The clinic's name, for printed pages.")
@click.option("--backup-folder", type=PATH, help="A second folder for backups, on another disk.")
def init(timezone: str | None, name: str, backup_folder: Path | None) -> None:
    """Create a clinic and its first administrator."""
    from core.workflows.access import create_clinic

    user, password = session.credentials(confirm=True)
    folder = session.clinic_folder()
    zone, second = timezone or local_timezone(), str(backup_folder or "")
    clinic, recovery_key = create_clinic(folder, user, password, zone, name, backup_folder=second)
    click.echo(f"Created a clinic in {folder}.\nRecovery key: {recovery_key}")
    click.echo("Keep it safe, away from this computer. It is the only way past a lost password.")
    if backup_folder:
        click.echo(f"Backups are also copied to {backup_folder}.")
    else:
        click.echo(
            "There is no second folder for backups, so they would be lost with this disk. "
            "Choose one in the window, under Settings > Backups.",
            err=True,
        )
    session.back_up(clinic)


@click.command()
@clinic_option
@click.argument("file", type=PATH)
@click.option("--from", "earlier", type=PATH, help="Save this automatic backup instead.")
def backup(file: Path, earlier: Path | None) -> None:
    """Save the whole clinic as one encrypted file."""
    from core.workflows.backups import save_as_one_file, save_backup

    if earlier:
        save, passwords = partial(save_as_one_file, earlier), "the passwords of its day"
    else:
        save, passwords = partial(save_backup, session.signed_in()), "today's passwords"
    with session.progress_bar() as progress:
        save(file, progress)
    click.echo(f"Saved {file}. It was verified, and opens with {passwords}.")


@click.command()
@clinic_option
@click.argument("file", type=PATH)
@click.option("--set-aside", is_flag=True, help="Keep what is in the folder under another name.")
def restore(file: Path, set_aside: bool) -> None:
    """Check a backup, and restore it into a new or empty folder."""
    from core.workflows import access

    click.echo(access.restore(session.clinic_folder(), file, *session.credentials(), set_aside)[1])
