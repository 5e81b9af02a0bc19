"""Creating or restoring a clinic, getting into it, and its settings."""

from datetime import UTC, datetime
from pathlib import Path

from core.clinical.patient import zone_name
from core.errors import ChangedMeanwhileError, UserError
from core.settings import Settings, check_settings
from core.store import audit, backups, diary, users
from core.store import clinic as store
from core.store.clinic import Clinic
from core.store.folder import BACKUPS
from core.store.users import User
from core.workflows.accounts import check_password, user_name
from core.workflows.roles import ADMINISTRATOR, ANYONE, CLINICIAN, open_to, require


def create_clinic(
    folder: Path, user: str, password: str, timezone: str, name: str = "", us_units: bool = False
) -> tuple[Clinic, str]:
    """The clinic, unlocked for its first administrator, and its recovery key."""
    settings = Settings(zone_name(timezone), name.strip(), us_units=us_units, letter_paper=us_units)
    check_settings(settings)
    user = user_name(user)
    check_password(password)
    return store.create(folder, user, password, settings)


def sign_in(folder: Path, user: str, password: str) -> Clinic:
    return store.unlock(folder, user, password)


def recover(folder: Path, user: str, recovery_key: str, new_password: str) -> Clinic:
    check_password(new_password)
    clinic = store.unlock_with_recovery_key(folder, user, recovery_key)
    with clinic.changing() as change:
        own = User(clinic.user, users.roles_of(change.db, clinic.user))
        store.change_account(clinic, change, "used the recovery key", own, new_password)
    return clinic


@open_to(*ANYONE)
def settings_of(clinic: Clinic) -> Settings:
    with clinic.reading() as db:
        return store.load_settings(db)


@open_to(ADMINISTRATOR, CLINICIAN)
def change_settings(
    clinic: Clinic, values: dict[str, object], seen: Settings | None = None
) -> Settings:
    """`seen` is what the user was shown. A clinician may set the phones that handouts need."""
    with clinic.changing() as change:
        if values.keys() - {"clinic_phone", "emergency_phone"}:
            require(change.db, clinic.user, [ADMINISTRATOR], "change the settings")
        old = store.load_settings(change.db)
        if seen and any(old.flat()[name] != seen.flat()[name] for name in values):
            raise ChangedMeanwhileError("the settings")
        new = old.updated(values)
        check_settings(new)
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
    from core.reports.logo import read_logo

    return change_settings(clinic, {"logo": read_logo(path) if path else ""})


def restore(
    folder: Path, backup: Path, user: str, password: str, set_aside: bool = False
) -> tuple[Clinic | None, str]:
    """The clinic, and what to tell the user. The recovery key will do for the password, but leaves
    them signed out. With `set_aside`, whatever is in the folder is kept under another name."""
    folder = folder.absolute()
    occupied = folder.exists() and any(folder.iterdir())
    if occupied and not set_aside:
        raise UserError(
            f"{folder} is not empty, and a restore never overwrites. Name a new folder."
        )
    with backups.unpacked(backup, folder) as draft:
        restored = store.unlock(draft, user, password, or_recovery_key=True)
        restored.check_whole()
        with restored.changing() as change:
            fault = audit.verify(change.db).fault
            change.audit("restored a backup", detail=backup.name)
        notes = [
            f"Restored to {folder}.",
            *[f"Its audit trail fails its check: {fault}"] * bool(fault),
        ]
        if occupied:
            aside = folder.rename(
                folder.with_name(f"{folder.name}-set-aside-{datetime.now():%Y%m%d-%H%M%S}")
            )
            notes.append(f"What was there is now in {aside}.")
        elif folder.exists():
            folder.rmdir()
        draft.rename(folder)
        if occupied:  # so that they go on being rotated
            for each in backups.listed(restored, aside / BACKUPS, datetime.now(UTC)):
                (folder / BACKUPS).mkdir(0o700, exist_ok=True)
                each.path.rename(folder / BACKUPS / each.path.name)
    clinic = Clinic(folder, restored.user, restored.key)
    if store.knows_password(clinic, password):
        return clinic, " ".join(notes)
    return None, " ".join([*notes, "Now choose “Forgot password” to set a new one."])
