"""A long record opens on its latest part, and a save that must wait leaves the window running."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from core.clinical.notes import NoteKind
from core.clinical.patient import Patient
from core.progress import silent
from core.readers.diary import DiaryRow
from core.workflows.diary import add_rows
from core.workflows.notes import notes_of, save_note
from core.workflows.patients import add_patient
from core.workflows.unfinished_visits import unfinished_visit
from gui import tasks
from tests.plans import ANN, days_ago, wear

pytestmark = pytest.mark.slow
BEA = Patient("F2", "UTC", "Bea Fictitious")


@pytest.fixture
def ann(signed_in, clinic):
    for patient in (ANN, BEA):
        add_patient(clinic, patient)
    signed_in.patients.refresh()
    return signed_in


def test_earlier_days_entries_and_notes_are_one_click_away(ann, clinic, monkeypatch):
    monkeypatch.setattr("core.workflows.patient_page.LONG_RECORD", 3)
    for ago in (400, 3):
        wear(clinic, ago, [30, 30])
        add_rows(clinic, "F1", [DiaryRow("swam for 30 minutes", days_ago(ago))], [""], silent)
    with clinic.changing() as change:
        for number in range(10):
            save_note(change, "F1", NoteKind.CALL, f"Call {number}.")
    ann.open(ANN.name)
    ann.tab("Diary")
    assert len(ann.page.diary.table.items) == 1
    ann.tab("Activity")
    view = ann.page.activity.timeline
    assert view.timeline.first_date == days_ago(3)
    ann.click("Show earlier")
    assert (view.timeline.first_date, ann.sees("Shown from")) == (days_ago(400), False)
    ann.click("Days")
    assert len(ann.page.activity.days.rows) == len(ann.page.snapshot.days) >= 4
    ann.tab("Diary")
    assert len(ann.page.diary.table.items) == 2
    ann.tab("Notes")
    assert (ann.sees("Call 9."), ann.sees("Call 0.")) == (True, False)
    ann.click("Show earlier notes")
    assert ann.sees("Call 0.")


def test_saves_that_wait_behind_another_writer_lose_nothing(ann, clinic, monkeypatch):
    monkeypatch.setattr(tasks, "NOTICE_SECONDS", 0)
    ann.open(ANN.name)
    ann.tab("Visit")
    form = ann.page.assessment.form
    with clinic.changing():
        ann.fill(form, resting_hr="71")
        form.controls["resting_hr"].returnPressed.emit()  # it would never return if it blocked
        ann.fill(form, resting_hr="72")
    ann.tab("Notes")
    assert unfinished_visit(clinic, "F1").typed == {"resting_hr": "72"}

    ann.page.notes.new_note.setPlainText("Typed for Ann.")
    (writer := clinic.changing()).__enter__()

    def finish_once_the_window_says_why():
        if notice := QApplication.activeModalWidget():
            assert not notice.findChildren(QPushButton)
            timer.stop()
            writer.__exit__(None, None, None)

    timer = QTimer(ann.window, interval=5, timeout=finish_once_the_window_says_why)
    timer.start()
    ann.open(BEA.name)
    assert (ann.page.patient_id, notes_of(clinic, "F2")) == ("F2", [])
    assert notes_of(clinic, "F1")[0][0].text == "Typed for Ann."
