"""Creating and unlocking a clinic, its accounts' keys, and its settings."""

import json
import secrets
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from core.errors import UserError
from core.settings import Settings
from core.store import audit, backups, users
from core.store.folder import DATABASE, KEYS, damaged, holds_clinic
from core.store.keys import KeyRing, Wrapped, new_recovery_key, recovery_secret
from core.store.migrations import is_behind, migrate
from core.store.session import Change, Clinic
from core.store.users import ROLES, User

__all__ = [
    "Change",
    "Clinic",
    "change_account",
    "create",
    "knows_password",
    "load_settings",
    "save_settings",
    "unlock",
    "unlock_with_recovery_key",
]


def create(folder: Path, user: str, password: str, settings: Settings) -> tuple[Clinic, str]:
    """The new clinic, and its recovery key."""
    if holds_clinic(folder):
        raise UserError(
            f"{folder} already holds a clinic. Sign in to it, or choose another folder."
        )
    clinic, recovery_key = Clinic(folder, user, secrets.token_bytes(32)), new_recovery_key()
    ring = KeyRing(
        {user: Wrapped.of(clinic.key, password)},
        Wrapped.of(clinic.key, recovery_secret(recovery_key)),
    )
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / DATABASE).touch(0o600, exist_ok=False)
    except OSError as error:
        raise UserError(f"{folder} cannot be written: {error.strerror}. Choose another.") from error
    try:
        with clinic.connected() as db:
            db.execute("PRAGMA journal_mode = WAL")
            migrate(db)
        with clinic.changing() as change:
            users.save(change.db, User(user, list(ROLES)))
            save_settings(change, settings)
            change.audit("created the clinic")
        ring.save(folder)
    except BaseException:
        for name in (DATABASE, KEYS):
            (folder / name).unlink(missing_ok=True)
        raise
    return clinic, recovery_key


def unlock(folder: Path, user: str, password: str, or_recovery_key: bool = False) -> Clinic:
    ring = _key_ring(folder)
    name = ring.user_named(user)
    key = ring.users[name].unwrap(password) if name else None
    if or_recovery_key and key is None:
        key = ring.recovery.unwrap(recovery_secret(password))
    if name is None or key is None:
        raise UserError(
            "Wrong user name or password. Try again, or use the recovery key. If both are right, "
            f"{KEYS} is damaged: restore a backup."
        )
    return _opened(Clinic(folder, name, key))


def unlock_with_recovery_key(folder: Path, user: str, recovery_key: str) -> Clinic:
    ring = _key_ring(folder)
    key = ring.recovery.unwrap(recovery_secret(recovery_key))
    if key is None:
        raise UserError("That is not this clinic's recovery key. Check each group of four.")
    name = ring.user_named(user)
    if name is None:
        raise UserError(f"There is no such user. The users are: {', '.join(ring.users)}.")
    return _opened(Clinic(folder, name, key))


def knows_password(clinic: Clinic, password: str) -> bool:
    wrapped = KeyRing.load(clinic.folder).users.get(clinic.user)
    return wrapped is not None and wrapped.unwrap(password) == clinic.key


def change_account(
    clinic: Clinic,
    change: Change,
    action: str,
    user: User,
    password: str = "",
    recovery_key: str = "",
) -> None:
    """The key file and the database cannot commit together. The key file is the one that counts,
    and it carries what the database must then do, in case the power fails between them."""
    _catch_up(clinic, change)
    ring = KeyRing.load(clinic.folder)
    if not user.roles:
        ring.users.pop(user.name, None)
    elif password:
        ring.users[user.name] = Wrapped.of(clinic.key, password)
    if recovery_key:
        ring.recovery = Wrapped.of(clinic.key, recovery_secret(recovery_key))
    note = json.dumps([secrets.token_hex(8), change.at, change.user, action, user.name, user.roles])
    ring.last_change = [note, clinic.keyed("account", note).hex()]
    ring.save(clinic.folder)
    _catch_up(clinic, change)


def _unapplied(clinic: Clinic, db: Database) -> str:
    note, signature = KeyRing.load(clinic.folder).last_change or ("", "")
    genuine = signature == clinic.keyed("account", note).hex()
    done = db.execute("SELECT 1 FROM account_changes WHERE signature = ?", [signature]).fetchone()
    return note if genuine and not done else ""


def _catch_up(clinic: Clinic, change: Change) -> None:
    if note := _unapplied(clinic, change.db):
        _, at, by, action, name, roles = json.loads(note)
        users.save(change.db, User(name, roles))
        audit.append(change.db, at, by, action, None, f"{name}: {', '.join(roles) or 'no roles'}")
        signature = clinic.keyed("account", note).hex()
        change.db.execute("INSERT INTO account_changes VALUES (?)", [signature])


def _key_ring(folder: Path) -> KeyRing:
    if not holds_clinic(folder):
        raise UserError(f"There is no clinic in {folder}. Create one with “striderx init”.")
    return KeyRing.load(folder)


def _opened(clinic: Clinic) -> Clinic:
    with clinic.connected() as db:
        if not db.table_names():
            raise UserError(damaged(clinic.folder / DATABASE))
        if is_behind(db):
            backups.make(clinic, datetime.now(UTC), backups.UPGRADE)
            migrate(db)
        unapplied = _unapplied(clinic, db)
    if unapplied:
        with clinic.changing() as change:
            _catch_up(clinic, change)
    with clinic.reading() as db:  # an old key file, put back, must not let a disabled user in
        if not users.roles_of(db, clinic.user):
            raise UserError("This account has been disabled. Ask an administrator.")
    return clinic


def load_settings(db: Database) -> Settings:
    stored = {row["name"]: json.loads(row["value"]) for row in db.table("settings").rows}
    return Settings(stored["timezone"]).updated(stored)


def save_settings(change: Change, settings: Settings) -> None:
    rows = ({"name": name, "value": json.dumps(value)} for name, value in settings.flat().items())
    change.db.table("settings").insert_all(rows, replace=True)
