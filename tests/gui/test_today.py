"""The Today page, the sidebar and the statuses in the patient list."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from core.readers.diary import DiaryRow
from core.workflows import diary
from core.workflows.accounts import add_user
from core.workflows.notes import notes_of
from core.workflows.patients import add_patient
from tests.gui.steps import button_named
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, days_ago, tell

pytestmark = pytest.mark.slow


def start(user, clinic):
    user.window.enter(clinic)
    user.wait()
    return user.window.workspace.today


def fell(clinic, patient):
    add_patient(clinic, patient)
    diary.add_entry(clinic, patient.patient_id, DiaryRow("I fell in the kitchen", days_ago(1)))


def test_a_call_opens_its_tab_and_is_marked_and_put_back(user, clinic):
    fell(clinic, ANN)
    board = start(user, clinic).board
    user.qtbot.mouseClick(board.calls.rows[0], Qt.MouseButton.LeftButton)
    user.wait()
    assert (user.page.patient_id, user.page.diary.isVisible()) == ("F1", True)

    user.click("Today")
    assert [each.patient_id for each in board.recent.rows] == ["F1"]
    user.click("Mark handled")
    user.click("Mark as handled")
    assert user.sees("Say what was done")
    user.fill(user.front.form, done="Phoned <b>her</b>")
    user.click("Mark as handled")
    assert user.sees("No one needs a call")
    assert user.sees("Done: Phoned <b>her</b>")
    user.click("Undo")
    assert (len(board.calls.rows), board.handled.isVisible()) == (1, False)


def test_a_long_list_is_shown_in_parts_and_anyone_can_be_found(user, clinic):
    for number in range(12):
        fell(clinic, replace(ANN, patient_id=f"F{number}", name=f"Zoë {number:02} " + "Long" * 25))
    today = start(user, clinic)
    assert len(today.board.calls.rows) == 10
    user.click("Show more (2 left)")
    assert len(today.board.calls.rows) == 12
    assert today.board.width() < today.width()
    user.qtbot.keyClicks(today.search, "zoe 07")
    user.qtbot.keyClick(today.search, Qt.Key.Key_Return)
    user.wait()
    assert (user.page.patient_id, user.page.isVisible()) == ("F7", True)


def test_the_list_follows_a_change_to_the_open_patient(user, clinic):
    add_patient(clinic, ANN)
    start(user, clinic)
    user.click("Patients")
    first = user.patients.list.model().index(0)
    assert first.data().endswith("F1, Screening incomplete")
    user.open(ANN.display_name)
    tell(clinic, **answers(systolic=188))
    user.page.reload()
    user.wait()
    assert first.data().endswith("F1, On hold")


@pytest.mark.parametrize(
    ("role", "pages"),
    [
        (
            "clinician",
            ["Today", "Patients", "Classes", "Service", "Settings", "Export help", "Tools"],
        ),
        ("researcher", ["Cohort", "Models", "Settings", "Export help"]),
        ("administrator", ["Service", "Models", "Settings", "Export help"]),
    ],
)
def test_the_sidebar_shows_what_a_role_needs(user, clinic, role, pages):
    add_user(clinic, "bo", PASSWORD, [role])
    user.window.enter(replace(clinic, user="bo"))
    user.wait()
    group = button_named(user, "Settings").group()
    assert [each.text() for each in group.buttons()] == pages
    assert group.checkedButton().text() == pages[0]


def test_a_clinician_reaches_the_cohort_table_under_tools(user, clinic):
    add_user(clinic, "bo", PASSWORD, ["clinician"])
    start(user, replace(clinic, user="bo"))
    tools = button_named(user, "Tools")
    assert [each.text() for each in tools.menu().actions()] == ["Cohort", "Models"]
    tools.menu().actions()[0].trigger()
    user.wait()
    assert (user.window.workspace.cohort.isVisible(), tools.isChecked()) == (True, True)


def test_the_open_patient_is_read_again_after_a_page_that_changes_records(user, clinic):
    add_patient(clinic, ANN)
    start(user, clinic)
    user.open(ANN.display_name)
    user.click("Classes")
    tell(clinic, grip_kg=21)
    user.click("Patients")
    assert user.page.snapshot.chart.number("grip_kg") == 21


def test_an_unanswered_call_is_noted_and_stays_on_the_list(user, clinic):
    fell(clinic, ANN)
    board = start(user, clinic).board
    user.click("Mark handled")
    user.fill(user.front.form, done="Phoned, no answer")
    user.qtbot.keyClick(user.front.form.controls["done"], Qt.Key.Key_Return)
    user.wait()
    assert (len(board.calls.rows), board.handled.isVisible()) == (1, False)
    assert "Phoned, no answer" in notes_of(clinic, "F1")[0][0].text
