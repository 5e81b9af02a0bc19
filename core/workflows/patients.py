"""Adding, editing and finding patients, and recording their answers."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from core.clinical.chart import (
    CLEARANCE_TERMS,
    Chart,
    Observation,
    chart_on,
    check_answers,
    check_chart,
    observations_of,
)
from core.clinical.entries import Meanings, State, names_for, read_entry
from core.clinical.fall_log import Fall
from core.clinical.fields import FIELDS, Answer
from core.clinical.patient import Patient, check_patient, zone_name
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.progress import Progress, silent
from core.readers.hints import NO_HINTS, Hints
from core.readers.patients import PatientRow, read_patients
from core.store import meanings, patients
from core.store.clinic import Change, Clinic, load_settings
from core.workflows.columns import remembered, with_remembered
from core.workflows.roles import CLINICIAN, open_to

MOST_ERRORS_SHOWN = 10
_DETAILS = ("name", "birth_date", "sex", "timezone")


@dataclass(frozen=True)
class TableImport:
    added: int
    updated: int
    unread_columns: list[str]

    def __str__(self) -> str:
        unread = ", ".join(self.unread_columns)
        counts = f"Patients added: {self.added:,}. Already known: {self.updated:,}."
        return f"{counts} Columns not used: {unread}." if unread else counts


@open_to(CLINICIAN)
def list_patients(clinic: Clinic) -> list[Patient]:
    with clinic.reading() as db:
        return patients.everyone(db)


def search(among: Sequence[Patient], typed: str) -> list[Patient]:
    """Those whose name or ID holds every typed word, whatever its case or accents."""
    words = folded(typed).split()
    found = [p for p in among if all(w in folded(f"{p.name} {p.patient_id}") for w in words)]
    return sorted(found, key=lambda patient: folded(patient.display_name))


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


@open_to(CLINICIAN)
def add_patient(clinic: Clinic, patient: Patient) -> None:
    with clinic.changing() as change:
        if other := patients.find(change.db, patient.patient_id):
            where = " in the archive" if other.archived else ""
            raise FieldError("patient_id", f"{other.display_name}{where} already has this ID.")
        save_patient(change, patient)


@open_to(CLINICIAN)
def edit_patient(clinic: Clinic, patient: Patient, seen: Patient | None = None) -> None:
    """`seen` is what the user was shown, here and wherever a save could overwrite another's."""
    with clinic.changing() as change:
        stored = patients.get(change.db, patient.patient_id)
        if seen and seen != stored:
            raise UserError("Someone else has just changed these details. Cancel, and edit again.")
        save_patient(change, patient)


@open_to(CLINICIAN)
def set_archived(clinic: Clinic, patient_id: str, archived: bool) -> None:
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        patients.save(change, replace(patient, archived=archived))
        change.audit("archived" if archived else "restored from the archive", patient.patient_id)


@open_to(CLINICIAN)
def record_assessment(
    clinic: Clinic,
    patient_id: str,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    seen: Sequence[Observation] | None = None,
) -> None:
    with clinic.changing() as change:
        if seen is not None and (new := patients.observations(change.db, patient_id)[len(seen) :]):
            names = dict.fromkeys(FIELDS[each.field].label.lower() for each in new)
            raise ChangedMeanwhileError(f"this assessment ({', '.join(names)})")
        us_units = load_settings(change.db).us_units
        save_answers(change, patients.get(change.db, patient_id), answers, measured_on, us_units)


@open_to(CLINICIAN)
def log_fall(clinic: Clinic, patient_id: str, fall: Fall) -> None:
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        chart = chart_on(patient, patients.observations(change.db, patient_id), patient.today())
        save_answers(
            change, patient, {"fall_log": chart.items("fall_log") | {str(fall)}}, chart.as_of
        )


@open_to(CLINICIAN)
def classify(clinic: Clinic, patient_id: str, field: str, text: str, keys: frozenset[str]) -> None:
    """Says what an entry means, for every patient who has it. Without keys it has no bearing."""
    if unknown := keys - names_for(field).keys():
        raise UserError(f"“{min(unknown)}” is not in StrideRx's list. Choose from the list.")
    entry = read_entry(field, text, {})
    if entry.state is State.QUERY and not keys:
        raise UserError("A query cannot be dismissed for everyone. Remove it from this patient.")
    with clinic.changing() as change:
        meanings.save(change, field, text, keys)
        detail = f"“{text}”: {', '.join(sorted(keys)) or 'no bearing'}"
        change.audit("classified an entry", patients.get(change.db, patient_id).patient_id, detail)


@open_to(CLINICIAN)
def meanings_of(clinic: Clinic, field: str, texts: frozenset[str]) -> Meanings:
    """What the clinic has said of entries that may not be saved yet."""
    with clinic.reading() as db:
        return meanings.of_entries(db, ((field, text) for text in texts))


@open_to(CLINICIAN)
def chart_of(clinic: Clinic, patient_id: str, as_of: date) -> Chart:
    with clinic.reading() as db:
        return chart_on(patients.get(db, patient_id), patients.observations(db, patient_id), as_of)


