"""A patient's goal and what they have achieved."""

from datetime import timedelta

from core.lifelog.rules import CHILDRENS_TARGET
from core.prescription.achievements import Achievements, achievements_of
from core.prescription.adherence import WeekReport
from core.prescription.draft import Draft
from core.prescription.signed import PlanStanding
from core.prescription.snapshot import PatientSnapshot
from core.progress import Progress, silent
from core.store.clinic import Clinic
from core.workflows.follow_up import plan_weeks
from core.workflows.patient_page import whole_snapshot
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def achievements(
    clinic: Clinic, snapshot: PatientSnapshot, progress: Progress = silent
) -> Achievements:
    """Returns the patient's goal, streak and points, over every plan that they have had."""
    if snapshot.target is CHILDRENS_TARGET:  # a child earns points in every week, without a plan
        snapshot = whole_snapshot(clinic, snapshot)
    return _counted(clinic, snapshot, snapshot.plans, progress)


@open_to(CLINICIAN)
def recent_achievements(
    clinic: Clinic, snapshot: PatientSnapshot, progress: Progress = silent
) -> Achievements:
    """Returns the same goal and latest weeks as `achievements`, from the recent plans alone. Its
    streak, points and milestones are therefore not the patient's whole score."""
    since = snapshot.as_of - timedelta(snapshot.settings.recent_days)
    earlier = (each for each in snapshot.plans[1:] if each.until >= since)
    return _counted(clinic, snapshot, [*snapshot.plans[:1], *earlier], progress)


def _counted(
    clinic: Clinic, snapshot: PatientSnapshot, plans: list[PlanStanding], progress: Progress
) -> Achievements:
    reports: list[tuple[Draft, WeekReport]] = []
    with clinic.reading() as db:
        for done, standing in enumerate(reversed(plans)):
            progress(done / len(plans), "Adding up the points")
            draft = standing.signed.plan.draft
            reports += ((draft, each) for each in plan_weeks(db, snapshot, standing))
    return achievements_of(snapshot, reports)
