"""A patient's days: keeping them current, reading them, and explaining an epoch's level."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from core.clinical.patient import Patient
from core.lifelog.blocks import DayBlock
from core.lifelog.clock import moment
from core.lifelog.daylog import METHOD_VERSION, DayLog
from core.lifelog.days import Day
from core.lifelog.rules import WearRules
from core.lifelog.timeline import Timeline
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.prescription.snapshot import PatientSnapshot
from core.progress import Progress, silent
from core.store import days, models, patients, recordings, studies, wear_marks
from core.store.clinic import Change, Clinic
from core.workers import shared_out
from core.workflows.block_jobs import BlockJob, changed_blocks
from core.workflows.roles import CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database

Reached = tuple[Patient, Sequence[DayBlock] | None]  # as `recompute` takes them


def recompute(change: Change, patient: Patient, blocks: Sequence[DayBlock] | None = None) -> None:
    """Brings a patient's days up to date. `blocks` are all that a change can have reached, if the
    caller knows. Of those, only the ones whose data or marks now differ are worked out again."""
    recompute_all(change, [(patient, blocks)])


def recompute_all(change: Change, reached: Sequence[Reached], progress: Progress = silent) -> None:
    """Does as `recompute` for several patients, each given once. Any spare workers help."""
    jobs = (job for at, each in enumerate(reached) for job in _block_jobs(change, *each, at))
    done = 0
    for job, blocks in shared_out(changed_blocks, jobs):
        done = max(done, job.place)
        progress(done / len(reached), f"Saving {done + 1} of {len(reached)}")
        days.save_blocks(change, job.patient_id, blocks, job.stamp)


def _block_jobs(
    change: Change, patient: Patient, blocks: Sequence[DayBlock] | None, place: int
) -> Iterator[BlockJob]:
    db, patient_id = change.db, patient.patient_id
    rules, labeller = studies.rules_of(db, patient.study).wear, labeller_for(db, patient)
    stamp = derivation(patient, rules, labeller)
    digests = days.block_digests(db, patient_id, stamp)
    if blocks is None or not digests:
        blocks = recordings.blocks_reached(db, patient_id)
    days.save_blocks(change, patient_id, (), stamp)  # older days go, even if no block is left
    how = patient.zone, rules, labeller, wear_marks.of_patient(db, patient_id)
    for block in blocks:
        stored = recordings.history(db, patient_id, *block.with_margins)
        yield BlockJob(patient_id, stamp, block, stored, digests, how, place)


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
def timeline_of(clinic: Clinic, snapshot: PatientSnapshot) -> Timeline | None:
    """Returns the timeline of a snapshot's days, or None without wearable data, workouts or a
    diary."""
    patient, since = snapshot.patient, snapshot.since
    with clinic.reading() as db:
        logs = days.logs(db, patient.patient_id, since)
        marks = wear_marks.of_patient(db, patient.patient_id)
    entries = [each for each in snapshot.entries if each.on >= since]
    workouts = [w for w in snapshot.workouts if moment(w.start, patient.zone).date() >= since]
    if not (logs or entries or workouts):
        return None
    return Timeline(logs, patient.zone, marks, entries, workouts)
