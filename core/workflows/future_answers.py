"""Answers that were saved while the computer's clock ran ahead."""

from dataclasses import replace
from datetime import date
from functools import partial

from core.clinical.chart import chart_on, check_answers, observations_of
from core.clinical.fall_log import read_fall
from core.clinical.fields import FIELDS, Answer, Kind
from core.clinical.table_answers import from_undated
from core.clinical.worse import worse
from core.errors import UserError
from core.spelling import long_date
from core.store import diary, patients
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def redate(clinic: Clinic, patient_id: str, to: date) -> None:
    """Moves every answer and diary entry that is dated in the future to the day of the visit."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        patient_id, today = patient.patient_id, patient.today()
        check_answers({}, to, today)
        ahead = chart_on(patient, patients.observations(change.db, patient_id), today).future
        if not ahead:
            raise UserError(f"{patient.display_name} has no answers that are dated in the future.")
        move = partial(_not_after, today=today, to=to)
        patients.move_answers_back(change, patient_id, today, to, move)
        diary.move_back(change, patient_id, today, to)
        moved = {e.field: move(e.field, e.answer) for e in ahead if e.answer is not None}
        # Whoever answered since could not see these findings, so did not mean to remove them.
        stored = patients.observations(change.db, patient_id)
        findings = {
            n: answer for n, answer in moved.items() if worse(n, answer, answer) is not None
        }
        if isinstance(found := findings.get("contraindications"), frozenset):
            # An acute event keeps its own date, or it would seem to have happened again.
            findings["contraindications"] = found - {"acute_cardiac_event"}
        hidden = from_undated(findings, chart_on(patient, stored, today), stored)
        patients.add_observations(change, patient_id, observations_of(hidden, today))
        change.audit("corrected a date", patient_id, f"{', '.join(moved)}: to {long_date(to)}")


def _not_after(name: str, answer: Answer, today: date, to: date) -> Answer:
    if isinstance(answer, date):
        return to if answer > today else answer
    if isinstance(answer, frozenset) and FIELDS[name].kind is Kind.FALLS:
        falls = map(read_fall, answer)
        return frozenset(str(replace(fall, on=to) if fall.on > today else fall) for fall in falls)
    return answer
