from dataclasses import replace

import pytest

from core.clinical.notes import DischargeReason, NoteKind
from core.errors import UserError
from core.prescription.exercise_review import Done, ExerciseReport, Felt
from core.reports.letter_text import LetterKind
from core.workflows import notes, printing
from core.workflows.access import change_settings
from core.workflows.auditing import audit_trail
from core.workflows.follow_up import record_exercises, record_ticks
from core.workflows.patient_records import merge_patients
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, both_parts, days_ago, sign, tell

FALLER = {"age": 82, "falls_last_year": 2, "walking_aid": True, "aid": "rollator"} | {
    "medications": {"Zopiclone 7.5 mg"},
    "walk_4m_s": 8,
    "up_and_go_s": 19,
}


@pytest.fixture
def clinic(clinic):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def visit(clinic):
    return notes.latest_visit_note(clinic, snapshot_of(clinic, "F1"))


def texts(clinic, patient="F1"):
    return [[each.text for each in versions] for versions in notes.notes_of(clinic, patient)]


def long(days):
    day = days_ago(days)
    return f"{day.day} {day:%b %Y}"


@pytest.fixture
def reviewed(clinic):
    """A faller's review after four weeks, at which a new plan is signed."""
    first = sign(clinic, 28, {"goal": "Walk to the shops"}, **FALLER, grip_kg=14)
    record_ticks(
        clinic, "F1", first.number, {1: both_parts(first, 1, 7), 2: both_parts(first, 2, 0)}
    )
    report = ExerciseReport(days_ago(0), 1, Done.MOST, Felt.HARD, pain=3)
    record_exercises(clinic, "F1", first.number, {0: report}, {})
    sign(clinic, **FALLER | {"walk_4m_s": 6, "up_and_go_s": 18.5, "falls_last_year": 3})
    return clinic


def test_what_was_not_asked_is_not_written_as_absent(clinic):
    assert visit(clinic) is None
    tell(clinic, resting_hr=70)
    text = visit(clinic).text
    for label in ("Heart or lung symptoms", "Conditions", "Medicines", "Walking aid", "Falls"):
        assert f"\n{label}: not asked." in text
    for words in ("pressure: not measured", "falls: not known", "Frailty: not assessed"):
        assert words in text
    assert text.endswith("No plan has been signed.")
    assert "CHANGE" not in text


@pytest.mark.slow
def test_a_review_tells_of_the_plan_that_it_replaced(reviewed):
    text = visit(reviewed).text
    for words in (
        "Blood pressure: 128/78 mmHg.",
        f"Grip: 14 kg on {long(28)} (norm 16 kg or more: not met).",
        "Gait speed: 0.67 m/s",
        f"Gait speed: +0.17 m/s since {long(28)}: meaningfully better.",
        f"Timed Up and Go: -0.5 s since {long(28)}: no meaningful change.",
        "1 new fall since",
        f"plan of {long(28)}: aerobic part, of 4 weeks, 1 kept, 1 short, 2 not known;",
        "exercises, of 4 weeks, 1 kept, 1 short, 2 not known.",
        "- Done on most days, felt too hard, pain 3 of 10: ",
        "Goal: Walk to the shops.",
        f"Signed by Pat Example on {long(0)}. Review by",
    ):
        assert words in text
    assert text.isascii()
    assert "mortality" not in text.lower()


def test_falls_that_were_not_asked_about_are_not_denied(clinic):
    tell(clinic, 20, **answers())
    tell(clinic, resting_hr=72)
    assert f"Falls have not been asked about since {long(20)}." in visit(clinic).text
    tell(clinic, 5, fall_log={str(days_ago(6))})
    assert f"1 new fall since {long(20)}" in visit(clinic).text


def test_a_kept_note_is_never_overwritten_and_knows_when_it_is_outdated(clinic):
    tell(clinic, **answers())
    note = notes.keep_visit_note(clinic, visit(clinic), "Secret first")
    notes.keep_visit_note(clinic, note, "Secret first")
    assert not visit(clinic).outdated
    tell(clinic, systolic=150)
    assert notes.keep_visit_note(clinic, visit(clinic), "Secret second").outdated
    assert not notes.keep_visit_note(clinic, visit(clinic), "Third", rewritten=True).outdated
    assert texts(clinic) == [["Third", "Secret second", "Secret first"]]
    assert "Secret" not in repr(audit_trail(clinic))


