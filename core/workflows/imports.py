"""Previews, checks, saves and undoes an import of wearable data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.patient import Patient
from core.errors import FieldError, UserError
from core.ids import id_key
from core.lifelog.accelerometry import rating_notes
from core.lifelog.blocks import DayBlock
from core.lifelog.merge import compare_totals
from core.lifelog.recording import (
    ACCELERATION,
    Recording,
    dates_of,
    describe_signals,
    in_zone,
    tracked_dates,
)
from core.progress import Progress, silent
from core.readers import devices, epoch_tables
from core.readers.import_checks import ImportCheck, check_import
from core.readers.matching import ExportPreview, PersonInExport, check_file_names
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.wearables import read_exports
from core.reports.import_report import ImportSummary, describe_readings
from core.store import days, ownership, patients, recordings, studies
from core.store.audit import MOVED
from core.store.clinic import Change, Clinic, load_settings
from core.store.recordings import Import
from core.workflows.activity import recompute, recompute_all
from core.workflows.column_mappings import with_remembered
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def preview_import(
    clinic: Clinic,
    paths: Sequence[Path],
    for_patient: str | None = None,
    options: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> ExportPreview:
    """Reads the files and saves nothing."""
    with clinic.reading() as db:
        twins = patients.twins(db)
        known = {id_key(each.patient_id, twins): each for each in patients.everyone(db)}
        named = patients.find(db, for_patient or "")
        usual = named.zone if named else ZoneInfo(load_settings(db).timezone)

    def zone_of(export_id: str) -> ZoneInfo:
        patient = known.get(id_key(export_id, twins))
        return patient.zone if patient else usual

    options = replace(with_remembered(clinic, options), twins=twins)
    export, people = read_exports(paths, zone_of, options, progress), []
    with clinic.reading() as db:
        for export_id, recording in export.people.items():
            dates = dates_of(recording, zone := zone_of(export_id))
            patient = known.get(id_key(export_id, twins))
            rules = studies.rules_of(db, whose.study if (whose := patient or named) else None)
            sources = export.data_of(export_id).sources
            found = PersonInExport(
                export_id,
                patient,
                min(dates),
                max(dates),
                len(dates),
                describe_signals(recording),
                recording.source,
                ownership.holders_of(db, recording, zone) if known else [],
                any(map(devices.has_counts, sources))
                or not sources.isdisjoint(epoch_tables.FIND_WEAR),
                compare_totals([recording], zone),
                tracked_dates(recording, zone),
                describe_readings(recording.readings, zone),
                any(each.signal in ACCELERATION for each in recording.series),
                rating_notes(recording, rules.wear),
            )
            people.append(found)
    return ExportPreview(export, people)


@open_to(CLINICIAN)
def stored_days(clinic: Clinic, found: PersonInExport, patient_id: str) -> int:
    """Returns how many of the export's days this patient already has data for."""
    with clinic.reading() as db:
        return sum(
            day.date in found.tracked
            for day in days.summaries(db, patient_id, found.first_day, found.last_day)
        )


@open_to(CLINICIAN)
def questions(
    clinic: Clinic, preview: ExportPreview, patient_of: Mapping[str, str]
) -> dict[str, ImportCheck]:
    """Returns what the user must settle, by export ID, for those whose data raises anything."""
    found = {}
    with clinic.reading() as db:
        for person in preview.people:
            if (patient_id := patient_of.get(person.export_id)) is None:
                continue
            # A patient who is yet to be added has no details that the data could contradict.
            patient = patients.find(db, patient_id) or Patient(patient_id, "UTC")
            data = preview.export.data_of(person.export_id)
            stored = partial(recordings.load, db, patient.patient_id)
            check = check_import(data, patient, stored, person.holders)
            if check.doubts or check.lowers:
                found[person.export_id] = check
    return found


