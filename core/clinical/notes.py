"""What clinicians write in a patient's record."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class NoteKind(StrEnum):
    VISIT = "visit"
    FREE = "note"
    CALL = "call"
    LETTER = "letter"
    HANDLED = "handled"  # what was done about an item on the Today page
    DISCHARGE = "discharge"


@dataclass(frozen=True)
class Note:
    number: int
    kind: NoteKind
    on: date
    by: str
    text: str


class DischargeReason(StrEnum):
    COMPLETED = "completed"
    DECLINED = "declined"
    UNWELL = "unwell"
    MOVED = "moved"
    NOT_ATTENDING = "not_attending"
    DIED = "died"


@dataclass(frozen=True)
class Discharge:
    on: date
    by: str
    reason: DischargeReason
