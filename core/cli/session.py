"""What commands share: the clinic's options, signing in, and progress."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.errors import UserError
from core.progress import Progress
from core.workflows.start import default_folder

if TYPE_CHECKING:
    from core.store.clinic import Clinic

PATH = click.Path(path_type=Path)
DATE = click.DateTime(["%Y-%m-%d"])


def _remember_folder(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta["clinic"] = folder


# Accepted before or after the command's name.
clinic_option = click.option(
    "--clinic",
    type=PATH,
    expose_value=False,
    callback=_remember_folder,
    help="The clinic's folder. Default: STRIDERX_CLINIC, or your data directory.",
)
as_of_option = click.option("--as-of", type=DATE, help="Use what was known on this date.")


def clinic_folder() -> Path:
    folder: Path | None = click.get_current_context().meta.get("clinic")
    return folder or default_folder()


def credentials(confirm: bool = False) -> tuple[str, str]:
    try:
        user = os.environ.get("STRIDERX_USER") or click.prompt("User name", err=True)
        password = os.environ.get("STRIDERX_PASSWORD") or click.prompt(
            "Password", hide_input=True, confirmation_prompt=confirm, err=True
        )
    except click.Abort as error:
        raise UserError(
            "No user name and password were given. Set STRIDERX_USER and STRIDERX_PASSWORD."
        ) from error
    return user, password


def signed_in() -> "Clinic":
    from core.workflows.access import sign_in
    from core.workflows.backups import back_up_if_due

    clinic = sign_in(clinic_folder(), *credentials())
    try:
        back_up_if_due(clinic, every=timedelta(days=1))
    except UserError as error:  # the command may be the very one that mends it
        click.echo(f"Warning: {error}", err=True)
    return clinic


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On standard error, and only for a person who is watching."""
    from tqdm import tqdm

    layout = "{desc} {bar} {percentage:3.0f}%"
    with tqdm(total=1, bar_format=layout, leave=False, disable=not sys.stderr.isatty()) as bar:

        def show(fraction: float, doing: str) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update(fraction - bar.n)

        yield show