@open_to(CLINICIAN)
def save_import(
    clinic: Clinic,
    preview: ExportPreview,
    patient_of: Mapping[str, str],
    create: bool = False,
    study: str | None = None,
    progress: Progress = silent,
    replacing: Collection[str] = (),
) -> ImportSummary:
    """Saves all of the chosen data, or none. `patient_of` maps export IDs to patient IDs.

    The figures under the export IDs in `replacing` stand over stored ones.
    """
    owners = [patient_id for export_id, patient_id in patient_of.items() if export_id]
    if len(set(owners)) < len(owners):
        raise UserError("Two different people's data would go to one patient. Choose one.")
    saved, reached = ImportSummary(), dict[Patient, set[DayBlock]]()
    with clinic.changing() as change:
        timezone = load_settings(change.db).timezone
        for export_id, patient_id in patient_of.items():
            progress(0, "Saving")
            data = preview.export.data_of(export_id)
            files = [file.name for file in data.files]
            if create and not patients.find(change.db, patient_id):
                try:
                    save_patient(change, Patient(patient_id, timezone, study=study))
                except FieldError as error:
                    raise UserError(
                        f"{files[0]}: “{export_id[:70]}” cannot be a patient's ID. {error}"
                    ) from error
                saved.created.append(patient_id)
            patient = patients.get(change.db, patient_id)
            if not export_id:
                check_file_names(data.files, patient, patients.everyone(change.db))
            new = _packed(data.recording, files, patient.zone)
            if added := save_packed(change, patient, new, export_id in replacing, lambda: None):
                reached.setdefault(patient, set()).update(new.blocks)
            outcome = saved.imported if added else saved.unchanged
            if patient.patient_id not in outcome:
                outcome.append(patient.patient_id)
        recompute_all(change, [(each, sorted(own)) for each, own in reached.items()], progress)
        progress(1, "Finishing")
    return saved


def save_packed(
    change: Change,
    patient: Patient,
    new: recordings.PackedRecording,
    replaces: bool,
    save_days: Callable[[], None],
    cohort_mark: str | None = None,
) -> bool:
    """Stores and audits a recording. Returns False, with no change, if it was already stored.

    `save_days` brings the patient's days up to date. `cohort_mark` identifies a participant's
    files, so that a cohort's import can carry on without reading them again.
    """
    changes_site = recordings.changes_site(change.db, patient.patient_id, new)
    if not recordings.add(change, patient.patient_id, new, cohort_mark, replaces):
        return False
    if changes_site:  # the caller's days would still count the recording that this replaced
        recompute(change, patient, new.blocks)
    else:
        save_days()
    detail = f"{new}, replacing stored figures" if replaces and not cohort_mark else str(new)
    change.audit("imported wearable data", patient.patient_id, detail)
    return True


def save_recording(
    change: Change, patient: Patient, recording: Recording, files: list[str], replaces: bool = False
) -> bool:
    """Saves a recording and works out its days here, not in a worker. Returns as `save_packed`."""
    new = _packed(recording, files, patient.zone)
    update_days = partial(recompute, change, patient, new.blocks)
    return save_packed(change, patient, new, replaces, update_days)


def _packed(recording: Recording, files: list[str], zone: ZoneInfo) -> recordings.PackedRecording:
    return recordings.packed(recording, files, dates_of(in_zone(recording, zone), zone))


@open_to(CLINICIAN)
def imports_of(clinic: Clinic, patient_id: str | None = None) -> list[Import]:
    """Returns one patient's imports or everyone's, newest first."""
    with clinic.reading() as db:
        return recordings.listed(db, patient_id and patients.get(db, patient_id).patient_id)


@open_to(CLINICIAN)
def undo_import(clinic: Clinic, patient_id: str, undone: Import) -> None:
    """Removes an import, and works out again the days that it reached."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        blocks = recordings.blocks_reached(change.db, patient.patient_id, undone.number)
        recordings.remove(change, patient.patient_id, undone.number)
        recompute(change, patient, blocks)
        detail = f"{undone.source}, {undone.first_day} to {undone.last_day}"
        change.audit("undid an import", patient.patient_id, detail)


@open_to(CLINICIAN)
def move_import(clinic: Clinic, patient_id: str, to: str, moved: Import) -> None:
    """Gives an import to another patient, and works out the days of both again."""
    with clinic.changing() as change:
        giver, taker = (patients.get(change.db, each) for each in (patient_id, to))
        blocks = recordings.blocks_reached(change.db, giver.patient_id, moved.number)
        recordings.move(change, giver.patient_id, taker.patient_id, moved.number)
        detail = (
            f"{moved.source}, {moved.first_day} to {moved.last_day}, from {giver.patient_id} to "
            f"{taker.patient_id}"
        )
        for patient in (giver, taker):
            recompute(change, patient, blocks)
            change.audit(MOVED, patient.patient_id, detail)
