"""The Today page's lists, and marking their items as handled."""

from dataclasses import replace
from datetime import timedelta

import pytest

from core.clinical.notes import DischargeReason, NoteKind
from core.clinical.patient import Patient
from core.cohort.status import PatientStatus
from core.errors import UserError
from core.readers.diary import DiaryRow
from core.store import notes
from core.store.drafts import Edits
from core.workflows import access, diary, prescribing
from core.workflows.accounts import add_user
from core.workflows.auditing import audit_trail, record_view
from core.workflows.drafts import save_draft
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from core.workflows.today import agenda, mark_handled, statuses, undo_handled
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def calls(clinic):
    return [item.kind for entry in agenda(clinic).calls for item in entry.items]


def handle(clinic, listed="calls"):
    (entry,) = getattr(agenda(clinic), listed)
    mark_handled(clinic, "F1", entry.items, "Phoned her.")


def move_to(monkeypatch, day):
    monkeypatch.setattr(Patient, "today", lambda _: day)


def discharge(clinic, reason):
    with clinic.changing() as change:
        notes.add_discharge(change, "F1", ANN.today(), reason)
        change.audit("discharged", "F1")


def test_a_handled_hold_still_holds_and_can_be_put_back(clinic):
    tell(clinic, **answers(systolic=188))
    ((hold,),) = (entry.items for entry in agenda(clinic).calls)
    assert hold.details == tuple(each.text for each in snapshot_of(clinic, "F1").screening.reasons)
    handle(clinic)
    assert audit_trail(clinic)[0]["action"] == "marked as handled"
    assert calls(clinic) == []
    assert statuses(clinic) == {"F1": (PatientStatus.HOLD, None)}
    ((note, _),) = agenda(clinic).handled
    assert (note.by, note.text) == ("ana", "On hold.\nDone: Phoned her.")

    undo_handled(clinic, "F1", note.number)
    assert (calls(clinic), agenda(clinic).handled) == (["hold"], [])
    with clinic.reading() as db:
        assert [each.kind for each in notes.of_patient(db, "F1")] == [NoteKind.HANDLED] * 2
    with pytest.raises(UserError, match="already been undone"):
        undo_handled(clinic, "F1", note.number)


def test_a_handled_item_stays_handled_as_its_sentence_changes(clinic, monkeypatch):
    tell(clinic, 10, **answers(falls_last_year=2))
    tell(clinic, fall_log={str(days_ago(5))})
    handle(clinic)
    ((_, before),) = agenda(clinic).handled
    move_to(monkeypatch, ANN.today() + timedelta(1))
    ((_, after),) = agenda(clinic).handled
    assert before.items[-1].why != after.items[-1].why
    assert calls(clinic) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        (
            {"fall_log": {str(days_ago(6))}},
            {"fall_log": {str(days_ago(n)) for n in (6, 2)}},
            "setback",
        ),
        ({"falls_last_year": 3}, {"falls_last_year": 4}, "setback"),
        ({"pain_score": 6}, {"pain_score": 8}, "setback"),
        ({"grip_kg": 23}, {"grip_kg": 17}, "setback"),
        ({"systolic": 185}, {"systolic": 195}, "hold"),
        ({"symptoms": {"dizziness"}}, {"symptoms": {"dizziness", "chest_discomfort"}}, "same_day"),
    ],
)
def test_something_new_or_worse_brings_the_patient_back(clinic, first, second, kind):
    sign(clinic, 14, falls_last_year=2, grip_kg=28)
    tell(clinic, **first)
    handle(clinic)
    assert calls(clinic) == []
    tell(clinic, **second)
    assert kind in calls(clinic)


def test_marking_leaves_a_diary_alert_open_and_another_comes_back(clinic):
    tell(clinic, **answers())
    diary.add_entry(clinic, "F1", DiaryRow("I fell in the kitchen", days_ago(2)))
    handle(clinic)
    assert [each.urgent for each in snapshot_of(clinic, "F1").concerns] == [True]
    diary.add_entry(clinic, "F1", DiaryRow("I fell in the garden", days_ago(2)))
    assert calls(clinic) == ["diary"]


def test_what_happened_after_the_page_was_read_is_not_marked(clinic):
    tell(clinic, **answers(systolic=185))
    (seen,) = agenda(clinic).calls
    tell(clinic, systolic=195)
    mark_handled(clinic, "F1", seen.items, "Phoned her.")
    assert calls(clinic) == ["hold"]


@pytest.mark.slow
def test_a_booked_review_comes_back_once_it_is_overdue(clinic, monkeypatch):
    due = sign(clinic, 0).review_on
    for days_left, listed in ((8, 0), (7, 1), (0, 1)):
        move_to(monkeypatch, due - timedelta(days_left))
        assert (len(agenda(clinic).reviews), agenda(clinic).overdue) == (listed, [])
    handle(clinic, "reviews")
    assert agenda(clinic).reviews == []
    move_to(monkeypatch, due + timedelta(1))
    assert (len(agenda(clinic).overdue), calls(clinic)) == (1, [])


@pytest.mark.slow
def test_a_discharged_patient_is_called_only_for_what_cannot_wait(clinic):
    sign(clinic, 50)
    assert len(agenda(clinic).overdue) == 1
    discharge(clinic, DischargeReason.COMPLETED)
    assert agenda(clinic).overdue == []
    assert statuses(clinic) == {"F1": (PatientStatus.DISCHARGED, None)}
    diary.add_entry(clinic, "F1", DiaryRow("Chest pain on the stairs", days_ago(0)))
    assert calls(clinic) == ["diary"]
    discharge(clinic, DischargeReason.DIED)
    assert calls(clinic) == []


def test_the_most_urgent_comes_first_and_recent_patients_are_the_users_own(clinic):
    tell(clinic, **answers(systolic=185))
    add_patient(clinic, replace(ANN, patient_id="F2", name="Zoe Sample"))
    diary.add_entry(clinic, "F2", DiaryRow("I fell in the kitchen", days_ago(1)))
    for patient_id in ("F1", "F2", "F1"):
        record_view(clinic, patient_id)
    found = agenda(clinic)
    assert [each.member.patient_id for each in found.calls] == ["F2", "F1"]
    assert [each.patient_id for each in found.recent] == ["F1", "F2"]
    assert agenda(colleague(clinic, "clinician")).recent == []


def colleague(clinic, role):
    add_user(clinic, "bo", PASSWORD, [role])
    return replace(clinic, user="bo")


def test_an_unsigned_draft_is_listed(clinic):
    tell(clinic, **answers())
    draft = prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1")).draft
    assert agenda(clinic).drafts == []
    save_draft(clinic, "F1", Edits(draft, draft), None)
    assert [member.patient_id for _, member in agenda(clinic).drafts] == ["F1"]


def test_marking_needs_a_clinician_an_item_and_a_note(clinic):
    tell(clinic, **answers(systolic=185))
    (entry,) = agenda(clinic).calls
    for who, items, done, said in (
        (colleague(clinic, "researcher"), entry.items, "Phoned.", "clinician role"),
        (clinic, (), "Phoned.", "Tick"),
        (clinic, entry.items, " ", "Say what was done"),
    ):
        with pytest.raises(UserError, match=said):
            mark_handled(who, "F1", items, done)
    assert calls(clinic) == ["hold"]
