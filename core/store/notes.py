"""A patient's notes and discharges."""

from datetime import date

from sqlite_utils import Database

from core.clinical.notes import Discharge, DischargeReason, Note, NoteKind
from core.store.clinic import Change


def add(
    change: Change,
    patient_id: str,
    kind: NoteKind,
    on: date,
    text: str,
    revises: int | None = None,
    visit_on: date | None = None,
    record_digest: str | None = None,
) -> int:
    """Saves a note, and returns its number. No note is ever changed."""
    row = [patient_id, kind.value, str(on), change.at, change.user, text]
    statement = "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    saved = change.db.execute(statement, [*row, revises, visit_on and str(visit_on), record_digest])
    return int(saved.lastrowid or 0)


def of_patient(db: Database, patient_id: str) -> list[Note]:
    """Returns every version of a patient's notes, oldest first."""
    return [
        Note(
            row["id"],
            NoteKind(row["kind"]),
            date.fromisoformat(row["written_on"]),
            row["written_by"],
            row["text"],
            row["revises"],
            row["visit_on"] and date.fromisoformat(row["visit_on"]),
            row["record_digest"],
        )
        for row in db.query(
            "SELECT * FROM notes WHERE patient_id = ? ORDER BY written_on, id", [patient_id]
        )
    ]


def add_discharge(change: Change, patient_id: str, on: date, reason: DischargeReason) -> None:
    """Saves a discharge."""
    row = [patient_id, str(on), change.user, reason.value]
    change.db.execute("INSERT INTO discharges VALUES (NULL, ?, ?, ?, ?)", row)


def remove_discharge(change: Change, patient_id: str, on: date) -> None:
    """Removes a patient's discharge of this date."""
    statement = "DELETE FROM discharges WHERE patient_id = ? AND discharged_on = ?"
    change.db.execute(statement, [patient_id, str(on)])


def discharges(db: Database, patient_id: str) -> list[Discharge]:
    """Returns a patient's discharges, oldest first."""
    rows = db.execute(
        "SELECT discharged_on, discharged_by, reason FROM discharges WHERE patient_id = ? "
        "ORDER BY discharged_on, id",
        [patient_id],
    )
    return [Discharge(date.fromisoformat(on), by, DischargeReason(why)) for on, by, why in rows]
