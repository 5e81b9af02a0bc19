"""An unlocked clinic, and its transactions."""

import hmac
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import sqlcipher3
from sqlite_utils import Database

from core.errors import UserError
from core.progress import Progress
from core.store import audit
from core.store.folder import DATABASE, KEYS, damaged

BUSY_SECONDS = 30


@dataclass(frozen=True)
class Change:
    """A transaction. Nothing in it is saved unless the whole block succeeds."""

    db: Database
    user: str
    at: str

    def audit(self, action: str, patient_id: str | None = None, detail: str = "") -> None:
        audit.append(self.db, self.at, self.user, action, patient_id, detail)


@dataclass(frozen=True)
class Clinic:
    """An unlocked clinic. Each use opens its own connection, so any thread may hold one."""

    folder: Path
    user: str
    key: bytes = field(repr=False)
    within_workflow: bool = field(default=False, compare=False)  # its roles have been checked

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self.connected() as db, db.atomic():
            yield db

    @contextmanager
    def changing(self) -> Iterator[Change]:
        with self.connected() as db:
            db.execute("BEGIN IMMEDIATE")
            yield Change(db, self.user, datetime.now(UTC).isoformat(timespec="seconds"))
            db.commit()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For many small changes. The last connection to close has to rewrite the whole log."""
        with self.connected() as db:
            db.table_names()
            yield

    def copy_database(self, path: Path, progress: Progress) -> bytes:
        """Encrypted alike, with the key file as it was at the same moment."""
        path.touch(0o600)
        with self.connected() as db, replace(self, folder=path.parent).connected() as copy:
            with self.changing():  # which keeps anyone from changing an account meanwhile
                keys = (self.folder / KEYS).read_bytes()
                db.execute("BEGIN")
                db.table_names()
            db.conn.backup(
                copy.conn,
                pages=5000,
                progress=lambda _, left, total: progress(1 - left / total, "Backing up"),
            )
        return keys

    def check_whole(self) -> None:
        with self.connected() as db:
            faults = db.execute("PRAGMA cipher_integrity_check").fetchall()
            if faults or db.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise UserError("That backup's database is damaged. Try an earlier backup.")

    def keyed(self, purpose: str, text: str) -> bytes:
        """A digest that only this clinic can make."""
        return hmac.digest(
            hmac.digest(self.key, purpose.encode(), "sha256"), text.encode(), "sha256"
        )

    @contextmanager
    def connected(self) -> Iterator[Database]:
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
            raise UserError(_in_words(path, str(error))) from error


def _in_words(path: Path, error: str) -> str:
    if "locked" in error:
        return "Another StrideRx window or command is saving to this clinic. Try again shortly."
    if "full" in error or "I/O" in error:
        return f"{path} cannot be written: the disk may be full. Free some space and try again."
    if ("readonly" in error or "unable to open" in error) and path.exists():
        return f"{path} is read-only. Check the folder and its permissions."
    return damaged(path)
