"""Creating, unlocking and connecting to a clinic."""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import sqlcipher3
from sqlite_utils import Database

from core.errors import UserError
from core.settings import Settings
from core.store.folder import DATABASE, KEYS, holds_clinic
from core.store.keys import KeyRing, Wrapped, new_recovery_key, recovery_secret
from core.store.migrations import migrate

BUSY_SECONDS = 30
ALL_ROLES = ("administrator", "clinician", "researcher")


@dataclass(frozen=True)
class Change:
    """A transaction. Nothing in it is saved unless the whole block succeeds."""

    db: Database
    user: str
    at: str

    def audit(self, action: str, patient_id: str | None = None, detail: str = "") -> None:
        self.db.execute(
            "INSERT INTO audit (at, user, action, patient_id, detail) VALUES (?, ?, ?, ?, ?)",
            [self.at, self.user, action, patient_id, detail],
        )


@dataclass(frozen=True)
class Clinic:
    """An unlocked clinic. Each use opens its own connection, so any thread may hold one."""

    folder: Path
    user: str
    key: bytes = field(repr=False)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._connect() as db, db.atomic():
            yield db

    @contextmanager
    def changing(self) -> Iterator[Change]:
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            yield Change(db, self.user, datetime.now(UTC).isoformat(timespec="seconds"))
            db.commit()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For many small changes. The last connection to close has to rewrite the whole log."""
        with self._connect() as db:
            db.table_names()
            yield

    def keyed(self, purpose: str, text: str) -> bytes:
        """A digest that only this clinic can make."""
        return hmac.digest(
            hmac.digest(self.key, purpose.encode(), "sha256"), text.encode(), "sha256"
        )

    @contextmanager
    def _connect(self) -> Iterator[Database]:
        path = self.folder / DATABASE
        try:
            uri = f"{path.absolute().as_uri()}?mode=rw"
            with closing(
                sqlcipher3.connect(uri, BUSY_SECONDS, isolation_level=None, uri=True)
            ) as connection:
                connection.execute(f"PRAGMA key = \"x'{self.key.hex()}'\"")
                connection.execute("PRAGMA cipher_log_level = NONE")
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA temp_store = MEMORY")
                yield Database(connection, execute_plugins=False)
        except (sqlcipher3.IntegrityError, sqlcipher3.ProgrammingError):
            raise
        except sqlcipher3.DatabaseError as error:
            raise UserError(_explain(path, str(error))) from error


def _explain(path: Path, error: str) -> str:
    if "locked" in error:
        return "Another StrideRx window or command is saving to this clinic. Try again shortly."
    if "full" in error or "I/O" in error:
        return f"{path} cannot be written: the disk may be full. Free some space and try again."
    if "readonly" in error or "unable to open" in error:
        return f"{path} is missing or read-only. Check the folder and its permissions."
    return f"{path} is damaged ({error}). Put back a copy of the clinic's folder."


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
        with clinic._connect() as db:
            db.execute("PRAGMA journal_mode = WAL")
            migrate(db)
        with clinic.changing() as change:
            change.db.table("users").insert({"name": user, "roles": json.dumps(ALL_ROLES)})
            save_settings(change, settings)
            change.audit("created the clinic")
        ring.save(folder)
    except BaseException:
        for name in (DATABASE, KEYS):
            (folder / name).unlink(missing_ok=True)
        raise
    return clinic, recovery_key


def unlock(folder: Path, user: str, password: str) -> Clinic:
    ring = _key_ring(folder)
    name = ring.user_named(user)
    key = ring.users[name].unwrap(password) if name else None
    if name is None or key is None:
        raise UserError("Wrong user name or password. Try again, or use the recovery key.")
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


def set_password(clinic: Clinic, password: str) -> None:
    ring = KeyRing.load(clinic.folder)
    ring.users[clinic.user] = Wrapped.of(clinic.key, password)
    ring.save(clinic.folder)


def _key_ring(folder: Path) -> KeyRing:
    if not holds_clinic(folder):
        raise UserError(f"There is no clinic in {folder}. Create one with “striderx init”.")
    return KeyRing.load(folder)


def _opened(clinic: Clinic) -> Clinic:
    with clinic._connect() as db:
        if not db.table_names():
            raise UserError(_explain(clinic.folder / DATABASE, "it is empty"))
        migrate(db)
    return clinic


def roles_of(db: Database, user: str) -> list[str]:
    row = db.execute("SELECT roles FROM users WHERE name = ?", [user]).fetchone()
    return json.loads(row[0]) if row else []


def load_settings(db: Database) -> Settings:
    stored = {row["name"]: json.loads(row["value"]) for row in db.table("settings").rows}
    return Settings(stored["timezone"]).updated(stored)


def save_settings(change: Change, settings: Settings) -> None:
    rows = ({"name": name, "value": json.dumps(value)} for name, value in settings.flat().items())
    change.db.table("settings").insert_all(rows, replace=True)


def audit_entries(db: Database, most: int) -> list[dict[str, str]]:
    """Newest first."""
    return list(db.table("audit").rows_where(order_by="id desc", limit=most))
