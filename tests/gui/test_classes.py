from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from core.prescription.attendance import RegisterMark
from core.workflows import access, classes, notes
from core.workflows.cohort.groups import add_to_group
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from gui.classes.results import LAST
from gui.sidebar import PageKey
from tests.classes import class_of_twelve
from tests.helpers import answers
from tests.plans import ANN, days_ago, sign, tell


def open_classes(user):
    user.window.workspace.go_to(PageKey.CLASSES)
    user.wait()
    return user.window.workspace.classes


def choose(user, menu_button, text):
    next(each for each in menu_button.menu().actions() if text in each.text()).trigger()
    user.wait()


def type_in(user, table, keys):
    """Each key goes to the cell's editor, if one is open."""
    for key in keys:
        target = table.indexWidget(table.currentIndex()) or table
        user.qtbot.keyClick(target, {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab}.get(key, key))
        user.qtbot.wait(1)


@pytest.mark.slow
def test_a_class_is_made_and_joining_it_warns(signed_in, clinic):
    add_patient(clinic, ANN)
    page = open_classes(user := signed_in)
    user.click("New class")
    user.fill(user.front.form, group="Friday")
    user.click("Create")
    user.click("Add members")
    user.qtbot.keyClicks(user.front.search, "ann")
    user.wait()
    assert "Must not exercise" in user.front.list.item(0).text()
    user.qtbot.keyClick(user.front.search, Qt.Key.Key_Return)
    asked = user.will_answer("Add anyway")
    user.click("Add 1 member")
    user.wait()
    assert "Ann Fictitious: Never screened." in asked[0]
    assert user.sees("Must not exercise today: 1 of 1")
    user.will_answer("Remove")
    user.click("Remove from the class")
    assert user.sees("No members yet")
    user.will_answer("Delete")
    choose(user, page.more, "Delete")
    assert (user.sees("No classes yet"), classes.class_names(clinic)) == (True, [])


@pytest.mark.slow
def test_a_class_of_twelve_is_run(signed_in, clinic):
    access.change_settings(clinic, {"timezone": "UTC", "clinic_phone": "1", "emergency_phone": "2"})
    class_of_twelve(clinic)
    page = open_classes(user := signed_in)
    table = page.register.table
    assert table.verticalScrollBar().maximum() == 0

    def marks():
        return [page.found.marks(each).get(days_ago(0)) for each in page.found.members]

    user.will_answer(None)
    type_in(user, table, "p")
    user.will_answer("Here, not exercising")
    type_in(user, table, "pa")
    user.click("All present")
    page.refresh()
    user.wait()
    assert marks() == [
        None,
        RegisterMark.NOT_COUNTED,
        RegisterMark.ABSENT,
        *[RegisterMark.PRESENT] * 9,
    ]
    page.register.days.choose(days_ago(7))
    box = table.visualItemRect(table.item(2, 1)).center()
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=box)
    user.click("Back to today")
    assert table.item(2, table.columnCount() - 1).text() == "1 of 1"

    page.tabs.setCurrentWidget(page.programme)
    choose(user, page.programme.remove, "8. ")
    user.click("Add exercises")
    user.qtbot.keyClicks(user.front.search, "shoulder blade")
    user.click("Add this exercise")
    assert [each.name for each in page.found.exercises[7:]] == ["Shoulder blade squeeze"]

    page.tabs.setCurrentWidget(page.results)
    table = page.results.table
    table.setFocus()
    table.setCurrentCell(2, 1)
    type_in(user, table, "6.5\n4\t1")  # Enter passes Bernard, who cannot stand
    user.click("Save results")
    assert user.sees("Nothing was saved. Carmen Delgado: Timed Up and Go cannot be that quick")
    assert (table.currentRow(), table.currentColumn()) == (4, 2)
    type_in(user, table, "11\n")
    table.setCurrentCell(3, 1)
    type_in(user, table, "u\n")
    asked = user.will_answer("Save as typed")
    user.click("Save results")
    assert "Agnes Whitfield, Four-metre walk: Marked absent." in asked[0]
    assert "Bernard Okafor, Four-metre walk: A precaution rules out" in asked[0]
    table.setCurrentCell(4, 9)
    type_in(user, table, "21")
    user.will_answer("Save")
    user.window.workspace.go_to(PageKey.PATIENTS)
    charts = [snapshot_of(clinic, each).chart for each in ("C1", "C2", "C3")]
    assert [each.number("walk_4m_s") for each in charts] == [6.5, 0, 4]
    assert (charts[2].number("up_and_go_s"), charts[2].number("grip_kg")) == (11, 21)


@pytest.mark.slow
def test_a_slip_is_queried_and_what_it_suspends_is_said(signed_in, clinic, monkeypatch):
    access.change_settings(clinic, {"timezone": "UTC", "clinic_phone": "1", "emergency_phone": "2"})
    for patient in (ANN, replace(ANN, patient_id="F2", name="Zoe Invented")):
        add_patient(clinic, patient)
        sign(clinic, 9, patient=patient.patient_id, up_and_go_s=8.1)
    add_to_group(clinic, "Tuesday", ["F1", "F2"])
    page, told = open_classes(user := signed_in), []
    monkeypatch.setattr("gui.classes.results.tell", lambda _, text: told.append(text))
    page.tabs.setCurrentWidget(page.results)
    (table := page.results.table).setCurrentCell(1, 2)
    type_in(user, table, "79\n")
    asked = user.will_answer(None)
    user.click("Save results")
    assert "Zoe Invented, Timed Up and Go: 79 s is far from the last" in asked[0]
    assert snapshot_of(clinic, "F2").chart.number("up_and_go_s") == 8.1
    user.will_answer("Save as typed")
    user.click("Save results")
    user.wait()
    assert "Zoe Invented must now not exercise and has had their plan suspended." in told[0]
    assert table.item(1, 0).text() == "Zoe Invented"
    assert [table.item(at, 2).data(LAST) for at in (0, 1)] == ["8.1", "✓ 79"]


@pytest.mark.slow
def test_a_member_s_page_shows_attendance_and_discharges_them(signed_in, clinic):
    access.change_settings(clinic, {"timezone": "UTC"})
    add_patient(clinic, ANN)
    tell(clinic, 9, **answers())
    add_to_group(clinic, "Tuesday", ["F1"])
    classes.mark_register(clinic, "Tuesday", days_ago(2), {"F1": RegisterMark.PRESENT})
    open_classes(user := signed_in)
    user.click("Open Ann")
    assert user.sees("Tuesday: took part in 1 of 1 session")
    user.page.discharge_action.trigger()
    user.wait()
    user.fill(user.front.form, reason="Completed the programme", goal="Partly met")
    user.front.with_letter.setChecked(False)
    user.click("Discharge")
    assert "The goal was partly met." in notes.notes_of(clinic, "F1")[0][0].text
    assert classes.classes_of(clinic, "F1") == []
