"""Remembers what a table's headings mean, so that the user says it only once."""

from collections.abc import Iterable
from dataclasses import replace

from core.readers.options import ReadingOptions, signature
from core.store import column_mappings
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, RESEARCHER, open_to

WEARABLE_COLUMNS = {
    "time": "Time, with or without its date",
    "date": "Date",
    "end": "End time",
    "patient_id": "Patient ID",
    "heart_rate": "Heart rate (bpm)",
    "steps": "Steps",
    "counts": "Accelerometer counts, vertical axis",
    "enmo_mg": "ENMO, mg",
    "enmo_g": "ENMO, g",
    "kcal": "Energy (kcal)",
    "kj": "Energy (kJ)",
    "device": "Device",
    "systolic": "Home systolic pressure",
    "diastolic": "Home diastolic pressure",
    "blood_pressure": "Home pressure, as 140/85",
    "morning_bp": "Morning pressure, as 140/85",
    "evening_bp": "Evening pressure, as 140/85",
    "pulse": "Pulse from the cuff",
    "weight_kg": "Home weight (kg)",
    "weight_lb": "Home weight (lb)",
    "weight_st": "Home weight (stones and pounds)",
    "activity": "Kind of workout",
    "start": "Start of a workout",
    "duration_min": "Duration (minutes)",
    "duration_s": "Duration (seconds)",
    "duration_hhmm": "Duration (hours:minutes)",
    "duration_mmss": "Duration (minutes:seconds)",
}
# The next patient's table may have the same headings and another unit.
_NOT_REMEMBERED = ("weight_", "duration_")


@open_to(CLINICIAN, RESEARCHER)
def with_remembered(clinic: Clinic, options: ReadingOptions) -> ReadingOptions:
    """Returns the options with the clinic's saved mappings added. The options' own stand."""
    return replace(options, columns={**all_remembered(clinic), **options.columns})


@open_to(CLINICIAN, RESEARCHER)
def remembered(clinic: Clinic, header: list[str]) -> dict[str, str]:
    """Returns the saved meaning of each of these headings."""
    return all_remembered(clinic).get(signature(header), {})


@open_to(CLINICIAN, RESEARCHER)
def all_remembered(clinic: Clinic) -> dict[str, dict[str, str]]:
    """Returns the saved meanings, by the signature of each table that has any."""
    with clinic.reading() as db:
        return {table: saved for table, saved in column_mappings.load(db).items() if saved}


@open_to(CLINICIAN, RESEARCHER)
def forget(clinic: Clinic, table: str) -> None:
    """Forgets the meanings that were saved for tables with this signature."""
    with clinic.changing() as change:
        column_mappings.forget(change, table)
        change.audit("forgot a column mapping")


@open_to(CLINICIAN, RESEARCHER)
def remember(clinic: Clinic, options: ReadingOptions, unread: Iterable[list[str]] = ()) -> None:
    """Saves the meanings that were chosen for headings, once they have read a table. `unread` has
    the header of each table that they did not read.

    The unit of a home weight or a duration is not saved, so it is asked for each time.
    """
    if not (tables := options.columns.keys() - {"", *map(signature, unread)}):
        return
    with clinic.changing() as change:
        saved = column_mappings.load(change.db)
        for table in sorted(tables):
            chosen = options.columns[table]
            lasting = {
                k: name for k, name in chosen.items() if not name.startswith(_NOT_REMEMBERED)
            }
            if lasting != saved.get(table, {}):
                column_mappings.save(change, table, lasting)
                change.audit("saved a column mapping", detail=", ".join(lasting.values()))
