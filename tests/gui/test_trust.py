from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog

from core.workflows import backups
from core.workflows.patients import add_patient, list_patients, set_archived
from core.workflows.snapshots import snapshot_of
from gui.patients.removal_dialogs import EraseDialog
from tests.cohorts import enrol
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, tell


@pytest.fixture
def ann(user, clinic):
    add_patient(clinic, ANN)
    tell(clinic, 1, **answers())
    user.window.enter(clinic)
    user.wait()
    user.open(ANN.name)
    return user


def buttons(user):
    return [each.text() for each in user.window.findChildren(QAbstractButton) if each.isVisible()]


@pytest.mark.slow
def test_locking_hides_everything_and_keeps_unsaved_work(ann, qtbot):
    ann.tab("Visit")
    ann.fill(ann.page.assessment.form, resting_hr="81")
    lock_screen = ann.window.lock_screen
    assert lock_screen.idle.interval() == 600_000
    lock_screen.watcher.watch(ann.window.windowHandle())
    lock_screen.idle.setTimerType(Qt.TimerType.PreciseTimer)
    lock_screen.idle.start()
    qtbot.wait(500)
    left = lock_screen.idle.remainingTime()
    qtbot.keyClick(ann.window.windowHandle(), Qt.Key.Key_Shift)
    assert lock_screen.idle.remainingTime() > left  # it started again
    lock_screen.idle.start(1)
    qtbot.waitUntil(lambda: lock_screen.locked)
    assert (ann.sees("Locked"), ann.sees("Fictitious")) == (True, False)
    ann.fill(lock_screen.form, password="a guess")
    ann.click("Unlock")
    assert lock_screen.locked
    ann.fill(lock_screen.form, password=PASSWORD)
    ann.click("Unlock")
    assert ann.page.assessment.form.controls["resting_hr"].text() == "81"


@pytest.mark.slow
def test_an_open_dialog_is_hidden_and_comes_back(ann):
    ann.click("Edit")
    dialog = ann.front
    ann.fill(dialog.form, name="Anne Fictitious")
    ann.window.lock_screen.lock()
    assert (dialog.isVisible(), ann.front) == (False, ann.window)
    ann.fill(ann.window.lock_screen.form, password=PASSWORD)
    ann.click("Unlock")
    ann.click("Save")
    assert ann.page.name.text() == "Anne Fictitious"


@pytest.mark.slow
def test_another_users_answers_are_shown_before_saving_over_them(ann, clinic):
    ann.tab("Visit")
    ann.fill(ann.page.assessment.form, resting_hr="81")
    tell(clinic, conditions={"heart_failure"})
    ann.click("Save answers")
    assert ann.sees("Someone else has just changed this assessment (conditions)")
    ann.click("Save answers")
    chart = snapshot_of(clinic, "F1").chart
    assert (chart.number("resting_hr"), chart.conditions) == (81, {"heart_failure"})


@pytest.mark.slow
def test_an_administrator_adds_a_researcher_who_sees_no_patient(ann, clinic):
    enrol(clinic, "Walkers", 1)
    assert ann.sees("Last backup: within the hour")
    ann.click("Settings")
    settings = ann.window.workspace.settings
    settings.tabs.setCurrentWidget(settings.users)
    ann.click("Add a user")
    ann.fill(ann.front.form, user="bo", password=PASSWORD, again=PASSWORD)
    ann.click("Researcher")
    ann.click("Save")
    settings.tabs.setCurrentWidget(settings.audit)
    ann.wait()
    assert ["ana", "viewed", "F1"] in [row[2:5] for row in settings.audit.table.rows]
    ann.click("Verify")
    assert ann.sees("entries are whole")
    ann.click("Sign out")
    ann.fill(ann.window.sign_in_page.form, user="bo", password=PASSWORD)
    ann.click("Sign in")
    ann.wait()
    assert not {"Patients", "Assess…"} & {*buttons(ann)}
    (row,) = ann.window.workspace.cohort.people.table.rows
    assert (row[0], row[1][0], len(row[1])) == ("—", "P", 13)
    ann.click("Settings")
    assert "Save settings" not in buttons(ann)


@pytest.mark.slow
def test_erasing_and_restoring(ann, clinic, tmp_path, monkeypatch):
    add_patient(clinic, replace(ANN, patient_id="F2", name="Bo Fictitious"))
    backups.save_backup(clinic, tmp_path / "copy.srxbackup")
    set_archived(clinic, "F2", True)
    ann.page._remove_with(EraseDialog)
    ann.fill(ann.front.form, confirm="F1")
    ann.click("Erase")
    assert [each.patient_id for each in list_patients(clinic)] == ["F2"]
    ann.click("Sign out")
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "copy.srxbackup"), "")
    )
    monkeypatch.setattr("gui.sign_in.page.tell", lambda *_: None)
    ann.click("Restore a backup")
    ann.fill(ann.window.sign_in_page.form, user="ana", password=PASSWORD)
    ann.will_answer("Set it aside and restore")
    ann.click("Restore")
    assert [each.name for each in ann.patients.listed] == ["Bo Fictitious"]
