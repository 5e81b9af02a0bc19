"""De-identification: a pseudonym and a shift of dates for each person."""

from dataclasses import dataclass
from datetime import timedelta

OLDEST_SHOWN = 90  # HIPAA's Safe Harbor groups every age over 89
MOST_WEEKS = 52


@dataclass(frozen=True)
class Disguise:
    pseudonym: str
    shift: timedelta  # whole weeks, so that weekdays hold, and never none

    @classmethod
    def of(cls, digest: bytes) -> "Disguise":
        """From a keyed digest of the ID, so that every export disguises a person alike."""
        weeks = 1 + int.from_bytes(digest[8:16]) % MOST_WEEKS
        return cls(f"P{digest[:6].hex().upper()}", timedelta(weeks=-weeks))
