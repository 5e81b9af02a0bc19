import pickle
from datetime import timedelta

import pytest

from core.clinical.patient import Patient
from core.lab.dose.data import read_clinic
from core.prescription.minutes_done import Ticks
from core.progress import silent
from core.workflows import access, prescribing
from core.workflows.follow_up import record_ticks
from core.workflows.patients import add_patient, record_assessment
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers


def complete(clinic, patient, days_ago, before, after, ticked=12):
    """A plan signed with a fitness test, weeks of two ticks, and a retest twelve weeks on."""
    began = patient.today() - timedelta(days_ago)
    record_assessment(clinic, patient.patient_id, answers(vo2max=before), began)
    then = snapshot_of(clinic, patient.patient_id, began)
    suggestion = prescribing.suggestion_for(clinic, then)
    with clinic.changing() as change:
        signed = prescribing.save_signed(change, then, suggestion, suggestion.draft, "Pat Example")
    diary = {w.number: Ticks(minutes=(w.minutes,) * 2) for w in signed.plan.weeks[:ticked]}
    record_ticks(clinic, patient.patient_id, signed.number, diary)
    record_assessment(clinic, patient.patient_id, {"vo2max": after}, began + timedelta(84))


@pytest.mark.slow
def test_programmes_come_from_one_study_or_the_clinic_without_their_ids(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    people = [
        Patient(f"secret-{number}", "UTC", sex="female", study=study)
        for number, study in enumerate([None, "Heart", "Heart"])
    ]
    for gain, patient in enumerate(people, 1):
        add_patient(clinic, patient)
        complete(clinic, patient, 170, 20, 20 + gain)
    complete(clinic, people[2], 85, 23, 27.6)
    complete(clinic, people[0], 85, 21, 30, ticked=0)  # nobody knows what was done
    own, study = (read_clinic(clinic, each, silent) for each in (None, "Heart"))
    assert [(round(each.gain), each.days) for each in own] == [(5, 2)]
    assert sorted((each.person, round(each.gain)) for each in study) == [
        ("0", 10),
        ("1", 15),
        ("1", 20),
    ]
    assert b"secret" not in pickle.dumps([own, study])
