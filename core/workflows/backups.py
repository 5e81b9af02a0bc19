"""Making backups, and how old they are."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from core.errors import UserError
from core.progress import Progress, silent
from core.store import backups
from core.store.clinic import Clinic, load_settings
from core.store.folder import BACKUPS
from core.workflows.roles import ADMINISTRATOR, ANYONE, open_to

EVERY, OVERDUE = timedelta(hours=1), timedelta(days=3)


@dataclass(frozen=True)
class Place:
    folder: Path
    age: timedelta | None  # of its newest backup

    @property
    def words(self) -> str:
        if self.age is None:
            return "none yet"
        hours = self.age // timedelta(hours=1)
        if hours >= 48:
            return f"{self.age.days} days ago"
        return f"{hours} h ago" if hours else "within the hour"

    @property
    def overdue(self) -> bool:
        return self.age is None or self.age > OVERDUE


@open_to(*ANYONE)
def places(clinic: Clinic, now: datetime | None = None) -> list[Place]:
    """The clinic's own, then the second folder if one is named."""
    now = now or datetime.now(UTC)
    with clinic.reading() as db:
        second = load_settings(db).backup_folder
    return [
        Place(folder, now - found[0].made if found else None)
        for folder in (clinic.folder / BACKUPS, *[Path(second)] * bool(second))
        for found in [backups.listed(clinic, folder, now)]
    ]


@open_to(*ANYONE)
def back_up_if_due(
    clinic: Clinic,
    progress: Progress = silent,
    now: datetime | None = None,
    every: timedelta = EVERY,
) -> None:
    """A second folder that was unplugged catches up when it is back."""
    now = now or datetime.now(UTC)
    own, *second = places(clinic, now)
    if own.age is None or own.age >= every:
        backups.make(clinic, now, progress=progress)
    latest = backups.listed(clinic, own.folder, now)[0].path
    for place in second:
        if not (place.folder / latest.name).exists():
            backups.copy_to(clinic, latest, place.folder, now)


@open_to(ADMINISTRATOR)
def save_backup(clinic: Clinic, path: Path, progress: Progress = silent) -> None:
    if path.resolve().parent == clinic.folder.resolve():
        raise UserError("Save the backup outside the clinic's own folder.")
    with clinic.changing() as change:
        change.audit("saved a backup")
    backups.write(clinic, path, progress)
