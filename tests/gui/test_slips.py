"""What a hurried user might do, and must not lose by."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton

from core.workflows import accounts
from core.workflows.access import recover
from core.workflows.patients import list_patients
from tests.gui.steps import button_named
from tests.gui.test_journeys import add_ann

Key = Qt.Key


@pytest.mark.slow
def test_enter_on_cancel_cancels(signed_in, clinic):
    signed_in.click("Add patient")
    signed_in.fill(signed_in.front.form, patient_id="A-1")
    signed_in.qtbot.keyClick(button_named(signed_in, "Cancel"), Key.Key_Return)
    signed_in.wait()
    assert signed_in.front is signed_in.window
    assert list_patients(clinic) == []


@pytest.mark.slow
def test_a_second_enter_does_not_confirm_what_cannot_be_undone(signed_in, monkeypatch):
    replaced = []
    monkeypatch.setattr(accounts, "replace_recovery_key", replaced.append)
    settings = signed_in.window.workspace.settings
    signed_in.click("Settings")
    settings.tabs.setCurrentWidget(settings.users)
    asked = signed_in.will_answer(None)
    signed_in.click("New recovery key")
    assert (len(asked), replaced) == (1, [])


@pytest.mark.slow
def test_imports_cannot_be_undone_where_there_is_only_a_diary(signed_in):
    add_ann(signed_in, "5 Apr 1961")
    signed_in.tab("Diary")
    signed_in.qtbot.keyClicks(signed_in.page.diary.boxes["text"], "Swam for 30 minutes")
    signed_in.press(next(b for b in signed_in.page.findChildren(QPushButton) if b.text() == "Add"))
    signed_in.tab("Activity")
    signed_in.click("Imports")
    assert not button_named(signed_in, "Undo the selected import…").isEnabled()


@pytest.mark.slow
def test_escape_does_not_lose_a_new_recovery_key(signed_in, clinic):
    settings = signed_in.window.workspace.settings
    signed_in.click("Settings")
    settings.tabs.setCurrentWidget(settings.users)
    signed_in.will_answer("Replace")
    signed_in.click("New recovery key")
    signed_in.qtbot.keyClick(signed_in.front, Key.Key_Escape)
    (shown,) = (each.text() for each in signed_in.front.findChildren(QLabel) if "-" in each.text())
    signed_in.click("I have printed it")
    signed_in.click("Done")
    assert signed_in.front is signed_in.window
    assert recover(clinic.folder, "ana", shown, "a new password").key == clinic.key


@pytest.mark.slow
def test_importing_from_the_list_asks_about_a_symptom_that_is_not_in_the_record(signed_in):
    add_ann(signed_in, "5 Apr 1961")
    signed_in.tab("Visit")
    signed_in.press(signed_in.page.assessment.controls["symptoms"].boxes["dizziness"])
    for action in button_named(signed_in, "Import").menu().actions():
        asked = signed_in.will_answer("Keep editing")
        action.trigger()
        assert "not yet in the record of Ann Fictitious" in asked[0]
        assert signed_in.front is signed_in.window


@pytest.mark.slow
def test_the_tick_diary_offers_every_week(demo):
    demo.tab("Follow-up")
    demo.click("Enter the tick diary")
    assert list(demo.front.boxes) == list(range(1, 14))
    demo.click("Cancel")
