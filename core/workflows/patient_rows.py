"""Working out what a table's rows would change, and saving that."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.patient import Patient
from core.clinical.patient_update import (
    PatientUpdate,
    check_repeat,
    take_answers,
    take_details,
)
from core.errors import FieldError, UserError
from core.ids import id_key
from core.progress import Progress, silent
from core.readers.patients import PatientRow
from core.store import patients
from core.store.clinic import Change, load_settings
from core.workflows.patients import save_patient

if TYPE_CHECKING:
    from sqlite_utils import Database

MOST_ERRORS_SHOWN = 10


def updates_from(
    db: "Database",
    rows: Sequence[PatientRow],
    timezone: str,
    study: str | None = None,
    progress: Progress = silent,
) -> list[PatientUpdate]:
    """Returns what the rows would do to each patient, and saves nothing. If any row is refused, it
    raises with the reasons."""
    errors, updates, twins = list[str](), dict[str, PatientUpdate](), patients.twins(db)
    limits, listed = load_settings(db).limits, {row.values.get("patient_id") for row in rows}
    studies = {each.casefold(): each for each in patients.studies(db)}
    for done, row in enumerate(sorted(rows, key=lambda r: r.values.get("measured_on", date.max))):
        progress(done / len(rows), "Checking the rows")
        patient_id = row.values.get("patient_id", "")
        try:
            if (key := id_key(patient_id, twins)) not in updates:
                updates[key] = _as_stored(db, Patient(patient_id, timezone, study=study))
                if not (updates[key].before or study):
                    _check_zeros(db, row, listed)
            check_repeat(row.values, row.place, updates[key])
            take_details(row.values, updates[key], {} if study else studies, study is None)
            take_answers(row.values, updates[key], limits)
        except FieldError as error:
            errors.append(f"{row.place}, {error.field}: {error}")
    if errors:
        more = len(errors) - MOST_ERRORS_SHOWN
        rest = [f"…and {more} more."] if more > 0 else []
        raise UserError("\n".join([*errors[:MOST_ERRORS_SHOWN], *rest, "Nothing was saved."]))
    return list(updates.values())


def save_update(change: Change, update: PatientUpdate, table_import: int | None = None) -> None:
    """Saves one patient's details and answers, within the caller's transaction."""
    save_patient(change, update.after)
    if update.new:
        patient_id, names = update.after.patient_id, dict.fromkeys(e.field for e in update.new)
        patients.add_observations(change, patient_id, update.new, table_import)
        change.audit("recorded an assessment", patient_id, ", ".join(names))


def _as_stored(db: "Database", new: Patient) -> PatientUpdate:
    if known := patients.find(db, new.patient_id):
        return PatientUpdate(known, known, patients.observations(db, known.patient_id))
    return PatientUpdate(None, new, [])


def _check_zeros(db: "Database", row: PatientRow, listed: Collection[str | None]) -> None:
    """Refuses a new ID that seems to be a stored one whose zeros a spreadsheet has dropped."""
    patient_id = row.values.get("patient_id", "")
    if patient_id.isdecimal() and (known := patients.with_leading_zeros(db, patient_id)):
        given = ((name, row.values.get(name)) for name in ("name", "birth_date", "sex"))
        differs = any(
            value and getattr(known, name) not in (None, "", value) for name, value in given
        )
        if not (differs or known.patient_id in listed):
            raise FieldError(
                "patient_id",
                f"{patient_id} may be {known.patient_id}, {known.display_name}, without the zeros "
                "that a spreadsheet drops. Format the ID column as text.",
            )
