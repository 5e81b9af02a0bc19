"""Importing wearable data: look first, then save, and undo."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.patient import Patient
from core.errors import FieldError, UserError
from core.formatting import counted
from core.ids import id_key
from core.lifelog.corrections import Lowered, lowered, with_added
from core.lifelog.recording import Recording, dates_of, describe_signals, in_zone
from core.progress import Progress, silent
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.plain_table import is_table
from core.readers.wearables import Export, read_exports
from core.store import days, patients, recordings
from core.store.audit import MOVED
from core.store.clinic import Change, Clinic, load_settings
from core.store.recordings import Import
from core.workflows import doubts
from core.workflows.activity import recompute
from core.workflows.column_mappings import with_remembered
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, open_to


@dataclass(frozen=True)
class PersonInExport:
    """One person's data in an export."""

    export_id: str  # "" if the files name no one
    patient: Patient | None  # who has that ID in the clinic
    first_day: date
    last_day: date
    days: int
    signals: list[str]
    source: str
    dates: set[date]
    holders: list[Patient]  # who plainly has this data already


@dataclass(frozen=True)
class Preview:
    export: Export
    people: list[PersonInExport]


@dataclass(frozen=True)
class Questions:
    """What the user must settle before one person's data is saved."""

    doubts: list[str]  # that it is theirs
    lowers: Lowered | None


@dataclass
class Saved:
    imported: list[str] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        count = len(self.imported)
        parts = [f"Imported data for {counted(count, 'patient')}."] * bool(count)
        parts += [f"New patients: {len(self.created)}."] * bool(self.created)
        parts += [f"Already had exactly this data: {len(self.unchanged)}."] * bool(self.unchanged)
        return " ".join(parts)


