"""Commands that back up and restore a clinic."""

from pathlib import Path

import click

from core.cli import session
from core.cli.session import PATH, clinic_option


@click.command()
@clinic_option
@click.argument("file", type=PATH)
def backup(file: Path) -> None:
    """Save the whole clinic as one encrypted file."""
    from core.workflows.backups import save_backup

    clinic = session.signed_in()
    with session.progress_bar() as progress:
        save_backup(clinic, file, progress)
    click.echo(f"Saved {file}. It opens with today's passwords.")


@click.command()
@clinic_option
@click.argument("file", type=PATH)
def restore(file: Path) -> None:
    """Check a backup, and restore it into a new or empty folder."""
    from core.workflows import access

    click.echo(access.restore(session.clinic_folder(), file, *session.credentials())[1])
