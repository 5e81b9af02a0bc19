"""What each import of a patient table did, kept so that it can be undone."""

import json
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from core.clinical.patient import Patient
from core.store.clinic import Change
from core.store.patients import as_row, from_row


@dataclass(frozen=True)
class TableImport:
    number: int
    file: str
    imported_at: datetime
    imported_by: str
    patients: int
    added: int


@dataclass(frozen=True)
class Listed:
    """A patient whom a table named. After a merge, `after` has the ID that they had then."""

    patient_id: str
    before: Patient | None
    after: Patient


def begin(change: Change, file_rows: int) -> int:
    """Audits a new import, and returns its number, which no other will ever have."""
    change.audit("imported a patient table", detail=f"{file_rows} rows")
    return int(change.db.execute("SELECT max(id) FROM audit").fetchone()[0])


def add(change: Change, number: int, file: str, before: Patient | None, after: Patient) -> None:
    """Records that an import named a patient, with their details before and after."""
    details = [before and json.dumps(as_row(before)), json.dumps(as_row(after))]
    change.db.execute(
        "INSERT INTO table_imports VALUES (?, ?, ?, ?, ?, ?, ?)",
        [number, after.patient_id, file, change.at, change.user, *details],
    )


def listed(db: Database, patient_id: str | None = None) -> list[TableImport]:
    """Returns the imports that named one patient, or all of them, newest first."""
    rows = db.execute(
        """SELECT number, file, imported_at, imported_by, count(*), sum(before IS NULL)
        FROM table_imports GROUP BY number HAVING ?1 IS NULL OR max(patient_id = ?1)
        ORDER BY number DESC""",
        [patient_id],
    )
    return [TableImport(n, file, datetime.fromisoformat(at), *rest) for n, file, at, *rest in rows]


def patients_in(db: Database, number: int) -> list[Listed]:
    """Returns the patients whom an import named."""
    query = "SELECT patient_id, before, after FROM table_imports WHERE number = ?"
    return [
        Listed(patient_id, before and from_row(json.loads(before)), from_row(json.loads(after)))
        for patient_id, before, after in db.execute(query, [number])
    ]


def built_on_by(db: Database, number: int) -> int | None:
    """Returns the latest of the later imports that named one of the same patients."""
    query = """SELECT max(later.number) FROM table_imports AS own JOIN table_imports AS later
        USING (patient_id) WHERE own.number = ?1 AND later.number > ?1"""
    return db.execute(query, [number]).fetchone()[0]


def remove(change: Change, number: int, patient_id: str) -> None:
    """Removes one patient's part of an import, with the answers and variables that it recorded."""
    brought = dict.fromkeys(("observations", "variables"), "table_import")
    for table, column in (brought | {"table_imports": "number"}).items():
        statement = f"DELETE FROM {table} WHERE patient_id = ? AND {column} = ?"
        change.db.execute(statement, [patient_id, number])