@pytest.mark.slow
def test_the_command_prints_no_stale_note_as_the_latest(clinic, commands):
    assert "No visit is recorded" in commands("note", "--patient", "F1", ok=False)
    tell(clinic, 7, **answers())
    notes.keep_visit_note(clinic, visit(clinic), "Last week's words")
    assert commands("note", "--patient", "f1") == "Last week's words\n"
    tell(clinic, 7, systolic=141)
    assert commands.result("note", "--patient", "F1").stdout.startswith("The record has changed")
    assert "141/78" in commands("note", "--patient", "F1", "--rewrite")
    tell(clinic, resting_hr=80)
    printed = commands("note", "--patient", "F1")
    assert printed.startswith(f"Physiotherapy review, {long(0)}")
    assert f"141/78 mmHg ({long(7)})" in printed


def test_versions_follow_a_merge(clinic):
    add_patient(clinic, replace(ANN, patient_id="F2"))
    notes.add_note(clinic, "F1", NoteKind.CALL, "Rang")
    notes.add_note(clinic, "F2", NoteKind.FREE, "Other")
    notes.add_note(clinic, "F1", NoteKind.CALL, "Rang twice", notes.notes_of(clinic, "F1")[0][0])
    with pytest.raises(UserError, match="empty"):
        notes.add_note(clinic, "F1", NoteKind.FREE, " \n")
    merge_patients(clinic, "F2", "F1")
    assert texts(clinic, "F2") == [["Rang twice", "Rang"], ["Other"]]


@pytest.mark.slow
def test_every_letter_and_the_summary_give_the_findings(reviewed, tmp_path):
    outcomes = notes.draft_outcomes(reviewed, snapshot_of(reviewed, "F1"))
    assert f"0.50 m/s on {long(28)}, 0.67 m/s on {long(0)}: meaningfully better" in outcomes
    notes.discharge(reviewed, "F1", DischargeReason.COMPLETED, outcomes)
    now = snapshot_of(reviewed, "F1")
    letters = {kind: printing.letter_document(reviewed, now, kind) for kind in LetterKind}
    for document in (*letters.values(), printing.summary_document(reviewed, "F1")):
        (page,) = pdf_pages(document.pdf)
        for words in ("128/78", "3 in the past", "Frailty", "rollator", "0.67 m/s", "Zopiclone"):
            assert words in page
        assert ("Your reply" in page) == (document is letters[LetterKind.CLEARANCE])
    referral = letters[LetterKind.REFERRAL]
    assert "full falls assessment" in referral.text
    assert "Please review these medicines" in referral.text
    assert "completed the programme" in letters[LetterKind.DISCHARGE].text
    assert len(texts(reviewed)) == 1
    printing.save_document(reviewed, referral, tmp_path / "referral.pdf")
    printing.record_printing(reviewed, referral)
    assert texts(reviewed)[:-1] == [[referral.text]]


def test_an_edit_cannot_remove_the_request_to_see_the_patient_today(clinic):
    tell(clinic, **answers(symptoms={"chest_discomfort"}))
    letter = printing.letter_document(clinic, snapshot_of(clinic, "F1"), body="<b>Hello</b> & bye")
    doctor, sheet = pdf_pages(letter.pdf)
    assert "see this patient today. <b>Hello</b> & bye" in doctor
    assert "see your doctor today" in sheet


@pytest.mark.slow
def test_a_discharge_ends_no_plan_and_can_be_undone(clinic):
    sign(clinic, 7)
    notes.discharge(clinic, "F1", DischargeReason.MOVED, "Did well")
    now = snapshot_of(clinic, "F1")
    assert (now.discharged.reason, now.latest_plan.status) == ("moved", "current")
    assert not now.patient.archived
    with pytest.raises(UserError, match="ana discharged"):
        notes.discharge(clinic, "F1", DischargeReason.MOVED, "")
    notes.undo_discharge(clinic, "F1")
    assert snapshot_of(clinic, "F1").discharged is None
    ((withdrawn, original),) = texts(clinic)
    assert ("withdrawn" in withdrawn, "Did well" in original) == (True, True)


@pytest.mark.slow
def test_a_death_needs_its_date_which_an_undo_withdraws(clinic):
    sign(clinic, 7)
    with pytest.raises(UserError, match="date of death"):
        notes.discharge(clinic, "F1", DischargeReason.DIED, "")
    notes.discharge(clinic, "F1", DischargeReason.DIED, "", days_ago(2))
    assert snapshot_of(clinic, "F1").chart.day("died_on") == days_ago(2)
    assert visit(clinic).visit_on == days_ago(7)
    notes.undo_discharge(clinic, "F1")
    now = snapshot_of(clinic, "F1")
    assert (now.chart.day("died_on"), now.latest_plan.status) == (None, "current")
