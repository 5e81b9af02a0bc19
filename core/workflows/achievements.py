"""A patient's goal and what they have achieved."""

from core.prescription.achievements import Achievements, achievements_of
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows.follow_up import follow_up
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def achievements(clinic: Clinic, snapshot: PatientSnapshot) -> Achievements:
    """Returns the patient's goal, streak and points, over every plan that they have had."""
    reports = (
        (standing.signed.plan.draft, report)
        for standing in reversed(snapshot.plans)
        for report in follow_up(clinic, snapshot, standing).weeks
    )
    return achievements_of(snapshot, reports)
