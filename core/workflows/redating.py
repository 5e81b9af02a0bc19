"""Answers that were saved while the computer's clock was wrong."""

from datetime import date
from functools import partial

from core.clinical import misdated
from core.clinical.answer_checks import check_answers
from core.clinical.charting import chart_on, observations_of
from core.clinical.table_answers import from_undated
from core.clinical.worse_answer import worse
from core.errors import UserError
from core.formatting import long_date
from core.store import diary, patients
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def redate(clinic: Clinic, patient_id: str, to: date) -> None:
    """Moves the misdated answers, and diary entries dated in the future, to the true day."""
    with clinic.changing() as change:
        patient = patients.get(change.db, patient_id)
        patient_id, today = patient.patient_id, patient.today()
        check_answers({}, to, today)
        chart = chart_on(patient, patients.observations(change.db, patient_id), today)
        if not chart.misdated:
            raise UserError(f"{patient.display_name} has no answers that a wrong clock dated.")
        move = partial(misdated.not_after, today=today, to=to)
        wrong = {(each.field, each.measured_on) for each in chart.misdated}
        patients.move_answers(change, patient_id, wrong, to, move)
        diary.move_back(change, patient_id, today, to)
        moved = {name: move(name, answer) for name, answer in misdated.answers(chart).items()}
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
