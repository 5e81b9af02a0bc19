"""Tables of patients, days, epochs, minutes, workouts and home readings."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import pyarrow as pa

from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.files import writing
from core.progress import Progress, silent
from core.reports import data_set, tables
from core.reports.table_files import writer_for
from core.store import events, patients
from core.store.clinic import Clinic, load_settings
from core.workflows.activity import day_logs, day_summaries
from core.workflows.roles import CLINICIAN, open_to

BATCH = 1000  # of patients, who have a row each


@open_to(CLINICIAN)
def export_table(
    clinic: Clinic,
    kind: str,
    to: Path | IO[bytes],
    patient_id: str | None = None,
    progress: Progress = silent,
    for_excel: bool = False,
) -> None:
    """Exports a table for one patient or for everyone. A path's extension chooses the format. A
    stream gets CSV."""
    write = writer_for(to.suffix if isinstance(to, Path) else ".csv", for_excel)
    schema = tables.SCHEMAS[kind]
    if kind in data_set.TIMED_TABLES:
        schema = data_set.described(kind, schema)
    with writing(to) if isinstance(to, Path) else nullcontext(to) as file:
        write(file, schema, exported_rows(clinic, kind, patient_id, progress))


@open_to(CLINICIAN)
def exported_rows(
    clinic: Clinic, kind: str, patient_id: str | None = None, progress: Progress = silent
) -> Iterator[pa.Table]:
    """Audits the export of a table for one patient or for everyone, and returns its pieces."""
    with clinic.changing() as change:
        db = change.db
        chosen = [patients.get(db, patient_id)] if patient_id else patients.everyone(db)
        change.audit_each("exported", [each.patient_id for each in chosen], kind)

    def pieces() -> Iterator[pa.Table]:
        with clinic.kept_open():
            for done in range(0, len(chosen), BATCH if kind == "patients" else 1):
                progress(done / len(chosen), f"Exporting {kind}")
                if kind == "patients":
                    yield _patient_rows(clinic, chosen[done : done + BATCH])
                else:
                    yield from rows_of(clinic, kind, chosen[done])

    return pieces()


@open_to(CLINICIAN)
def rows_of(clinic: Clinic, kind: str, patient: Patient) -> Iterator[pa.Table]:
    """Yields one patient's rows of an exported table, a piece at a time."""
    if kind == "patients":
        yield _patient_rows(clinic, [patient])
    elif kind == "days":
        if found := day_summaries(clinic, patient.patient_id):
            yield tables.day_rows(patient, found)
    elif kind == "workouts":
        with clinic.reading() as db:
            workouts = events.workouts_of(db, patient)
        if workouts:
            yield tables.workout_rows(patient, workouts)
    elif kind == "readings":
        with clinic.reading() as db:
            readings = events.readings_of(db, patient)
        if readings:
            yield tables.reading_rows(patient, readings)
    else:
        logs = day_logs(clinic, patient.patient_id)
        yield from tables.timed_rows(kind, patient, (day for day in logs if day.has_minutes))


def _patient_rows(clinic: Clinic, people: Sequence[Patient]) -> pa.Table:
    with clinic.reading() as db:
        charts = [
            chart_on(each, patients.observations(db, each.patient_id), each.today())
            for each in patients.as_they_are_now(db, people)
        ]
        return tables.patient_rows(charts, load_settings(db).limits)
