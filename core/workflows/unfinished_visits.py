"""Keeping a visit's answers while they are typed, and moving them into the chart."""

from collections.abc import Mapping, Sequence
from datetime import date

from core.clinical.chart import Observation
from core.clinical.fields import Answer
from core.errors import ChangedMeanwhileError
from core.store import audit, patients, unfinished_visits
from core.store.clinic import Change, Clinic
from core.store.unfinished_visits import UnfinishedVisit
from core.workflows.patients import save_assessment
from core.workflows.roles import CLINICIAN, open_to

EDITED, DISCARDED = "edited an unfinished visit", "discarded an unfinished visit"


@open_to(CLINICIAN)
def unfinished_visit(clinic: Clinic, patient_id: str) -> UnfinishedVisit | None:
    """Returns a patient's unfinished visit, if they have one."""
    with clinic.reading() as db:
        return unfinished_visits.get(db, patient_id)


@open_to(CLINICIAN)
def keep_visit(
    clinic: Clinic, patient_id: str, visit: UnfinishedVisit | None, seen: UnfinishedVisit | None
) -> None:
    """Keeps what has been typed, unchecked and outside the chart, or discards it for None.

    A run of edits by one user gets one audit entry.
    """
    with clinic.changing() as change:
        patient_id = patients.get(change.db, patient_id).patient_id
        _replace(change, patient_id, visit, seen)
        action = EDITED if visit else DISCARDED
        latest = audit.entries(change.db, 1, patient_id=patient_id)
        if [(each["user"], each["action"]) for each in latest] != [(change.user, action)]:
            change.audit(action, patient_id)


@open_to(CLINICIAN)
def finish_step(
    clinic: Clinic,
    patient_id: str,
    answers: Mapping[str, Answer | None],
    measured_on: date,
    seen: Sequence[Observation],
    kept: UnfinishedVisit | None,
) -> None:
    """Checks a step's answers and saves them in the chart, in place of what was `kept` of them."""
    with clinic.changing() as change:
        _replace(change, patient_id, None, kept)
        save_assessment(change, patient_id, answers, measured_on, seen)


def _replace(
    change: Change, patient_id: str, visit: UnfinishedVisit | None, seen: UnfinishedVisit | None
) -> None:
    if unfinished_visits.get(change.db, patient_id) != seen:
        raise ChangedMeanwhileError("this visit")
    unfinished_visits.save(change, patient_id, visit)
