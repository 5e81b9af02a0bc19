"""Everything about one patient, table by table."""

from collections.abc import Iterable
from typing import Any

from sqlite_utils import Database

from core.store import recordings
from core.store.session import Change

_DERIVED = ("days", "day_minutes", "day_blocks", "cohort_rows")


def tables_of(db: Database) -> list[str]:
    """Returns the tables that refer to patients. They are found from the schema, so that a new one
    cannot be forgotten."""
    return [t.name for t in db.tables if any(k.other_table == "patients" for k in t.foreign_keys)]


def rows_of(db: Database, patient_id: str) -> dict[str, list[dict[str, Any]]]:
    """Returns all that was entered, without arrays and PDFs."""
    own = "patient_id = ?"
    wheres = {name: own for name in ("patients", *tables_of(db)) if name not in _DERIVED}
    del wheres["pieces"]
    for name in ("tick_diary", "exercise_reports"):
        wheres[name] = f"prescription_id IN (SELECT id FROM prescriptions WHERE {own})"
    for name in ("workouts", "home_readings"):
        wheres[name] = f"import_id IN (SELECT id FROM imports WHERE {own})"
    found = {
        name: [
            {column: value for column, value in row.items() if not isinstance(value, bytes)}
            for row in db.table(name).rows_where(where, [patient_id])
        ]
        for name, where in wheres.items()
    }
    for row in found["imports"]:
        row |= recordings.daily_figures(db, patient_id, row["id"])
    return found


def has_any(db: Database, patient_id: str, tables: Iterable[str]) -> bool:
    """Returns whether anything has been entered for the patient in these tables."""
    queries = (
        f"SELECT 1 FROM {name} WHERE patient_id = ?" for name in tables if name not in _DERIVED
    )
    return any(db.execute(query, [patient_id]).fetchone() for query in queries)


def hand_over(change: Change, giver: str, taker: str) -> None:
    """Moves everything of one patient's to another, and erases the first."""
    for name in set(tables_of(change.db)).difference(_DERIVED):
        statement = f"UPDATE OR IGNORE {name} SET patient_id = ? WHERE patient_id = ?"
        change.db.execute(statement, [taker, giver])
    erase(change, giver)


def erase(change: Change, patient_id: str) -> None:
    """Deletes a patient and all that refers to them, overwriting it on the disk."""
    change.db.execute("PRAGMA secure_delete = ON")
    change.db.execute("DELETE FROM patients WHERE patient_id = ?", [patient_id])
