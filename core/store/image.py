"""The bytes of the live database at one moment, read while other programs go on using it.

SQLCipher encrypts a page only when it is written, so two images differ only where records changed.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlite_utils import Database

from core.errors import UserError
from core.progress import Progress
from core.store import audit, damage, pieces
from core.store.damage import DamagedError
from core.store.folder import DATABASE
from core.store.keys import KeyRing, read_key_file
from core.store.session import BUSY_SECONDS, Clinic, check_whole, reporting

# From https://sqlite.org/fileformat2.html. No data is kept in the page that holds the locks.
_LOG_HEADER, _FRAME_HEADER, _LOCK_PAGE = 32, 24, 1 << 30


@dataclass(frozen=True)
class Image:
    """A clinic that has passed its checks, with the database as a row of pieces."""

    keys: bytes
    last_change: str
    names: list[str]
    piece: Callable[[int], bytes]  # by its place in `names`; any thread may call it


@contextmanager
def checked_image(clinic: Clinic, progress: Progress) -> Iterator[Image]:
    """Yields the clinic as it stands, or raises if its database or a wrapped key is damaged."""
    _clear_out_erased(clinic, progress)
    path = clinic.folder / DATABASE
    with clinic.connected() as db:
        keys, frames = _hold_still(clinic, db)
        file, names = _File(db, path, frames), []
        # Named before the check and compared when stored, so what is stored is what was checked.
        for place in range(file.count):
            progress(0.2 * place / file.count, "Backing up")
            names.append(pieces.name_of(file.piece(place)))
        check_whole(db, path, progress, 0.2)

        def piece(place: int) -> bytes:
            if pieces.name_of(content := file.piece(place)) != names[place]:
                raise _unreliable(path)
            return content

        # The check read every page in use, so one that still cannot be read is free.
        if len(file.unreadable) > db.execute("PRAGMA freelist_count").fetchone()[0]:
            raise _unreliable(path)
        for place in {at // pieces.SIZE for at in file.unreadable}:
            piece(place)
        KeyRing.load(clinic.folder, keys).require_whole(clinic.folder)
        damage.clear(clinic.folder)
        yield Image(keys, audit.last_change(db), names, piece)


def _clear_out_erased(clinic: Clinic, progress: Progress) -> None:
    """Writes the database afresh after an erasure, and notes which in its `user_version`.

    SQLite overwrites a deleted row, but not the stale copies that it left in the gaps of pages
    when it moved that row about. Without this they would be in every later backup.
    """
    with clinic.connected() as db:
        erasure = audit.last_erasure(db)
        if erasure <= db.execute("PRAGMA user_version").fetchone()[0]:
            return
    clinic.check_whole(progress)  # a damaged clinic is left as it is
    try:
        with clinic.connected() as db, reporting(db, lambda: progress(0, "Tidying records")):
            db.execute("VACUUM")
            db.execute(f"PRAGMA user_version = {erasure}")
    except DamagedError:
        raise
    except (UserError, MemoryError):
        pass  # A busy clinic or a full disk must not cost this backup. The next one tries again.


def _hold_still(clinic: Clinic, db: Database) -> tuple[bytes, range]:
    """Starts a read, and returns its moment's key file and the frames that are only in the log.

    While the read lasts, SQLite changes neither those frames nor any other page of the file.
    """
    with clinic.connected() as other:

        def version() -> tuple[bytes, int]:
            return read_key_file(clinic.folder), other.execute("PRAGMA data_version").fetchone()[0]

        # This empties the log, unless that would mean waiting for another program.
        other.table_names()
        other.execute("PRAGMA busy_timeout = 0")
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        other.execute(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
        while True:
            before = version()
            db.execute("BEGIN")
            db.table_names()
            busy, logged, moved = other.execute("PRAGMA wal_checkpoint(NOOP)").fetchone()
            if not busy and version() == before:
                return before[0], range(moved, logged)
            db.execute("ROLLBACK")  # something was saved meanwhile


class _File:
    """The database as an open read sees it: the file, overlaid with these frames of its log."""

    def __init__(self, db: Database, path: Path, frames: range) -> None:
        self._path, self._log = path, Path(f"{os.path.realpath(path)}-wal")
        self._page = int(db.execute("PRAGMA page_size").fetchone()[0])
        self._size: int = self._page * db.execute("PRAGMA page_count").fetchone()[0]
        self.count = -(-self._size // pieces.SIZE)
        self.unreadable: set[int] = set()  # the offsets of pages, which are read as zeros
        self._read = partial(_read, path) if os.name == "nt" else _borrowed_reader(path)
        self._logged = {}  # from a page's offset in the file to its last version's in the log
        for frame in frames:
            at = _LOG_HEADER + frame * (_FRAME_HEADER + self._page)
            number = int.from_bytes(self._from_log(4, at))
            self._logged[(number - 1) * self._page] = at + _FRAME_HEADER

    def piece(self, place: int) -> bytes:
        """Returns the bytes of a piece."""
        start, end = place * pieces.SIZE, min((place + 1) * pieces.SIZE, self._size)
        pages = range(start, end, self._page)
        if not any(at in self._logged for at in pages):
            with suppress(OSError):
                return self._read(end - start, start).ljust(end - start, b"\0")
        return b"".join(self._one_page(at).ljust(self._page, b"\0") for at in pages)

    def _one_page(self, at: int) -> bytes:
        if at in self._logged:
            return self._from_log(self._page, self._logged[at])
        try:
            return self._read(self._page, at)
        except OSError:
            if at != _LOCK_PAGE:  # which Windows refuses to read
                self.unreadable.add(at)
            return b""

    def _from_log(self, size: int, offset: int) -> bytes:
        try:
            return _read(self._log, size, offset)  # SQLite holds no lock on the log itself
        except OSError as error:
            raise _unreliable(self._path) from error


def _borrowed_reader(path: Path) -> Callable[[int, int], bytes]:
    """Returns a function that reads so many bytes at an offset of a database that is being read.

    On POSIX, closing any descriptor of a file drops every lock that the process has on it, and
    another program could then delete the log. So this borrows a descriptor of SQLite's, which
    closes none while it holds a lock.
    """

    def is_database(descriptor: int) -> bool:
        with suppress(OSError):  # it has been closed
            return os.path.samestat(os.fstat(descriptor), wanted)
        return False

    def read(size: int, offset: int) -> bytes:
        try:
            return os.pread(descriptor, size, offset)
        finally:
            if not is_database(descriptor):  # it was not SQLite's after all
                raise _unreliable(path)

    try:
        wanted = path.stat()
        descriptor = next(filter(is_database, map(int, os.listdir("/dev/fd"))))
    except (OSError, StopIteration) as error:
        raise _unreliable(path) from error
    return read


def _read(path: Path, size: int, offset: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        file.seek(offset)
        return file.read(size)


def _unreliable(path: Path) -> UserError:
    return UserError(
        f"No backup was made: {path} could not be read reliably. Try again. If this goes on, its "
        "disk may be failing, so move the clinic to another."
    )
