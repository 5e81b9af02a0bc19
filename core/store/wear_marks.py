"""Stretches that a clinician marked as worn or not worn."""

from sqlite_utils import Database

from core.lifelog.wear_marks import WearMark
from core.store.clinic import Change


def of_patient(db: Database, patient_id: str) -> list[WearMark]:
    """Returns a patient's marks, oldest first."""
    rows = db.execute(
        "SELECT start, end, worn, id FROM wear_marks WHERE patient_id = ? ORDER BY id", [patient_id]
    )
    return [WearMark(start, end, bool(worn), number) for start, end, worn, number in rows]


def add(change: Change, patient_id: str, mark: WearMark) -> None:
    """Saves a mark."""
    change.db.execute(
        "INSERT INTO wear_marks VALUES (NULL, ?, ?, ?, ?)",
        [patient_id, mark.start, mark.end, mark.worn],
    )


def remove(change: Change, patient_id: str, number: int) -> None:
    """Deletes a mark."""
    change.db.execute(
        "DELETE FROM wear_marks WHERE patient_id = ? AND id = ?", [patient_id, number]
    )
