"""Importing a table of patients: see what it changes, save it, and undo it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core.clinical.chart import Chart
from core.clinical.charting import chart_on
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.patient_update import PatientUpdate
from core.clinical.screening import Decision, screen
from core.errors import UserError
from core.formatting import counted
from core.ids import id_key
from core.progress import Progress, silent
from core.readers.loose_columns import LOOSE_HEADINGS, SMOKER
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions, heading_key, signature
from core.readers.patients import PatientRow, PatientTable, read_patients
from core.reports.new_record import NewRecord
from core.reports.table_changes import DETAILS, TableChanges, differences_of
from core.store import classifications, patients, records, table_imports
from core.store.clinic import Clinic, load_settings
from core.store.table_imports import TableImport
from core.workflows.column_mappings import remembered, with_remembered
from core.workflows.patient_rows import RowsUpdate, save_update, table_notes, updates_from
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database

MOST_NAMED = 20


@open_to(CLINICIAN)
def doubtful_columns(clinic: Clinic, path: Path, options: ReadingOptions) -> PatientTable | None:
    """Returns the table, if it has columns that would be ignored or were renamed before, and the
    user has not just been asked about them."""
    table = read_patients(path, with_remembered(clinic, options))
    unconfirmed = signature(table.top[0]) not in options.columns
    return table if unconfirmed and (table.unread or remembered(clinic, table.top[0])) else None


def _read(clinic: Clinic, path: Path, options: ReadingOptions) -> PatientTable:
    """Reads the table, with its other columns too if a row is of a study's participant."""
    table = read_patients(path, options := with_remembered(clinic, options))
    with clinic.reading() as db:
        in_study = table.unread and any(_is_participant(db, row) for row in table.rows)
    return read_patients(path, options, variables=True) if in_study else table


def _is_participant(db: "Database", row: PatientRow) -> bool:
    known = patients.find(db, row.values.get("patient_id", ""))
    return bool(known.study if known else row.values.get("study"))


@open_to(CLINICIAN)
def preview_patients(
    clinic: Clinic,
    path: Path,
    options: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> TableChanges:
    """Returns what `import_patients` would do, with a record for each new patient."""
    table = _read(clinic, path, options)
    with clinic.reading() as db:
        found, updates = _changes(db, path, table, progress)
        meanings, settings = classifications.of_clinic(db), load_settings(db)
    new = [NewRecord(each, meanings, settings) for each in updates if not each.before]
    return replace(found, new_records=new)


@open_to(CLINICIAN)
def import_patients(
    clinic: Clinic,
    path: Path,
    options: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> TableChanges:
    """Adds or updates the patients in a table. A blank cell leaves what is stored. If any row is
    refused, nothing is saved."""
    table = _read(clinic, path, options)
    with clinic.changing() as change:
        found, updates = _changes(change.db, path, table, progress)
        if not any(each.changes_anything for each in updates):
            return found
        number = table_imports.begin(change, len(table.rows))
        for done, update in enumerate(updates):
            progress(done / len(updates), "Saving patients")
            save_update(change, update, number)
            table_imports.add(change, number, path.name, update.before, update.after)
    return replace(found, number=number)


def _changes(
    db: "Database", path: Path, table: PatientTable, progress: Progress
) -> tuple[TableChanges, list[RowsUpdate]]:
    if not table.rows:
        raise UserError(f"{path.name} has headings but no patients.")
    settings = load_settings(db)
    updates = updates_from(db, table.rows, settings.timezone, progress=progress)
    known = [each for each in updates if each.before]
    differences = [
        difference
        for each in known
        if each.changes_anything or each.passed_over
        for difference in differences_of(each, _chart_after(db, each), settings)
    ]
    undated = any("measured_on" not in r.values and r.values.keys() & FIELDS for r in table.rows)
    own = {id_key(each.after.patient_id) for each in updates if each.after.study}
    kept = [row for row in table.rows if id_key(row.values["patient_id"]) in own]
    others = (row for row in table.rows if id_key(row.values["patient_id"]) not in own)
    notes = table_notes(replace(table, rows=kept, unread=[], unanswered=[]))
    if lost := dict.fromkeys(
        entry.heading
        for row in others
        for entry in row.entries
        if LOOSE_HEADINGS.get(heading_key(entry.heading)) != SMOKER
    ):
        notes.append(f"Not kept for patients who are in no study: {', '.join(lost)}.")
    found = TableChanges(
        [each.after for each in updates if not each.before],
        len(known),
        sum(each.changes_anything for each in known),
        sorted(differences, key=lambda each: not each.notable),
        table.unread,
        table.left_out,
        undated and any(each.new for each in updates),
        variable_notes=notes,
        unanswered=table.unanswered,
    )
    return found, updates


def _chart_after(db: "Database", update: PatientUpdate) -> Chart:
    chart = update.chart(update.after.today())
    entries = [(name, text) for name in ENTRY_FIELDS for text in chart.items(name)]
    return replace(chart, meanings={**chart.meanings, **classifications.of_entries(db, entries)})


@open_to(CLINICIAN)
def tables_imported(clinic: Clinic, patient_id: str | None = None) -> list[TableImport]:
    """Returns the table imports that named one patient, or all of them, newest first."""
    with clinic.reading() as db:
        return table_imports.listed(db, patient_id and patients.get(db, patient_id).patient_id)


@open_to(CLINICIAN)
def undo_table_import(clinic: Clinic, number: int, progress: Progress = silent) -> str:
    """Takes back the import's answers and details, and the patients whom it added, unless they have
    gained anything since. Returns what to tell the user."""
    with clinic.changing() as change:
        listed, removed, kept = table_imports.patients_in(change.db, number), 0, 0
        if not listed:
            raise UserError(f"There is no import T{number}. It may have been undone already.")
        # A later table records only what was not stored yet, so it leans on this one.
        if later := table_imports.built_on_by(change.db, number):
            raise UserError(
                f"A later table, T{later}, has some of the same patients. Undo that one first."
            )
        holding, limits = records.tables_of(change.db), load_settings(change.db).limits
        decided: list[str] = []
        for done, each in enumerate(listed):
            progress(done / len(listed), "Undoing")
            now = patients.get(change.db, each.patient_id)
            was = _decision(change.db, now, limits) if each.before else None
            table_imports.remove(change, number, each.patient_id)
            if was and (becomes := _decision(change.db, now, limits)) is not was:
                decided.append(f"{now.patient_id}, screening: {was.label} becomes {becomes.label}.")
            change.audit("undid an import", now.patient_id, f"patient table T{number}")
            if each.before and each.after.patient_id == now.patient_id:
                unedited = (n for n in DETAILS if getattr(now, n) == getattr(each.after, n))
                save_patient(change, replace(now, **{n: getattr(each.before, n) for n in unedited}))
            elif not each.before:
                if now == each.after and not records.has_any(change.db, now.patient_id, holding):
                    records.erase(change, now.patient_id)
                    removed += 1
                else:
                    kept += 1
    said = f"Undid the import for {counted(len(listed), 'patient')}."
    if removed:
        said += f" Patients removed: {removed:,}."
    if kept:
        said += f" Kept, as more has been recorded for them since: {kept:,}."
    more = [f"…and {len(decided) - MOST_NAMED:,} more."] if len(decided) > MOST_NAMED else []
    return "\n".join([said, *decided[:MOST_NAMED], *more])


def _decision(db: "Database", patient: Patient, limits: Limits) -> Decision:
    observations = patients.observations(db, patient.patient_id)
    return screen(chart_on(patient, observations, patient.today()), limits).decision
