"""A patient's days: keeping them current, reading them, and explaining an epoch's level."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.patient import Patient
from core.lifelog.daylog import METHOD_VERSION, DayLog, derive
from core.lifelog.days import Day
from core.lifelog.recording import Recording
from core.lifelog.rules import WearRules
from core.lifelog.timeline import Timeline
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.store import days, diary, events, models, patients, recordings, studies, wear_marks
from core.store.clinic import Change, Clinic
from core.workflows.roles import CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database


def recompute(change: Change, patient: Patient, stored: Sequence[Recording] | None = None) -> None:
    """Works out all of a patient's days again. `stored` saves reading the recordings back, if the
    caller has them all."""
    stored = recordings.load(change.db, patient.patient_id) if stored is None else stored
    marks = wear_marks.of_patient(change.db, patient.patient_id)
    rules = studies.rules_of(change.db, patient.study).wear
    derived = derive(stored, patient.zone, rules, labeller_for(change.db, patient), marks)
    stamp = derivation_of(change.db, patient)
    days.replace(change, patient.patient_id, map(days.packed, derived), stamp)


def labeller_for(db: "Database", patient: Patient) -> Labeller:
    """Returns the level model that is in use, set to the patient's heart."""
    heart = Heart.of(patient, patients.observations(db, patient.patient_id))
    return Labeller(models.in_use(db, "activity", patient.study), heart)


def derivation_of(db: "Database", patient: Patient) -> str:
    """Returns the stamp that the patient's days should have now."""
    return derivation(patient, studies.rules_of(db, patient.study).wear, labeller_for(db, patient))


def derivation(patient: Patient, rules: WearRules, labeller: Labeller) -> str:
    """Returns a stamp that changes with the method, model, zone or rules behind the days."""
    model = f"{labeller.trained.version} {labeller.heart}"
    return f"{METHOD_VERSION} {model} {patient.timezone} {rules}"


def _refreshed(clinic: Clinic, patient_id: str) -> Patient:
    """Every reader of days comes through here, so none sees an old zone, rule or model."""
    with clinic.reading() as db:
        patient = patients.get(db, patient_id)
        stamp = days.derivation(db, patient.patient_id)
        stale = stamp is not None and stamp != derivation_of(db, patient)
    if stale:
        with clinic.changing() as change:
            recompute(change, patient := patients.get(change.db, patient_id))
            change.audit("recomputed days", patient.patient_id)
    return patient


@open_to(CLINICIAN)
def day_summaries(clinic: Clinic, patient_id: str) -> list[Day]:
    """Returns the patient's daily figures, oldest first."""
    patient = _refreshed(clinic, patient_id)
    with clinic.reading() as db:
        return days.summaries(db, patient.patient_id)


@open_to(CLINICIAN)
def day_logs(
    clinic: Clinic, patient_id: str, first: date = date.min, last: date = date.max
) -> list[DayLog]:
    """Returns the patient's days between two dates, with their epochs and minutes."""
    patient = _refreshed(clinic, patient_id)
    with clinic.reading() as db:
        return days.logs(db, patient.patient_id, first, last)


@open_to(CLINICIAN)
def timeline_of(clinic: Clinic, patient_id: str) -> Timeline | None:
    """Returns the patient's timeline, or None without wearable data, workouts or a diary."""
    patient = _refreshed(clinic, patient_id)
    with clinic.reading() as db:
        logs, marks = (
            days.logs(db, patient.patient_id),
            wear_marks.of_patient(db, patient.patient_id),
        )
        entries = diary.of_patient(db, patient.patient_id)
        workouts = events.workouts_of(db, patient)
    if not (logs or entries or workouts):
        return None
    return Timeline(logs, patient.zone, marks, entries, workouts)
