"""What a patient wrote in their diary, and what it was read as."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock


class AlertStatus(StrEnum):
    """What a clinician made of an entry that tells of a fall or a warning symptom."""

    OPEN = ""
    FOLLOWED_UP = "followed up"
    FALSE_ALARM = "false alarm"


@dataclass(frozen=True)
class DiaryEntry:
    on: date
    at: time | None  # when it started, on the patient's clock
    text: str
    activity: str  # the likeliest, if it is unsure
    minutes: int | None = None
    unsure: bool = False  # it counts for nothing until someone confirms it
    confidence: float = 1.0
    words: tuple[tuple[int, int], ...] = ()  # the spans of the text that decided it
    place: str = ""
    tags: tuple[str, ...] = ()
    confirmed_by: str = ""
    model_version: str = ""
    number: int = 0
    alert_status: AlertStatus = AlertStatus.OPEN

    @property
    def identity(self) -> tuple[date, time | None, str]:
        """Two entries with the same one are a repeat."""
        return self.on, self.at, " ".join(self.text.casefold().split())

    @property
    def when(self) -> datetime | None:
        return datetime.combine(self.on, self.at) if self.at else None

    def start(self, zone: ZoneInfo) -> int | None:
        """Returns the UTC minute at which the entry began, if it has a time."""
        if self.at is None:
            return None
        wall = (self.on - clock.EPOCH).days * clock.DAY + 60 * self.at.hour + self.at.minute
        return int(clock.to_utc(np.array([wall]), zone)[0])