@open_to(CLINICIAN)
def preview_import(
    clinic: Clinic,
    paths: Sequence[Path],
    for_patient: str | None = None,
    hints: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> Preview:
    """Reads the files and saves nothing."""
    with clinic.reading() as db:
        twins = patients.twins(db)
        known = {id_key(each.patient_id, twins): each for each in patients.everyone(db)}
        named = patients.find(db, for_patient or "")
        usual = named.zone if named else ZoneInfo(load_settings(db).timezone)

    def zone_of(export_id: str) -> ZoneInfo:
        patient = known.get(id_key(export_id, twins))
        return patient.zone if patient else usual

    hints = replace(with_remembered(clinic, hints), twins=twins)
    export, people = read_exports(paths, zone_of, hints, progress), []
    with clinic.reading() as db:
        for export_id, recording in export.people.items():
            dates = dates_of(recording, zone := zone_of(export_id))
            found = PersonInExport(
                export_id,
                known.get(id_key(export_id, twins)),
                min(dates),
                max(dates),
                len(dates),
                describe_signals(recording),
                recording.source,
                dates,
                doubts.holders_of(db, recording, zone) if known else [],
            )
            people.append(found)
    return Preview(export, people)


@open_to(CLINICIAN)
def stored_days(clinic: Clinic, found: PersonInExport, patient_id: str) -> int:
    """How many of the export's days this patient already has data for."""
    with clinic.reading() as db:
        return sum(
            day.date in found.dates
            for day in days.summaries(db, patient_id, found.first_day, found.last_day)
        )


@open_to(CLINICIAN)
def questions(
    clinic: Clinic, preview: Preview, patient_of: Mapping[str, str]
) -> dict[str, Questions]:
    """By export ID, for those whose data raises any."""
    found = {}
    with clinic.reading() as db:
        for person in preview.people:
            if (patient_id := patient_of.get(person.export_id)) is None:
                continue
            doubted, lowers = list[str](), None
            if patient := patients.find(db, patient_id):
                patient_id = patient.patient_id
                doubted += doubts.about_owners(preview.export.owners_of(person.export_id), patient)
                recording = preview.export.people[person.export_id]
                if is_table(recording) and days.summaries(
                    db, patient_id, person.first_day, person.last_day
                ):
                    lowers = lowered(recordings.load(db, patient_id), recording, patient.zone)
            doubted += doubts.about_holders(person.holders, patient_id)
            if doubted or lowers:
                found[person.export_id] = Questions(doubted, lowers)
    return found


def suggested_patients(preview: Preview, patient: Patient | None) -> dict[str, str]:
    """Export IDs with the patient each plainly belongs to. `patient` is the one being seen."""
    if patient:
        with suppress(UserError):
            return dict.fromkeys(one_patients_data(preview, patient.patient_id), patient.patient_id)
        return {}
    return {found.export_id: found.patient.patient_id for found in preview.people if found.patient}


def one_patients_data(preview: Preview, patient_id: str, export_id: str | None = None) -> list[str]:
    """The export IDs to give to a named patient. Never a guess, and never another patient's."""
    key = partial(id_key, twins=preview.export.twins)
    wanted = key(export_id or patient_id)
    named = [found for found in preview.people if found.export_id]
    chosen = [found for found in named if key(found.export_id) == wanted]
    if not chosen and (export_id or len(named) > 1):
        listed = ", ".join(found.export_id for found in named[:8]) + (
            ", …" if len(named) > 8 else ""
        )
        raise UserError(
            f"The files have no data under “{export_id or patient_id}”. Their IDs: {listed}."
        )
    chosen = chosen or named
    for found in chosen:
        if found.patient and key(found.patient.patient_id) != key(patient_id):
            raise UserError(f"This data is under the ID of another patient, {found.export_id}.")
    unnamed = [found.export_id for found in preview.people if not found.export_id]
    if unnamed and len(named) > 1:
        raise UserError(
            "Some files name no one, and others name several people. Import them apart."
        )
    return [found.export_id for found in chosen] + unnamed


@open_to(CLINICIAN)
def save_import(
    clinic: Clinic,
    preview: Preview,
    patient_of: Mapping[str, str],
    create: bool = False,
    study: str | None = None,
    progress: Progress = silent,
    replacing: Collection[str] = (),
) -> Saved:
    """`patient_of` maps export IDs to patient IDs. All of it is saved, or none. The figures under
    the export IDs in `replacing` stand over stored ones."""
    owners = [patient_id for export_id, patient_id in patient_of.items() if export_id]
    if len(set(owners)) < len(owners):
        raise UserError("Two different people's data would go to one patient. Choose one.")
    saved = Saved()
    with clinic.changing() as change:
        timezone = load_settings(change.db).timezone
        for done, (export_id, patient_id) in enumerate(patient_of.items()):
            progress(done / len(patient_of), f"Saving {done + 1} of {len(patient_of)}")
            recording, files = preview.export.people[export_id], preview.export.files_of(export_id)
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
                _check_file_names(files, patient, patients.everyone(change.db))
            added = save_recording(change, patient, recording, files, export_id in replacing)
            outcome = saved.imported if added else saved.unchanged
            if patient.patient_id not in outcome:
                outcome.append(patient.patient_id)
        progress(1, "Finishing")
    return saved


def _check_file_names(files: list[str], patient: Patient, everyone: list[Patient]) -> None:
    """For files with no ID inside, whose names may still say that they are someone else's."""
    ids = {id_key(each.patient_id) for each in everyone}
    for name in files:
        names = re.split(", sheet “", name)
        starts = [id_key(n[: cut.start()]) for n in names for cut in re.finditer(r"[_ .”]", n)]
        if ids.intersection(starts) and id_key(patient.patient_id) not in starts:
            raise UserError(
                f"{name} is named after another patient's ID. Leave it out, or rename it."
            )


def save_recording(
    change: Change, patient: Patient, recording: Recording, files: list[str], replaces: bool = False
) -> bool:
    """For workflows that hold a transaction of their own. False if it was already stored."""
    earlier = recordings.load(change.db, patient.patient_id)
    dates = dates_of(in_zone(recording, patient.zone), patient.zone)
    new = recordings.packed(recording, files, dates)
    if not recordings.add(change, patient.patient_id, new, replaces=replaces):
        return False
    recompute(change, patient, with_added(earlier, recording, replaces))
    detail = f"{new}, replacing stored figures" if replaces else str(new)
    change.audit("imported wearable data", patient.patient_id, detail)
    return True


@open_to(CLINICIAN)
def imports_of(clinic: Clinic, patient_id: str | None = None) -> list[Import]:
    """One patient's or everyone's, newest first."""
    with clinic.reading() as db:
        return recordings.listed(db, patient_id and patients.get(db, patient_id).patient_id)


@open_to(CLINICIAN)
def undo_import(clinic: Clinic, patient_id: str, undone: Import) -> None:
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        recordings.remove(change, patient.patient_id, undone.number)
        recompute(change, patient)
        detail = f"{undone.source}, {undone.first_day} to {undone.last_day}"
        change.audit("undid an import", patient.patient_id, detail)


@open_to(CLINICIAN)
def move_import(clinic: Clinic, patient_id: str, to: str, moved: Import) -> None:
    with clinic.changing() as change:
        giver, taker = (patients.get(change.db, each) for each in (patient_id, to))
        recordings.move(change, giver.patient_id, taker.patient_id, moved.number)
        detail = (
            f"{moved.source}, {moved.first_day} to {moved.last_day}, from {giver.patient_id} to "
            f"{taker.patient_id}"
        )
        for patient in (giver, taker):
            recompute(change, patient)
            change.audit(MOVED, patient.patient_id, detail)
