"""Creating a clinic, getting into it, and its settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core.clinical.patient import zone_name
from core.errors import FieldError, UserError
from core.settings import Settings, check_settings
from core.store import clinic as store
from core.store import diary
from core.store.clinic import Clinic

if TYPE_CHECKING:
    from sqlite_utils import Database

SHORTEST_PASSWORD = 8


def create_clinic(
    folder: Path, user: str, password: str, timezone: str, name: str = "", us_units: bool = False
) -> tuple[Clinic, str]:
    """The clinic, unlocked for its first administrator, and its recovery key."""
    settings = Settings(zone_name(timezone), name.strip(), us_units=us_units, letter_paper=us_units)
    check_settings(settings)
    if not user.strip():
        raise FieldError("user", "Enter a user name.")
    _check_password(password)
    return store.create(folder, user.strip(), password, settings)


def sign_in(folder: Path, user: str, password: str) -> Clinic:
    return store.unlock(folder, user, password)


def recover(folder: Path, user: str, recovery_key: str, new_password: str) -> Clinic:
    _check_password(new_password)
    clinic = store.unlock_with_recovery_key(folder, user, recovery_key)
    with clinic.changing() as change:
        change.audit("set a new password with the recovery key")
        store.set_password(clinic, new_password)
    return clinic


def require(db: "Database", user: str, roles: Sequence[str], doing: str) -> None:
    if set(roles).isdisjoint(store.roles_of(db, user)):
        raise UserError(f"You need the {' or '.join(roles)} role to {doing}.")


def settings_of(clinic: Clinic) -> Settings:
    with clinic.reading() as db:
        return store.load_settings(db)


def change_settings(clinic: Clinic, values: dict[str, object]) -> Settings:
    with clinic.changing() as change:
        old = store.load_settings(change.db)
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


def set_logo(clinic: Clinic, path: Path | None) -> Settings:
    from core.reports.logo import read_logo

    return change_settings(clinic, {"logo": read_logo(path) if path else ""})


def audit_trail(clinic: Clinic, most: int = 500) -> list[dict[str, str]]:
    with clinic.reading() as db:
        return store.audit_entries(db, most)


def _check_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise FieldError("password", f"Use a password of at least {SHORTEST_PASSWORD} characters.")
