"""What to tell the users of a damaged clinic. None of it needs a role or a readable database."""

from dataclasses import dataclass
from pathlib import Path

from core.formatting import date_and_time
from core.store import backup_file, backups, damage
from core.store.backups import Backup
from core.store.damage import HOW_TO_RESTORE, DamagedError
from core.store.session import Clinic


@dataclass(frozen=True)
class DamageNotice:
    error: DamagedError
    backup: Backup | None  # the last good one
    checked: bool = True  # false if its database cannot be checked without a password

    @property
    def words(self) -> str:
        return f"{self.error.finding} Until that is mended, no backup is made. {self.last_good}"

    @property
    def last_good(self) -> str:
        if self.backup is None:
            return (
                "No automatic backup that restores was found. Plug in the second "
                "folder's disk, or look for a backup that was saved by hand."
            )
        which = "last good backup" if self.checked else "last backup that looks whole"
        path, made = self.backup.path.absolute(), date_and_time(self.backup.made.astimezone())
        return f"The {which} is {path.name}, of {made}, in {path.parent}."


class CannotOpenError(DamagedError):
    """The clinic is too damaged to sign in to."""

    def __init__(self, notice: DamageNotice) -> None:
        super().__init__(notice.error.path, notice.error.cause)
        self.notice = notice
        self.args = (f"{notice.error.finding} {HOW_TO_RESTORE} {notice.last_good}",)


def damage_notice(
    folder: Path, unlocked: Clinic | None = None, error: DamagedError | None = None
) -> DamageNotice | None:
    """Returns what to tell users about `error`, or else about the damage that was last found. It
    reads backups, so it is slow."""
    if (error := error or damage.noted(folder)) is None:
        return None
    for backup in backups.everywhere(folder, unlocked):
        if (verdict := backups.verifies(backup, folder, unlocked)) is not False:
            return DamageNotice(error, backup, checked=bool(verdict))
    return DamageNotice(error, None)


def cannot_open(folder: Path, user: str, password: str, error: DamagedError) -> CannotOpenError:
    """Returns the error for a failed sign-in. The key to check backups with comes from the
    backups."""
    rings = (backup_file.key_ring_of(each.path) for each in backups.everywhere(folder))
    # Each try takes a moment, and most backups hold the same wrapped key.
    tries = dict.fromkeys(r.users[name] for r in rings if r and (name := r.user_named(user)))
    key = next(filter(None, (wrapped.unwrap(password) for wrapped in tries)), None)
    notice = damage_notice(folder, Clinic(folder, user, key) if key else None, error)
    assert notice is not None
    return CannotOpenError(notice)
