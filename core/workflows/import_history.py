"""Lists every import, of wearable data or of a patient table, under a code that undoes it."""

import re
from dataclasses import dataclass
from datetime import datetime

from core.errors import UserError
from core.formatting import counted, period
from core.progress import Progress, silent
from core.store.clinic import Clinic
from core.workflows.imports import imports_of, undo_import
from core.workflows.patient_tables import tables_imported, undo_table_import
from core.workflows.roles import CLINICIAN, open_to


@dataclass(frozen=True)
class PastImport:
    code: str  # W and a number for wearable data, or T and a number for a patient table
    imported_at: datetime
    imported_by: str
    whose: str
    holds: str
    files: str


@open_to(CLINICIAN)
def history(clinic: Clinic, patient_id: str | None = None) -> list[PastImport]:
    """Returns one patient's imports or everyone's, newest first."""
    wearables = (
        PastImport(
            f"W{each.number}",
            each.imported_at,
            each.imported_by,
            each.patient_id,
            f"{each.source}, {period(each.first_day, each.last_day)}",
            ", ".join(each.files[:20]),
        )
        for each in imports_of(clinic, patient_id)
    )
    tables = (
        PastImport(
            f"T{each.number}",
            each.imported_at,
            each.imported_by,
            counted(each.patients, "patient"),
            f"Patient table, {each.added:,} added",
            each.file,
        )
        for each in tables_imported(clinic, patient_id)
    )
    return sorted((*wearables, *tables), key=lambda each: each.imported_at, reverse=True)


@open_to(CLINICIAN)
def undo(clinic: Clinic, code: str, progress: Progress = silent) -> str:
    """Undoes the import that has a code, and returns what to tell the user."""
    code = code.strip().upper()
    if table := re.fullmatch(r"T([0-9]{1,15})", code):
        return undo_table_import(clinic, int(table[1]), progress)
    for each in imports_of(clinic):
        if code == f"W{each.number}":
            undo_import(clinic, each.patient_id, each)
            dates = period(each.first_day, each.last_day)
            return f"Removed {each.source}, {dates}, from {each.patient_id}."
    raise UserError(f"There is no import {code}. “striderx imports list” gives their codes.")