@open_to(CLINICIAN)
def patient_with(clinic: Clinic, patient_id: str) -> Patient:
    with clinic.reading() as db:
        return patients.get(db, patient_id)


@open_to(CLINICIAN)
def doubtful_columns(clinic: Clinic, path: Path, hints: Hints) -> list[list[str]]:
    """The top of a table, if it has columns that would be ignored or were renamed before."""
    table = read_patients(path, with_remembered(clinic, hints))
    return table.top if table.unread or remembered(clinic, table.top[0]) else []


@open_to(CLINICIAN)
def import_patients(
    clinic: Clinic, path: Path, hints: Hints = NO_HINTS, progress: Progress = silent
) -> TableImport:
    """A blank cell leaves what is stored. If any row is refused, nothing is saved."""
    table = read_patients(path, with_remembered(clinic, hints))
    with clinic.changing() as change:
        known = {patient.patient_id.lower() for patient in patients.everyone(change.db)}
        ids = save_rows(change, table.rows, load_settings(change.db).timezone, None, progress)
    if not ids:
        raise UserError(f"{path.name} has headings but no patients.")
    return TableImport(len(ids - known), len(ids & known), table.unread)


def save_rows(
    change: Change, rows: list[PatientRow], timezone: str, study: str | None, progress: Progress
) -> set[str]:
    """For workflows that hold a transaction of their own. It returns the IDs in lower case."""
    errors: list[str] = []
    seen: dict[tuple[str, object, str], tuple[object, str]] = {}
    for done, row in enumerate(sorted(rows, key=lambda r: r.values.get("measured_on", date.max))):
        progress(done / len(rows), "Saving patients")
        try:
            _check_repeat(row, seen)
            _save_row(change, row, timezone, study)
        except FieldError as error:
            errors.append(f"{row.place}, {error.field}: {error}")
    if errors:
        more = len(errors) - MOST_ERRORS_SHOWN
        rest = [f"…and {more} more."] if more > 0 else []
        raise UserError("\n".join([*errors[:MOST_ERRORS_SHOWN], *rest, "Nothing was saved."]))
    return {patient_id for patient_id, _, _ in seen}


def _check_repeat(row: PatientRow, seen: dict[tuple[str, object, str], tuple[object, str]]) -> None:
    """Rows may share an ID as visits on different dates, but must not contradict each other."""
    patient_id = row.values.get("patient_id", "").lower()
    for name, value in row.values.items():
        visit = None if name in _DETAILS else row.values.get("measured_on")
        first, place = seen.setdefault((patient_id, visit, name), (value, row.place))
        if (
            name != "patient_id"
            and str(first).casefold() != str(value).casefold()
            and first != value
        ):
            raise FieldError(name, f"This patient has another value in {place}.")


def _save_row(change: Change, row: PatientRow, timezone: str, study: str | None) -> None:
    values = row.values
    patient_id = values.get("patient_id", "")
    patient = patients.find(change.db, patient_id) or Patient(patient_id, timezone, study=study)
    details: dict[str, Any] = {name: values[name] for name in _DETAILS if name in values}
    if "timezone" in values:
        details["timezone"] = zone_name(values["timezone"])
    patient = replace(patient, **details)
    save_patient(change, patient)
    lapsed = ("clearance_date", *CLEARANCE_TERMS) if values.get("clearance_lapsed") else ()
    usual, own_dates = (
        values.get("measured_on") or patient.today(),
        _answer_dates(values.get("answer_dates", "")),
    )
    visits: dict[date, dict[str, Answer]] = {}
    for name, value in values.items():
        if name in FIELDS and name not in lapsed:
            visits.setdefault(own_dates.get(name, usual), {})[name] = value
    for day in sorted(visits):
        save_answers(change, patient, visits[day], day)


def _answer_dates(text: str) -> dict[str, date]:
    """As `export patients` writes them, so that an old answer does not come back as a new one."""
    try:
        return {
            name: date.fromisoformat(day)
            for name, day in (each.split("=") for each in text.split(";") if each)
        }
    except ValueError as error:
        raise FieldError(
            "answer_dates", "Write each like resting_hr=2024-03-31, with ; between."
        ) from error


def save_patient(change: Change, patient: Patient) -> None:
    """For workflows that hold a transaction of their own."""
    check_patient(patient)
    old = patients.find(change.db, patient.patient_id)
    if old == patient:
        return
    patients.save(change, patient)
    changed = [name for name, value in vars(old or patient).items() if value != vars(patient)[name]]
    change.audit("edited" if old else "added", patient.patient_id, ", ".join(changed))


def save_answers(
    change: Change,
    patient: Patient,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    us_units: bool = False,
) -> None:
    """For workflows that hold a transaction of their own."""
    check_answers(answers, measured_on, patient.today(), us_units)
    earlier = patients.observations(change.db, patient.patient_id)
    new = observations_of(answers, measured_on)
    if not new or earlier[-len(new) :] == new:
        return
    check_chart(chart_on(patient, [*earlier, *new], measured_on))
    patients.add_observations(change, patient.patient_id, new)
    change.audit(
        "recorded an assessment", patient.patient_id, ", ".join(each.field for each in new)
    )
