"""Participants' own variables, by visit."""

from collections.abc import Iterable
from datetime import date
from sys import intern

from sqlite_utils import Database

from core.cohort.variables import Entry
from core.store.clinic import Change

_COLUMNS = "variables.name, heading, text, value, measured_on"


def of_patient(db: Database, patient_id: str) -> list[Entry]:
    """Returns a participant's entries in the order that they were recorded."""
    query = f"SELECT {_COLUMNS} FROM variables WHERE patient_id = ? ORDER BY id"
    return [_entry(*row) for row in db.execute(query, [patient_id])]


def of_study(db: Database, study: str) -> dict[str, list[Entry]]:
    """Returns each participant's entries, with people and entries in the order recorded."""
    query = f"""SELECT patients.patient_id, {_COLUMNS} FROM variables
        JOIN patients USING (patient_id) WHERE study = ? ORDER BY id"""
    found: dict[str, list[Entry]] = {}
    for patient_id, *row in db.execute(query, [study]):
        found.setdefault(patient_id, []).append(_entry(*row))
    return found


def _entry(name: str, heading: str, text: str, value: float | str | None, on: str | None) -> Entry:
    read = date.fromisoformat(value) if isinstance(value, str) else value
    return Entry(intern(name), intern(heading), text, read, date.fromisoformat(on) if on else None)


def add(
    change: Change, patient_id: str, new: Iterable[Entry], table_import: int | None = None
) -> None:
    """Saves entries, with the number of the table import that brought them, if one did."""
    change.db.conn.executemany(
        "INSERT INTO variables VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (
            [patient_id, *(str(x) if isinstance(x, date) else x for x in each), table_import]
            for each in new
        ),
    )
