"""Creating or restoring a clinic, getting into it, and its settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from core.clinical.patient import zone_name
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.files import make_backup_folder, when_free
from core.formatting import counted
from core.settings import Settings, check_phones, check_settings
from core.store import audit, backup_file, backups, diary, erasures, patients, users
from core.store import clinic as store
from core.store.clinic import Clinic
from core.store.damage import DamagedError
from core.store.folder import holds_clinic, is_inside
from core.store.users import User
from core.workflows.accounts import check_password, user_name
from core.workflows.damage import cannot_open
from core.workflows.roles import ADMINISTRATOR, ANYONE, CLINICIAN, open_to, require


def create_clinic(
    folder: Path,
    user: str,
    password: str,
    timezone: str,
    name: str = "",
    us_units: bool = False,
    backup_folder: str = "",
) -> tuple[Clinic, str]:
    """Creates a clinic, and returns it unlocked for its first administrator, with its recovery
    key."""
    settings = Settings(zone_name(timezone), name.strip(), us_units=us_units, letter_paper=us_units)
    check_settings(settings)
    user = user_name(user)
    check_password(password)
    if backup_folder.strip() and not holds_clinic(folder):
        second = _second_folder(backup_folder.strip(), folder)
        try:
            make_backup_folder(second)
        except OSError as error:
            raise FieldError(
                "backup_folder",
                f"{second} cannot be used for backups: {error.strerror}. Plug in its disk, or "
                "choose another folder.",
            ) from error
        settings = replace(settings, backup_folder=str(second))
    return store.create(folder, user, password, settings)


def _second_folder(typed: str, clinic_folder: Path) -> Path:
    second = Path(os.path.abspath(os.path.expanduser(typed)))
    if is_inside(second, clinic_folder):
        raise FieldError(
            "backup_folder",
            f"{second} is inside the clinic's own folder, and would be lost with it. Choose a "
            "second folder on another disk.",
        )
    return second


def sign_in(folder: Path, user: str, password: str) -> Clinic:
    """Returns the clinic, unlocked for a user."""
    with _leading_to_a_backup(folder, user, password):
        return store.unlock(folder, user, password)


@contextmanager
def _leading_to_a_backup(folder: Path, user: str, password: str) -> Iterator[None]:
    try:
        yield
    except DamagedError as error:
        raise cannot_open(folder, user, password, error) from error


def recover(folder: Path, user: str, recovery_key: str, new_password: str) -> Clinic:
    """Signs a user in with the recovery key, and gives them a new password."""
    check_password(new_password)
    with _leading_to_a_backup(folder, user, new_password):
        clinic = store.unlock_with_recovery_key(folder, user, recovery_key)
    with clinic.changing() as change:
        own = User(clinic.user, users.roles_of(change.db, clinic.user))
        store.change_account(clinic, change, "used the recovery key", own, new_password)
    return clinic


@open_to(*ANYONE)
def settings_of(clinic: Clinic) -> Settings:
    """Returns the clinic's settings."""
    with clinic.reading() as db:
        return store.load_settings(db)


@open_to(ADMINISTRATOR, CLINICIAN)
def change_settings(
    clinic: Clinic, values: dict[str, object], seen: Settings | None = None
) -> Settings:
    """Saves new values, and returns all the settings. `seen` is what the user was shown. A
    clinician may set the phones that handouts need."""
    with clinic.changing() as change:
        if values.keys() - {"clinic_phone", "emergency_phone"}:
            require(change.db, clinic.user, [ADMINISTRATOR], "change the settings")
        old = store.load_settings(change.db)
        if seen and any(old.flat()[name] != seen.flat()[name] for name in values):
            raise ChangedMeanwhileError("the settings")
        new = old.updated(values)
        if new.backup_folder and new.backup_folder != old.backup_folder:
            new = replace(new, backup_folder=str(_second_folder(new.backup_folder, clinic.folder)))
        check_settings(new)
        check_phones(old, new)
        before = old.flat()
        changed = [f"{k}: {before[k]!r} to {v!r}" for k, v in new.flat().items() if v != before[k]]
        changed = ["logo" if each.startswith("logo:") else each for each in changed]
        if changed:
            store.save_settings(change, new)
            if not new.keep_places:
                diary.forget_places(change)
            change.audit("changed settings", detail="; ".join(changed))
    return new


@open_to(ADMINISTRATOR)
def set_logo(clinic: Clinic, path: Path | None) -> Settings:
    """Saves an image as the clinic's logo. None removes it."""
    from core.reports.logo import read_logo

    return change_settings(clinic, {"logo": read_logo(path) if path else ""})


def restore(
    folder: Path, backup: Path, user: str, password: str, set_aside: bool = False
) -> tuple[Clinic | None, str]:
    """Restores a backup, and returns the clinic and what to tell the user.

    The recovery key will do for the password, but leaves them signed out. With `set_aside`,
    whatever is in the folder is kept under another name.
    """
    folder = folder.absolute()
    occupied = folder.exists() and any(folder.iterdir())
    if occupied and not set_aside:
        raise UserError(
            f"{folder} is not empty, and a restore never overwrites. Name a new folder, or use "
            "--set-aside to keep what is there under another name."
        )
    with backup_file.unpacked(backup, folder) as draft:
        restored = store.unlock(draft, user, password, or_recovery_key=True)
        restored.check_whole()
        signed_in = False
        with suppress(DamagedError):  # their own key, when the recovery key has let them in
            signed_in = store.knows_password(restored, password)
        # An automatic backup lies in the folder of its clinic, which knows who was erased since.
        erased = erasures.remembered(folder, backup.absolute().parent.parent)
        if erased:
            erasures.remember(draft, erased)
        with restored.changing() as change:
            fault = audit.verify(change.db).fault
            change.audit("restored a backup", detail=backup.name)
            again = erasures.erase_again(change, erased)
            held = counted(patients.count(change.db), "patient")
        notes = [f"Restored to {folder}. It holds {held}."]
        if fault:
            notes.append(f"Its audit trail fails its check: {fault}")
        if again:
            notes.append(f"Patients who were erased since, and are erased again: {again:,}.")
        if occupied:
            aside = _set_aside(folder)
            notes.append(f"What was there is now in {aside}.")
        elif folder.exists():
            folder.rmdir()
        when_free(draft.rename, folder)
        clinic = replace(restored, folder=folder)
        if occupied:
            backups.hand_over(clinic, aside)
    if signed_in:
        return clinic, " ".join(notes)
    return None, " ".join([*notes, "Now choose “Forgot password” to set a new one."])


def check_backup(folder: Path, backup: Path, user: str, password: str) -> str:
    """Opens and checks a backup as a restore would, in a scratch folder beside the clinic's, and
    returns what to tell the user. Nothing is kept, and the clinic is not touched."""
    with backup_file.unpacked(backup, folder.absolute()) as draft:
        copy = store.unlock(draft, user, password, or_recovery_key=True)
        copy.check_whole()
        with copy.reading() as db:
            fault, held = audit.verify(db).fault, counted(patients.count(db), "patient")
    doubt = f" Its audit trail fails its check: {fault}" if fault else ""
    return f"{backup.name} can be restored. It holds {held}. Nothing was changed.{doubt}"


def _set_aside(folder: Path) -> Path:
    aside = folder.with_name(f"{folder.name}-set-aside-{datetime.now():%Y%m%d-%H%M%S-%f}")
    try:
        return when_free(folder.rename, aside)
    except PermissionError as error:
        raise UserError(
            f"{folder} cannot be set aside, so nothing was restored. Close any other StrideRx "
            "and any program that has that folder open, check its permissions, and try again."
        ) from error
