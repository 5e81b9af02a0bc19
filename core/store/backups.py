"""A backup is one zip of the encrypted database and its wrapped keys."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import UserError
from core.files import remove_left_overs, writing
from core.progress import Progress, silent
from core.store.folder import BACKUPS, DATABASE, KEYS
from core.store.session import Clinic

SUFFIX, UPGRADE = ".srxbackup", "-before-upgrade"
NEWEST, DAILY_DAYS, KEPT_DAYS = 4, 6, 34
_TIME, _SCRATCH = "%Y%m%dT%H%M%SZ", ".copying-"


@dataclass(frozen=True, order=True)
class Backup:
    made: datetime
    path: Path


def write(clinic: Clinic, path: Path, progress: Progress = silent) -> None:
    with TemporaryDirectory(prefix=_SCRATCH, dir=clinic.folder) as scratch:
        keys = clinic.copy_database(copy := Path(scratch) / DATABASE, progress)
        with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(KEYS, keys)
            archive.write(copy, DATABASE)


def _prefix(clinic: Clinic) -> str:
    """So that two clinics can share a folder, and neither removes the other's."""
    return f"striderx-{clinic.keyed('backups', '').hex()[:8]}-"


def listed(clinic: Clinic, folder: Path, now: datetime) -> list[Backup]:
    """The automatic ones, newest first, without any that a wrong clock dated after `now`."""
    start = len(_prefix(clinic))
    pattern = f"{_prefix(clinic)}{'[0-9]' * 8}T{'[0-9]' * 6}Z"
    paths = (path for end in ("", UPGRADE) for path in folder.glob(f"{pattern}{end}{SUFFIX}"))
    times = ((datetime.strptime(path.name[start:][:16], _TIME), path) for path in paths)
    found = (Backup(at.replace(tzinfo=UTC), path) for at, path in times)
    return sorted((each for each in found if each.made <= now), reverse=True)


def make(clinic: Clinic, now: datetime, mark: str = "", progress: Progress = silent) -> Path:
    folder = clinic.folder / BACKUPS
    try:
        folder.mkdir(0o700, exist_ok=True)
        remove_left_overs(clinic.folder, f"{_SCRATCH}*")
        remove_left_overs(folder, ".*.part")
        write(clinic, path := folder / f"{_prefix(clinic)}{now:{_TIME}}{mark}{SUFFIX}", progress)
        rotate(clinic, folder, now)
    except OSError as error:
        raise UserError(f"No backup could be made in {folder}: {error.strerror}.") from error
    return path


def copy_to(clinic: Clinic, backup: Path, folder: Path, now: datetime) -> None:
    with writing(folder / backup.name) as file, backup.open("rb") as source:
        shutil.copyfileobj(source, file)
    rotate(clinic, folder, now)


def rotate(clinic: Clinic, folder: Path, now: datetime) -> None:
    """Keeps the newest few, each day's last for a week, and each week's last for five. Ages count
    from the last backup of an earlier day, so that a day with a wrong clock ages nothing."""
    found, kept = listed(clinic, folder, now), set[object]()
    since = next((each.made for each in found if each.made.date() < now.date()), now)
    for at, backup in enumerate(found):
        age = since - backup.made
        period: object = (
            backup.made.date() if age.days < DAILY_DAYS else backup.made.isocalendar()[:2]
        )
        period = backup.path if UPGRADE in backup.path.name else period
        too_old = age >= timedelta(KEPT_DAYS)
        if too_old or (period in kept and at >= NEWEST):
            backup.path.unlink(missing_ok=True)
        kept.add(period)


@contextmanager
def unpacked(backup: Path, beside: Path) -> Iterator[Path]:
    """As a clinic's folder, on the same disk as `beside`, so that it can be renamed into place."""
    try:
        beside.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".restoring-", dir=beside.parent) as scratch:
            (folder := Path(scratch) / "clinic").mkdir(0o700)
            try:
                with zipfile.ZipFile(backup) as archive:
                    for name in (KEYS, DATABASE):
                        if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                            raise KeyError(name)
                        with archive.open(name) as source, writing(folder / name) as file:
                            shutil.copyfileobj(source, file)
            except (zipfile.BadZipFile, KeyError, EOFError) as error:
                raise UserError(
                    f"{backup.name} is damaged, or is not a StrideRx backup. Try another."
                ) from error
            yield folder
    except OSError as error:
        raise UserError(
            f"{error.filename or backup}: {error.strerror}. Nothing was restored."
        ) from error
