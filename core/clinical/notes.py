"""What clinicians write in a patient's record."""

from collections.abc import Sequence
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

    @property
    def label(self) -> str:
        return {
            NoteKind.VISIT: "Visit note",
            NoteKind.FREE: "Note",
            NoteKind.CALL: "Phone call",
            NoteKind.LETTER: "Letter",
            NoteKind.HANDLED: "Marked as handled",
            NoteKind.DISCHARGE: "Discharge",
        }[self]


@dataclass(frozen=True)
class Note:
    number: int
    kind: NoteKind
    on: date
    by: str
    text: str
    revises: int | None = None  # the number of the version that it follows
    visit_on: date | None = None  # the visit that a visit note describes
    record_digest: str | None = None  # of the record from which a visit note was written


def with_versions(notes: Sequence[Note]) -> list[list[Note]]:
    """Returns each note as its versions, newest first. The notes are newest first too."""
    first: dict[int | None, int] = {}
    versions: dict[int, list[Note]] = {}
    for note in sorted(notes, key=lambda each: each.number):
        first[note.number] = first.get(note.revises, note.number)
        versions.setdefault(first[note.number], []).insert(0, note)
    return sorted(versions.values(), key=lambda each: (each[0].on, each[0].number), reverse=True)


class DischargeReason(StrEnum):
    COMPLETED = "completed"
    DECLINED = "declined"
    UNWELL = "unwell"
    MOVED = "moved"
    NOT_ATTENDING = "not_attending"
    DIED = "died"

    @property
    def label(self) -> str:
        return {
            DischargeReason.COMPLETED: "Completed the programme",
            DischargeReason.DECLINED: "Chose to stop",
            DischargeReason.UNWELL: "Too unwell to go on",
            DischargeReason.MOVED: "Moved away or to another service",
            DischargeReason.NOT_ATTENDING: "Stopped attending",
            DischargeReason.DIED: "Died",
        }[self]


class GoalResult(StrEnum):
    MET = "met"
    PARTLY = "partly met"
    NOT_MET = "not met"


@dataclass(frozen=True)
class Discharge:
    on: date
    by: str
    reason: DischargeReason
