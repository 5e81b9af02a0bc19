"""A clinic's automatic backups: listing, making, checking and removing them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import count
from pathlib import Path

from core.errors import UserError
from core.files import remove_left_overs
from core.progress import Progress, silent
from core.store import backup_file, rotation
from core.store.backup_state import BackupState
from core.store.folder import BACKUPS
from core.store.keys import KeyRing
from core.store.rotation import UPGRADE, Backup
from core.store.session import Clinic

__all__ = ["UPGRADE", "Backup"]

SUFFIX, _TIME = ".srxbackup", "%Y%m%dT%H%M%SZ"
_DRAFTS = f".{'[0-9a-f]' * 8}.part"  # exactly, since the second folder may hold other files
_NAME = re.compile(rf"(striderx-[0-9a-f]{{8}}-)(\d{{8}}T\d{{6}}Z)(_\d+)?({UPGRADE})?\{SUFFIX}")


def _prefix(clinic: Clinic) -> str:
    """So that two clinics can share a folder, and neither removes the other's."""
    return f"striderx-{clinic.keyed('backups', '').hex()[:8]}-"


def listed(clinic: Clinic, folder: Path) -> list[Backup]:
    """Returns the clinic's automatic backups in a folder, with the last made first, whatever its
    date."""
    return _listed(folder, _prefix(clinic))


def _listed(folder: Path, prefix: str) -> list[Backup]:
    found = []
    with suppress(OSError):  # its disk is unplugged
        for path in folder.iterdir():
            if (name := _NAME.fullmatch(path.name)) and path.name.startswith(prefix):
                with suppress(ValueError):  # digits that are no date
                    made = datetime.strptime(name[2], _TIME).replace(tzinfo=UTC)
                    manifest = backup_file.manifest_of(path)
                    serial, change = (
                        (manifest.serial, manifest.last_change) if manifest else (0, "")
                    )
                    found.append(Backup(serial, made, path, change))
    return sorted(found, reverse=True)


def everywhere(folder: Path, clinic: Clinic | None = None) -> list[Backup]:
    """Returns the backups of the clinic in `folder`, there and in its second folder, last made
    first. It works on a clinic that cannot be unlocked."""
    state = BackupState.load(folder)
    prefix = _prefix(clinic) if clinic else state.prefix
    found = _listed(folder / BACKUPS, prefix)
    if state.second_folder:
        found += _listed(Path(state.second_folder), prefix)
    return sorted(found, key=lambda backup: (backup.serial, backup.made), reverse=True)


def remember_second_folder(clinic: Clinic, second_folder: str) -> None:
    """Notes the second folder outside the database, so that it is found after damage."""
    state = BackupState.load(clinic.folder)
    BackupState(_prefix(clinic), second_folder, state.ahead).save(clinic.folder)


def make(clinic: Clinic, now: datetime, mark: str = "", progress: Progress = silent) -> Backup:
    """Makes a verified backup in the clinic's own folder, and only then rotates the older ones."""
    folder = clinic.folder / BACKUPS
    serial = 1 + max((each.serial for each in everywhere(clinic.folder, clinic)), default=0)
    stem = f"{_prefix(clinic)}{now.astimezone(UTC):{_TIME}}"
    paths = (folder / f"{stem}{f'_{n}' if n > 1 else ''}{mark}{SUFFIX}" for n in count(1))
    try:
        folder.mkdir(0o700, exist_ok=True)
        remove_left_overs(clinic.folder, f"{backup_file.SCRATCH}*")
        remove_left_overs(folder, _DRAFTS)
        path = next(path for path in paths if not path.exists())
        backup_file.write(clinic, path, serial, progress)
        rotate(clinic, folder, now, verified=path)
    except OSError as error:
        raise UserError(
            f"No backup could be made in {folder}: {error.strerror}. Check its space and "
            "permissions."
        ) from error
    return Backup(serial, now, path)


def copy_to(clinic: Clinic, backup: Backup, folder: Path, now: datetime) -> None:
    """Makes a verified copy in the second folder, and only then rotates the older ones there."""
    backup_file.duplicate(backup.path, path := folder / backup.path.name)
    try:
        remove_left_overs(folder, _DRAFTS)
        rotate(clinic, folder, now, verified=path)
    except OSError as error:
        raise UserError(
            f"Old backups cannot be removed from {folder}: {error.strerror}. Check its permissions."
        ) from error


def rotate(clinic: Clinic, folder: Path, now: datetime, verified: Path | None = None) -> None:
    """Removes the backups in a folder that are no longer needed. `verified` has only just been
    checked, and need not be read again."""
    found, state = listed(clinic, folder), BackupState.load(clinic.folder)
    ahead = rotation.watch_ahead(found, state.ahead, now)

    @cache
    def is_good(backup: Backup) -> bool:
        return backup.path == verified or bool(verifies(backup, clinic.folder, clinic))

    for backup in list(rotation.surplus(found, ahead, now, is_good)):
        if backup.path != verified:
            backup.path.unlink(missing_ok=True)
    elsewhere = {path: seen for path, seen in state.ahead.items() if Path(path).parent != folder}
    state.ahead = elsewhere | ahead
    state.save(clinic.folder)


def verifies(backup: Backup, folder: Path, clinic: Clinic | None) -> bool | None:
    """Returns whether a backup of the clinic in `folder` restores. None if only its key could
    tell."""
    if not backup_file.is_intact(backup.path):
        return False
    if backup_file.manifest_of(backup.path):
        return True
    if (ring := backup_file.key_ring_of(backup.path)) is None:
        return False
    ring.compare_with(key_rings(folder))
    if ring.damaged:
        return False
    return backup_file.database_is_whole(backup.path, clinic) if clinic else None


def key_rings(folder: Path) -> Iterator[KeyRing]:
    """Yields the key files in the backups of the clinic in `folder`, oldest first."""
    return filter(None, (backup_file.key_ring_of(each.path) for each in everywhere(folder)[::-1]))


def hand_over(clinic: Clinic, old_folder: Path) -> None:
    """Moves the clinic's automatic backups out of a folder that a restore set aside, so that they
    go on being rotated."""
    for backup in listed(clinic, old_folder / BACKUPS):
        (clinic.folder / BACKUPS).mkdir(0o700, exist_ok=True)
        backup.path.replace(clinic.folder / BACKUPS / backup.path.name)
    if (state := BackupState.load(old_folder)).prefix == _prefix(clinic):
        state.save(clinic.folder)
