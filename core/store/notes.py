"""A patient's notes and discharges."""

from datetime import date

from sqlite_utils import Database

from core.clinical.notes import Discharge, DischargeReason, Note, NoteKind
from core.store.clinic import Change


def add(change: Change, patient_id: str, kind: NoteKind, on: date, text: str) -> int:
    """Saves a note, and returns its number."""
    row = [patient_id, kind.value, str(on), change.at, change.user, text]
    return int(
        change.db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    )


def of_patient(db: Database, patient_id: str) -> list[Note]:
    """Returns a patient's notes, oldest first."""
    rows = db.execute(
        "SELECT id, kind, written_on, written_by, text FROM notes WHERE patient_id = ? "
        "ORDER BY written_on, id",
        [patient_id],
    )
    return [Note(n, NoteKind(kind), date.fromisoformat(on), *rest) for n, kind, on, *rest in rows]


def discharges(db: Database, patient_id: str) -> list[Discharge]:
    """Returns a patient's discharges, oldest first."""
    rows = db.execute(
        "SELECT discharged_on, discharged_by, reason FROM discharges WHERE patient_id = ? "
        "ORDER BY discharged_on, id",
        [patient_id],
    )
    return [Discharge(date.fromisoformat(on), by, DischargeReason(why)) for on, by, why in rows]
