"""The items of the Today page that have been marked as handled."""

from collections.abc import Iterable
from datetime import date

from sqlite_utils import Database

from core.clinical.notes import Note, NoteKind
from core.cohort.agenda import HandledMark
from core.cohort.worklist import Item, Urgency
from core.store.clinic import Change


def marks(db: Database) -> dict[tuple[str, str], HandledMark]:
    """Returns every mark, by its patient's ID and its item's key."""
    rows = db.execute(
        "SELECT handled_items.patient_id, item, urgency, id, written_on, written_by, text "
        "FROM handled_items JOIN notes ON id = note_id"
    )
    return {
        (patient_id, key): HandledMark(
            Urgency(urgency), Note(number, NoteKind.HANDLED, date.fromisoformat(on), by, text)
        )
        for patient_id, key, urgency, number, on, by, text in rows
    }


def add(change: Change, patient_id: str, items: Iterable[Item], note_number: int) -> None:
    """Marks a patient's items as handled by a note."""
    change.db.conn.executemany(
        "INSERT OR REPLACE INTO handled_items VALUES (?, ?, ?, ?)",
        ([patient_id, each.key, int(each.urgency), note_number] for each in items),
    )


def remove(change: Change, patient_id: str, note_number: int) -> bool:
    """Removes the marks that a note made, and returns whether there were any."""
    statement = "DELETE FROM handled_items WHERE patient_id = ? AND note_id = ?"
    return bool(change.db.execute(statement, [patient_id, note_number]).rowcount)
