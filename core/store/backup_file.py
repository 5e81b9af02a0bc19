"""One backup: a zip of the encrypted database, its wrapped keys and a manifest."""

import hashlib
import json
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from core.errors import UserError
from core.files import writing
from core.progress import Progress, silent
from core.store import audit, damage
from core.store.damage import DamagedError
from core.store.folder import DATABASE, KEYS
from core.store.keys import LARGEST, KeyRing
from core.store.session import Clinic

MANIFEST, SCRATCH = "backup.json", ".copying-"
# What zipfile raises depends on which bit of its headers was flipped.
_BAD_ZIP = (zipfile.BadZipFile, KeyError, EOFError, ValueError, RuntimeError, OverflowError)


@dataclass(frozen=True)
class Manifest:
    """Written only for a copy that verified, so matching digests prove that it restores."""

    serial: int
    last_change: str
    digests: dict[str, str]


def write(clinic: Clinic, path: Path, serial: int = 0, progress: Progress = silent) -> None:
    """Checks the clinic, its copy and the written file. If any fails, `path` is untouched."""
    clinic.check_whole(progress)
    with TemporaryDirectory(prefix=SCRATCH, dir=clinic.folder) as scratch:
        copy = replace(clinic, folder=Path(scratch))
        keys = clinic.copy_to(copy.folder, progress)
        try:
            copy.check_whole(progress, 0.6)
        except DamagedError as error:
            raise _not_written(path, clinic.folder) from error
        KeyRing.load(clinic.folder, keys).require_whole(clinic.folder)
        damage.clear(clinic.folder)
        progress(0.8, "Saving the backup")
        with copy.reading() as db:
            last_change = audit.last_change(db)
        with (copy.folder / DATABASE).open("rb") as database:
            digests = {KEYS: hashlib.sha256(keys).hexdigest(), DATABASE: _digest(database)}
        with (
            _read_back(path) as file,
            zipfile.ZipFile(file, "w", strict_timestamps=False) as zipped,
        ):
            # A zip cannot hold every date that a wrong clock can show, so these have none.
            zipped.writestr(zipfile.ZipInfo(KEYS), keys)
            zipped.write(copy.folder / DATABASE, DATABASE)
            manifest = Manifest(serial, last_change, digests)
            zipped.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(vars(manifest)))


def duplicate(backup: Path, path: Path) -> None:
    """Copies a backup, and checks the copy."""
    with _read_back(path) as file, backup.open("rb") as source:
        shutil.copyfileobj(source, file)


@contextmanager
def _read_back(path: Path) -> Iterator[IO[bytes]]:
    """A draft that takes the name only once it has been read back from the disk and verified."""
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if hasattr(os, "posix_fadvise"):  # or the check would read the system's cache
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        if not (manifest_of(draft) and is_intact(draft)):
            raise _not_written(path, path.parent)
        draft.replace(path)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. Check that its disk is plugged in and "
            "has room, or choose another place."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def _not_written(path: Path, folder: Path) -> UserError:
    return UserError(
        f"{path.name} was not kept: what was written to {folder} did not read back the same. "
        "That disk may be failing. Try again, or use another disk."
    )


def _digest(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:  # it could unpack to any size
        raise KeyError(name)
    return archive.open(name)


def _small_member(backup: Path, name: str) -> bytes:
    """Empty if it cannot be read."""
    try:
        with zipfile.ZipFile(backup) as archive, _member(archive, name) as member:
            return member.read(LARGEST + 1)
    except (OSError, *_BAD_ZIP):
        return b""


def manifest_of(backup: Path) -> Manifest | None:
    """Returns a backup's manifest, or None if it has none that can be read."""
    try:
        stored = json.loads(_small_member(backup, MANIFEST))
        return Manifest(int(stored["serial"]), str(stored["last_change"]), dict(stored["digests"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def key_ring_of(backup: Path) -> KeyRing | None:
    """Returns a backup's keys, or None if they cannot be read."""
    try:
        return KeyRing.parse(_small_member(backup, KEYS), backup)
    except UserError:
        return None


def is_intact(backup: Path) -> bool:
    """Returns whether its bytes are those that were written. This needs no key."""
    try:
        with zipfile.ZipFile(backup) as archive:
            digests = {}
            for name in (KEYS, DATABASE):
                with _member(archive, name) as member:
                    digests[name] = _digest(member)  # reading to the end checks the zip's CRC
    except (OSError, *_BAD_ZIP):
        return False
    manifest = manifest_of(backup)
    return manifest is None or manifest.digests == digests


def database_is_whole(backup: Path, clinic: Clinic) -> bool | None:
    """Checks the database of a backup that has no manifest. Returns None if there is no room to
    unpack it."""
    try:
        with TemporaryDirectory(prefix=SCRATCH, dir=clinic.folder) as scratch:
            _extract(backup, Path(scratch))
            replace(clinic, folder=Path(scratch)).check_whole()
    except (DamagedError, *_BAD_ZIP):
        return False
    except (OSError, UserError):
        return None
    return True


def _extract(backup: Path, folder: Path) -> None:
    with zipfile.ZipFile(backup) as archive:
        for name in (KEYS, DATABASE):
            with _member(archive, name) as source, writing(folder / name, clinics_own=True) as file:
                shutil.copyfileobj(source, file)


@contextmanager
def unpacked(backup: Path, beside: Path) -> Iterator[Path]:
    """Yields a backup unpacked as a clinic's folder, on the same disk as `beside` so that it can be
    renamed into place."""
    try:
        backup.open("rb").close()  # a file that is missing or forbidden is not a damaged one
        if not is_intact(backup):
            raise UserError(f"{backup.name} is damaged, or is not a StrideRx backup. Try another.")
        beside.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".restoring-", dir=beside.parent) as scratch:
            (folder := Path(scratch) / "clinic").mkdir(0o700)
            _extract(backup, folder)
            yield folder
    except DamagedError as error:
        raise UserError(
            f"The {error.path.name} in {backup.name} is damaged: {error.cause}. "
            "Nothing was restored. Try an earlier backup."
        ) from error
    except OSError as error:
        raise UserError(
            f"{error.filename or backup}: {error.strerror}. Nothing was restored."
        ) from error
