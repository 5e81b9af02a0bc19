"""A merge must never make a patient look safer than either record did."""

from dataclasses import replace

import pytest

from core.errors import UserError
from core.prescription.minutes_done import Ticks
from core.readers.diary import DiaryRow
from core.workflows import access, diary, patient_records
from core.workflows.auditing import audit_trail, verify_audit
from core.workflows.follow_up import record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture(params=[("A", "B"), ("B", "A")], ids="into".join)
def merged(clinic, request):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    for each in "AB":
        add_patient(clinic, replace(ANN, patient_id=each))

    def merge():
        patient_records.merge_patients(clinic, *request.param)
        return snapshot_of(clinic, request.param[0])

    return merge


def test_the_later_clearance_stands_with_its_own_terms(clinic, merged):
    strict = {"clearance_date": days_ago(20), "clearance_intensity": "light", "clearance_hr": 100}
    tell(clinic, 20, "A", **answers(conditions={"angina"}), **strict)
    older = {"clearance_date": days_ago(200), "cleared_symptoms": {"fatigue"}}
    tell(clinic, 2, "B", **answers(conditions={"angina"}), **older)
    assert {k: v for k, v in merged().chart.answers.items() if k.startswith("clear")} == strict


@pytest.mark.slow
def test_a_visit_on_the_same_day_lifts_no_suspension(clinic, merged):
    sign(clinic, 20, patient="A")
    tell(clinic, 10, "A", symptoms={"chest_discomfort"})
    tell(clinic, 10, "B", **answers())
    tell(clinic, 2, "A", symptoms=set())
    found = merged()
    assert (found.screening.decision, found.plans[0].status) == ("clearance_needed", "suspended")


@pytest.mark.slow
def test_a_tick_diary_keeps_each_of_its_figures(clinic, merged):
    weeks = {1: Ticks(move_days=3), 2: Ticks(move_days=0, minutes=(10, 15), effort=3, pain=1)}
    record_ticks(clinic, "A", sign(clinic, 20, patient="A").number, weeks)
    assert merged().ticks == weeks


def test_an_old_event_keeps_its_date_and_the_worse_answers_stay(clinic, merged):
    worse = {"falls_last_year": 3, "walking_aid": True, "angina_hr": 110}
    tell(clinic, 400, "B", **answers(age=67, contraindications={"acute_cardiac_event"}, **worse))
    tell(clinic, 5, "A", **answers(angina_hr=130))
    chart = merged().chart
    assert chart.last_cardiac_event == days_ago(400)
    assert {name: chart.answers[name] for name in worse} == worse


@pytest.mark.slow
@pytest.mark.parametrize(
    ("days", "first", "second", "words"),
    [
        (0, {"systolic": 210}, {}, "“Systolic pressure” on"),
        (9, {"age": 35}, {}, "differ in age"),
        (9, {"conditions": {"heart_failure"}}, {"clearance_date": days_ago(99)}, "does not list"),
    ],
)
def test_what_cannot_be_joined_is_refused_whole(clinic, merged, days, first, second, words):
    tell(clinic, days, "A", **answers(**first))
    tell(clinic, 0, "B", **answers(**second))
    before = [snapshot_of(clinic, each).chart for each in "AB"]
    with pytest.raises(UserError, match=words):
        merged()
    assert [snapshot_of(clinic, each).chart for each in "AB"] == before


def test_a_diary_entry_in_both_counts_once(clinic, merged):
    for each in "AB":
        diary.add_entry(clinic, each, DiaryRow("Swam lengths, 30 min", days_ago(0)))
    assert [week.diary_minutes for week in merged().weeks] == [30]


def test_the_trail_follows_the_person_when_their_old_id_is_given_again(clinic, merged):
    for each in "AB":
        tell(clinic, 0, each, smoking="never")
    kept = merged().patient.patient_id
    (freed,) = {"A", "B"} - {kept}
    add_patient(clinic, replace(ANN, patient_id=freed))
    assert len(audit_trail(clinic, "added", kept)) == 2
    patient_records.erase_patient(clinic, kept)
    assert [each["action"] for each in audit_trail(clinic, patient_id=freed)] == ["added"]
    assert verify_audit(clinic).fault == ""
