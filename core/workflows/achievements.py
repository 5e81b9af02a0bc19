"""A patient's goal and what they have achieved."""

from core.lifelog.rules import CHILDRENS_TARGET
from core.prescription.achievements import Achievements, achievements_of
from core.prescription.adherence import WeekReport
from core.prescription.draft import Draft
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
    reports: list[tuple[Draft, WeekReport]] = []
    with clinic.reading() as db:
        for done, standing in enumerate(reversed(snapshot.plans)):
            progress(done / len(snapshot.plans), "Adding up the points")
            draft = standing.signed.plan.draft
            reports += ((draft, each) for each in plan_weeks(db, snapshot, standing))
    return achievements_of(snapshot, reports)
