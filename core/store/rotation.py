"""Which automatic backups to remove. It trusts the order in which they were made, not the clock."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

UPGRADE = "-before-upgrade"
NEWEST, DAILY, KEPT = 4, timedelta(6), timedelta(34)


@dataclass(frozen=True, order=True)
class Backup:
    serial: int  # counts up with each backup; 0 for one that does not say
    made: datetime  # by the clock of its day
    path: Path
    last_change: str = ""  # the audit trail's link for the last change that it holds


class SeenAhead(NamedTuple):
    """When a backup was first and last found to be dated in the future."""

    first: datetime
    last: datetime


def watch_ahead(
    found: Sequence[Backup], before: dict[str, SeenAhead], now: datetime
) -> dict[str, SeenAhead]:
    """Returns, by path, the backups that are dated ahead and so age from when they were first
    seen."""
    ahead = {}
    for backup in found:
        seen = before.get(str(backup.path))
        if backup.made > now:
            ahead[str(backup.path)] = SeenAhead(min(seen.first, now) if seen else now, now)
        # If the clock has leapt past its date, then the clock was behind and the date was right.
        elif seen and backup.made - seen.last <= DAILY:
            ahead[str(backup.path)] = seen
    return ahead


def surplus(
    found: Sequence[Backup],
    ahead: dict[str, SeenAhead],
    now: datetime,
    verifies: Callable[[Backup], bool],
) -> Iterator[Backup]:
    """Yields the backups to remove from `found`, which has the last made first.

    It keeps the newest few, each day's last for a week, and each week's last for five. A backup
    goes only if a newer one verifies, and one of its own day or week unless it is too old.
    """
    newest_good = next((at for at, backup in enumerate(found) if verifies(backup)), len(found))
    newer: dict[object, list[Backup]] = {}
    for at, (backup, age) in enumerate(zip(found, _ages(found, ahead, now), strict=True)):
        period: object = backup.made.date() if age < DAILY else backup.made.isocalendar()[:2]
        peers = newer.setdefault(backup.path if UPGRADE in backup.path.name else period, [])
        if at > newest_good and (age >= KEPT or (at >= NEWEST and any(map(verifies, peers)))):
            yield backup
        else:
            peers.append(backup)


def _ages(found: Sequence[Backup], ahead: dict[str, SeenAhead], now: datetime) -> list[timedelta]:
    """Counted to the last backup of an earlier day, so a day with a wrong clock ages nothing."""
    dates = [
        ahead[str(each.path)].first if str(each.path) in ahead else each.made for each in found
    ]
    since = next((each for each in dates if each.date() < now.date()), now)
    # No backup is older than one that was made before it.
    dates = list(accumulate(reversed(dates), max))[::-1]
    return [since - each for each in dates]
