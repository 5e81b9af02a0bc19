"""Answers that were saved while the clock was a year out."""

from dataclasses import replace

import pytest

from core.clinical.patient import Patient
from core.cohort.scope import Scope
from core.progress import silent
from core.readers.diary import DiaryRow
from core.workflows import access, diary
from core.workflows.cohort.members import members_of
from core.workflows.patients import add_patient, save_answers
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture
def clinic(clinic, monkeypatch):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    sign(clinic, 30)
    ahead = days_ago(-365)
    with monkeypatch.context() as fast:
        fast.setattr(Patient, "today", lambda _: ahead)
        tell(clinic, symptoms={"chest_discomfort"}, conditions={"angina"}, fall_log={str(ahead)})
        diary.add_rows(clinic, "F1", [DiaryRow("felt dizzy on my walk", ahead)], [""], silent)
    return clinic


@pytest.mark.slow
def test_they_are_raised_and_screening_does_not_say_go(clinic, commands):
    tell(clinic, **answers())
    found = commands.prescribed("F1")
    assert (found["decision"], found["same_day"], found["interim"]) == ("incomplete", True, None)
    assert "in the future" in found["reasons"][0]
    assert "symptoms: chest" in found["reasons"][0]
    assert snapshot_of(clinic, "F1").latest_plan.status == "suspended"
    assert "wrong clock" in str(members_of(clinic, Scope())[0].attention)


@pytest.mark.slow
def test_a_past_date_is_reviewed_as_it_was(clinic):
    assert snapshot_of(clinic, "F1", days_ago(10)).screening.decision == "go"


@pytest.mark.slow
def test_correcting_the_date_brings_the_findings_back(clinic, commands):
    tell(clinic, 1, **answers())
    commands("patients", "redate", "--patient", "f1", "--to", days_ago(5))
    found = snapshot_of(clinic, "F1")
    assert (found.chart.misdated, found.screening.decision) == ((), "clearance_needed")
    assert found.chart.has("angina")
    assert [fall.on for fall in found.chart.logged_falls] == [days_ago(5)]
    assert [entry.on for entry in found.entries] == [days_ago(5)]
    again = commands("patients", "redate", "--patient", "F1", "--to", days_ago(5), ok=False)
    assert "no answers" in again


@pytest.mark.slow
def test_an_export_keeps_their_findings(commands):
    (row,) = commands.exported("patients").to_dict("records")
    assert (row["symptoms"], row["conditions"]) == ("chest_discomfort", "angina")


@pytest.mark.slow
def test_a_slow_clock_hides_no_reading(clinic, commands):
    add_patient(clinic, Patient("F2", "UTC", sex="female"))
    tell(clinic, 30, "F2", **answers())
    tell(clinic, 400, "F2", systolic=215)
    assert commands.prescribed("F2")["decision"] == "go"

    behind = days_ago(365)
    with clinic.changing() as change:
        slow = replace(change, at=f"{behind}T10:00:00+00:00")
        save_answers(slow, snapshot_of(clinic, "F2").patient, {"systolic": 215}, behind)
    found = commands.prescribed("F2")
    assert found["decision"] == "incomplete"
    assert "systolic pressure: 215" in found["reasons"][0]
    commands("patients", "redate", "--patient", "F2", "--to", days_ago(1))
    assert commands.prescribed("F2")["decision"] == "hold"
