"""How signed plans went: adherence, retests, and the dose to carry on from."""

from functools import partial
from typing import TYPE_CHECKING

from core.errors import ChangedMeanwhileError, FieldError
from core.prescription.adherence import WeekReport, week_reports
from core.prescription.attendance import class_days
from core.prescription.draft import Dose
from core.prescription.exercise_review import Reports
from core.prescription.follow_up import (
    FollowUp,
    follow_up_of,
    next_start,
    plan_to_carry_on,
    retest_of,
)
from core.prescription.minutes_done import Ticks
from core.prescription.retests import Retest
from core.prescription.signed import PlanStanding, SignedPlan
from core.prescription.snapshot import PatientSnapshot
from core.prescription.tick_diary import check_week
from core.progress import Progress, silent
from core.store import days, patients, prescriptions
from core.store.clinic import Clinic
from core.workflows.activity import day_summaries
from core.workflows.roles import ANYONE, CLINICIAN, open_to
from core.workflows.snapshots import read_snapshot

if TYPE_CHECKING:
    from sqlite_utils import Database


@open_to(CLINICIAN)
def follow_up(clinic: Clinic, snapshot: PatientSnapshot, standing: PlanStanding) -> FollowUp:
    """Returns how a signed plan went, and what to do next."""
    with clinic.reading() as db:
        weeks = plan_weeks(db, snapshot, standing)
    return follow_up_of(snapshot, standing, weeks)


def plan_weeks(
    db: "Database", snapshot: PatientSnapshot, standing: PlanStanding
) -> list[WeekReport]:
    """Returns a report for each week of a plan that began while the plan held."""
    signed, standing = standing.signed, snapshot.before_replacement(standing)
    logs = days.logs(db, snapshot.patient.patient_id, signed.signed_on, standing.until)
    ticks = prescriptions.tick_diary(db, signed.number)
    limits, in_class = snapshot.settings.limits, class_days(snapshot.attendance)
    return week_reports(
        standing, snapshot.chart, logs, ticks, limits, snapshot.entries, in_class, snapshot.workouts
    )


@open_to(CLINICIAN)
def carried_on(clinic: Clinic, snapshot: PatientSnapshot) -> tuple[Dose, str] | None:
    """Returns where the next plan starts, from what was lately kept of a plan that still fits."""
    last = plan_to_carry_on(snapshot)
    return next_start(snapshot, follow_up(clinic, snapshot, last)) if last else None


@open_to(CLINICIAN)
def record_ticks(
    clinic: Clinic,
    patient_id: str,
    number: int,
    weeks: dict[int, Ticks | None],
    seen: dict[int, Ticks | None] | None = None,
) -> None:
    """Saves weeks of a tick diary. None removes a week."""
    with clinic.changing() as change:
        plan = _signed(change.db, patient_id, number).plan
        for week, ticks in weeks.items():
            if ticks:
                check_week(week, ticks, plan)
        stored = prescriptions.tick_diary(change.db, number)
        if seen and any(stored.get(week) != seen[week] for week in weeks):
            raise ChangedMeanwhileError("this tick diary")
        for week, ticks in weeks.items():
            prescriptions.save_ticks(change, number, week, ticks)
        change.audit("entered a tick diary", patient_id, f"plan {number}, weeks {sorted(weeks)}")


@open_to(CLINICIAN)
def record_exercises(
    clinic: Clinic, patient_id: str, number: int, reports: Reports, seen: Reports
) -> None:
    """Saves how a plan's exercises went. `seen` is what the user was shown of this before."""
    with clinic.changing() as change:
        practices = _signed(change.db, patient_id, number).plan.draft.practices
        for at, report in reports.items():
            if at not in range(len(practices)) or not 0 <= report.pain <= 10:
                raise FieldError(f"exercise {at}", "Pain is 0 to 10, for an exercise of the plan.")
        if prescriptions.exercise_reports(change.db, number) != seen:
            raise ChangedMeanwhileError("this follow-up")
        prescriptions.save_exercise_reports(change, number, reports)
        change.audit("followed up the exercises", patient_id, f"plan {number}")


def _signed(db: "Database", patient_id: str, number: int) -> SignedPlan:
    plans = prescriptions.of_patient(db, patients.get(db, patient_id))
    return next(each for each in plans if each.number == number)


@open_to(*ANYONE)
def completed_programmes(
    clinic: Clinic, progress: Progress = silent, study: str | None = None
) -> list[Retest]:
    """Returns every programme with a test at its start and a retest, of one study's participants
    or, with None, of the clinic's own patients."""

    def weeks_of(snapshot: PatientSnapshot, standing: PlanStanding) -> list[WeekReport]:
        day_summaries(clinic, snapshot.patient.patient_id)  # works stale days out again
        with clinic.reading() as db:
            return plan_weeks(db, snapshot, standing)

    found: list[Retest | None] = []
    with clinic.reading() as db:
        ids = prescriptions.patients_with_plans(db)
    for done, patient_id in enumerate(ids):
        progress(done / len(ids), "Collecting retests")
        with clinic.reading() as db:
            snapshot = read_snapshot(db, patient_id, [])
        if snapshot.patient.study == study:
            for standing in snapshot.plans:
                found.append(retest_of(snapshot, standing, partial(weeks_of, snapshot, standing)))
    return [each for each in found if each]
