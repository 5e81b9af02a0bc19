from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from core.clinical.notes import NoteKind
from core.workflows import notes
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from gui.workspace import PageKey
from tests.helpers import answers
from tests.plans import ANN, days_ago, tell

pytestmark = pytest.mark.slow


@pytest.fixture
def ann(user, clinic):
    for patient in (ANN, replace(ANN, patient_id="F2", name="Bo Invented")):
        add_patient(clinic, patient)
    tell(clinic, **answers(age=82, falls_last_year=2, walk_4m_s=7))
    user.window.enter(clinic)
    user.window.workspace.go_to(PageKey.PATIENTS)
    user.wait()
    user.open(ANN.name)
    user.tab("Notes")
    return user


def kept(clinic, patient="F1"):
    return [[each.text for each in versions] for versions in notes.notes_of(clinic, patient)]


def choose_letter(user, title):
    actions = user.page.notes.letters.menu().actions()
    next(each for each in actions if each.text().startswith(title)).trigger()
    user.wait()


def test_one_click_copies_and_keeps_and_a_changed_record_offers_a_new_note(ann, clinic):
    editor = ann.page.notes.visit.editor
    editor.appendPlainText("Came with her son.")
    ann.click("Copy note")
    assert kept(clinic) == [[first := QApplication.clipboard().text()]]
    assert ("128/78" in first, first.endswith("her son.")) == (True, True)
    assert not ann.sees("The record has changed")
    tell(clinic, systolic=150)
    ann.page.reload()
    ann.wait()
    assert ann.sees("The record has changed")
    ann.click("Write it again")
    ann.click("Keep")
    assert ("150/78" in editor.text, ann.sees("The record has changed")) == (True, False)
    assert kept(clinic) == [[editor.text, first]]
    ann.click("Open")
    dialog = ann.front
    dialog.versions.setCurrentIndex(1)
    dialog.versions.activated.emit(1)
    assert (dialog.earlier.isVisible(), dialog.earlier.text) == (True, first)
    ann.click("Close")


def test_typed_text_is_kept_for_its_own_patient_on_leaving(ann, clinic):
    tab = ann.page.notes
    tab.new_note.setPlainText("Her son rang.")
    ann.click("Add call")
    assert notes.notes_of(clinic, "F1")[0][0].kind is NoteKind.CALL
    tab.visit.editor.setPlainText("My own words")
    tab.new_note.setPlainText("Half a thought")
    ann.open("Bo Invented")
    assert kept(clinic) == [["Half a thought"], ["My own words"], ["Her son rang."]]
    assert (tab.visit.editor.text, tab.new_note.text, kept(clinic, "F2")) == ("", "", [])
    assert not ann.sees("Her son rang.")


def test_a_referral_prints_as_edited_and_is_kept(ann, clinic, printer):
    choose_letter(ann, "Refer")
    ann.click("Write the letter")
    dialog = ann.front
    assert dialog.editor.text.startswith("Dear Falls service")
    dialog.editor.appendPlainText("She prefers mornings.")
    assert dialog.paper.document is None
    ann.qtbot.waitUntil(lambda: dialog.paper.document is not None, timeout=60_000)
    assert "She prefers mornings." in dialog.paper.preview.pages.getAllText(0).text()
    ann.click("Print")
    ann.click("Close")
    assert printer.exists()
    assert kept(clinic)[0][0].endswith("She prefers mornings.")
    assert ann.sees("Referral")


def test_a_death_asks_for_its_date_then_writes_the_letter_and_can_be_undone(ann, clinic):
    ann.click("Discharge")
    form = ann.front.form
    assert not form.controls["died_on"].isVisible()
    ann.fill(form, reason="Died")
    ann.click("Discharge")
    assert ann.sees("Enter the date of death")
    ann.fill(form, died_on=str(days_ago(0)))
    ann.click("Discharge")
    ann.wait()
    assert "died on" in ann.front.editor.text
    ann.click("Close")
    ann.will_answer("Undo discharge")
    ann.click("Undo discharge")
    now = snapshot_of(clinic, "F1")
    assert (now.discharged, now.chart.day("died_on")) == (None, None)
