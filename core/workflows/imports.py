"""Importing wearable data: look first, then save, and undo."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.patient import Patient
from core.errors import FieldError, UserError
from core.lifelog.merge import daily_steps
from core.lifelog.recording import Recording, dates_of, describe_signals, in_zone
from core.progress import Progress, silent
from core.readers.hints import NO_HINTS, Hints
from core.readers.wearables import Export, read_exports
from core.spelling import counted, long_date
from core.store import days, patients, recordings
from core.store.audit import MOVED
from core.store.clinic import Change, Clinic, load_settings
from core.store.recordings import Import
from core.workflows.activity import recompute
from core.workflows.columns import with_remembered
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, open_to

# A few identical days of some length are the same data, and not a coincidence.
TELLING_DAYS, TELLING_STEPS = 3, 100


@dataclass(frozen=True)
class Found:
    """One person's data in an export."""

    export_id: str  # "" if the files name no one
    patient: Patient | None  # who has that ID in the clinic
    first_day: date
    last_day: date
    days: int
    signals: list[str]
    source: str
    dates: set[date]
    same_steps: list[Patient]  # who already has these step counts on these days


@dataclass(frozen=True)
class Preview:
    export: Export
    people: list[Found]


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
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
) -> Preview:
    """Reads the files and saves nothing."""
    with clinic.reading() as db:
        known = {patient.patient_id.casefold(): patient for patient in patients.everyone(db)}
        named = known.get((for_patient or "").casefold())
        usual = named.zone if named else ZoneInfo(load_settings(db).timezone)

    def zone_of(export_id: str) -> ZoneInfo:
        patient = known.get(export_id.casefold())
        return patient.zone if patient else usual

    export = read_exports(paths, zone_of, with_remembered(clinic, hints), progress)
    people = []
    with clinic.reading() as db:
        for export_id, recording in export.people.items():
            dates, patient = (
                dates_of(recording, zone_of(export_id)),
                known.get(export_id.casefold()),
            )
            steps = daily_steps(recording, zone_of(export_id)) if known else {}
            telling = {day: count for day, count in steps.items() if count >= TELLING_STEPS}
            matches = days.patients_with_steps(db, telling)
            same = [
                known[each.casefold()]
                for each, n in matches.items()
                if n >= min(TELLING_DAYS, len(telling))
            ]
            signals = describe_signals(recording)
            people.append(
                Found(
                    export_id,
                    patient,
                    min(dates),
                    max(dates),
                    len(dates),
                    signals,
                    recording.source,
                    dates,
                    same,
                )
            )
    return Preview(export, people)


@open_to(CLINICIAN)
def stored_days(clinic: Clinic, found: Found, patient_id: str) -> int:
    """How many of the export's days this patient already has data for."""
    with clinic.reading() as db:
        return sum(
            day.date in found.dates
            for day in days.summaries(db, patient_id, found.first_day, found.last_day)
        )


@open_to(CLINICIAN)
def doubts(clinic: Clinic, preview: Preview, patient_of: Mapping[str, str]) -> list[str]:
    """Signs that data is about to go to the wrong person."""
    found = []
    for person in preview.people:
        if (patient_id := patient_of.get(person.export_id)) is None:
            continue
        others = [
            each
            for each in person.same_steps
            if each.patient_id.casefold() != patient_id.casefold()
        ]
        found += [
            f"The same steps are already stored for {each.display_name} (ID {each.patient_id})."
            for each in others[:3]
        ]
        with clinic.reading() as db:
            patient = patients.find(db, patient_id)
        for owner in preview.export.owners if patient and not person.export_id else ():
            assert patient is not None
            if owner.birth_date and patient.birth_date not in (None, owner.birth_date):
                found.append(
                    f"The export's date of birth is {long_date(owner.birth_date)}, which is not "
                    f"{patient.display_name}'s."
                )
            if owner.sex and patient.sex not in (None, owner.sex):
                found.append(
                    f"The export's sex is {owner.sex}, which is not {patient.display_name}'s."
                )
    return list(dict.fromkeys(found))


def suggested_patients(preview: Preview, patient: Patient | None) -> dict[str, str]:
    """Export IDs with the patient each plainly belongs to. `patient` is the one being seen."""
    if patient:
        with suppress(UserError):
            return dict.fromkeys(one_patients_data(preview, patient.patient_id), patient.patient_id)
        return {}
    return {found.export_id: found.patient.patient_id for found in preview.people if found.patient}


def one_patients_data(preview: Preview, patient_id: str, export_id: str | None = None) -> list[str]:
    """The export IDs to give to a named patient. Never a guess, and never another patient's."""
    wanted = (export_id or patient_id).casefold()
    named = [found for found in preview.people if found.export_id]
    chosen = [found for found in named if found.export_id.casefold() == wanted]
    if not chosen and (export_id or len(named) > 1):
        listed = ", ".join(found.export_id for found in named[:8]) + (
            ", …" if len(named) > 8 else ""
        )
        raise UserError(
            f"The files have no data under “{export_id or patient_id}”. Their IDs: {listed}."
        )
    chosen = chosen or named
    for found in chosen:
        if found.patient and found.patient.patient_id.casefold() != patient_id.casefold():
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
) -> Saved:
    """`patient_of` maps export IDs to patient IDs. All of it is saved, or none."""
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
            added = save_recording(change, patient, recording, files)
            outcome = saved.imported if added else saved.unchanged
            if patient.patient_id not in outcome:
                outcome.append(patient.patient_id)
        progress(1, "Finishing")
    return saved


def _check_file_names(files: list[str], patient: Patient, everyone: list[Patient]) -> None:
    """For files with no ID inside, whose names may still say that they are someone else's."""
    ids = {each.patient_id.casefold() for each in everyone}
    for name in files:
        starts = [name[: cut.start()].casefold() for cut in re.finditer(r"[_ .]", name)]
        if ids.intersection(starts) and patient.patient_id.casefold() not in starts:
            raise UserError(
                f"{name} is named after another patient's ID. Leave it out, or rename it."
            )


def save_recording(
    change: Change, patient: Patient, recording: Recording, files: list[str]
) -> bool:
    """For workflows that hold a transaction of their own. False if it was already stored."""
    earlier = recordings.load(change.db, patient.patient_id)
    dates = dates_of(in_zone(recording, patient.zone), patient.zone)
    if not recordings.add(
        change, patient.patient_id, new := recordings.packed(recording, files, dates)
    ):
        return False
    recompute(change, patient, [*earlier, recording])
    change.audit("imported wearable data", patient.patient_id, str(new))
    return True


@open_to(CLINICIAN)
def imports_of(clinic: Clinic, patient_id: str) -> list[Import]:
    with clinic.reading() as db:
        return recordings.listed(db, patient_id)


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
