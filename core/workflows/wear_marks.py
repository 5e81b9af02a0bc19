"""Marking a stretch as worn or not worn."""

from datetime import datetime

from core.clinical.patient import Patient
from core.errors import FieldError
from core.lifelog import clock
from core.lifelog.wear_marks import WearMark
from core.store import patients, recordings, wear_marks
from core.store.clinic import Change, Clinic
from core.workflows.activity import recompute
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def marks_of(clinic: Clinic, patient_id: str) -> list[WearMark]:
    """Returns a patient's marks, oldest first."""
    with clinic.reading() as db:
        return wear_marks.of_patient(db, patient_id)


@open_to(CLINICIAN)
def mark_wear(clinic: Clinic, patient_id: str, start: datetime, end: datetime, worn: bool) -> None:
    """Marks a stretch as worn or not worn. The times are on the patient's clock."""
    if end <= start:
        raise FieldError("end", "The end must be after the start.")
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        first, last = (
            int(at.replace(tzinfo=patient.zone).timestamp()) // 60 for at in (start, end)
        )
        wear_marks.add(change, patient.patient_id, WearMark(first, last, worn))
        _recompute_near(change, patient, first, last)
        change.audit(
            f"marked as {'worn' if worn else 'not worn'}", patient.patient_id, f"{start} to {end}"
        )


@open_to(CLINICIAN)
def remove_mark(clinic: Clinic, patient_id: str, mark: WearMark) -> None:
    """Removes a mark, and works the days out again."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        wear_marks.remove(change, patient.patient_id, mark.number)
        _recompute_near(change, patient, mark.start, mark.end)
        change.audit(
            "removed a wear mark", patient.patient_id, str(clock.moment(mark.start, patient.zone))
        )


def _recompute_near(change: Change, patient: Patient, start: int, end: int) -> None:
    blocks = recordings.blocks_reached(change.db, patient.patient_id)
    recompute(change, patient, [each for each in blocks if each.sees(start, end)])
