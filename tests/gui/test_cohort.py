import threading
from datetime import timedelta

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from core.clinical.patient import Patient
from core.workflows.cohort import members
from core.workflows.cohort.analysis import CohortPlot
from tests.cohorts import write_merged


@pytest.mark.slow
def test_a_researcher_imports_checks_and_exports(signed_in, tmp_path, monkeypatch):
    user, data = signed_in, write_merged(tmp_path / "Walkers" / "all.csv", 3).parent
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(data))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "set"), ""))
    user.wait()
    user.click("Cohort")
    page = user.window.workspace.cohort
    assert user.sees("No patients yet")
    user.click("Import a cohort")
    user.click("Choose a folder")
    assert user.sees("Found 3 participants")
    user.click("Import")
    assert user.sees("Imported: 3.")
    user.click("Close")
    assert (page.choice.currentText(), user.patients.listed) == ("Study: Walkers", [])
    table = page.people.table
    assert [table.rows[0][at] for at in (0, 4, -1)] == ["P0", "1,440", "Yes"]
    table.setCurrentIndex(table.model().index(0, 4))
    for _ in range(2):
        user.qtbot.keyClick(table, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert [row[0] for row in table.rows] == ["P2", "P1", "P0"]

    user.click("Study rules")
    user.front.numbers["valid_steps"].setValue(1500)
    assert user.front.preset.currentText() == "Our own"
    user.click("Save")
    user.qtbot.keyClicks(page.people.search, "p0")
    assert [row[-1] for row in table.rows] == ["No: needs a valid day"]
    page.tabs.setCurrentWidget(page.plots)
    user.wait()
    assert not page.plots.picture.pixmap().isNull()
    page.plots.plot.choose(CohortPlot.BMI_AGAINST_AGE)
    page.plots.draw()
    user.wait()
    assert user.sees("This plot needs: Age and BMI")
    page.tabs.setCurrentWidget(page.tables)
    user.wait()
    assert user.sees("Baseline characteristics")
    user.click("Export…")
    user.will_answer("OK")
    user.click("Export…")
    assert len(pd.read_csv(tmp_path / "set" / "days.csv")) == 10


@pytest.mark.slow
def test_a_clinician_groups_prints_and_opens_from_the_table(user):
    user.click("Explore a demo")
    user.click("Cohort")
    page = user.window.workspace.cohort
    page.people.filter.setCurrentText("On a plan")
    page.people.filter.activated.emit(0)
    on_a_plan = len(page.people.table.rows)
    user.click("Add to a group")
    user.front.name.setCurrentText("Tuesday")
    user.click("Add")
    page.choice.activated.emit(page.choice.findText("Group: Tuesday"))
    user.wait()
    assert len(page.people.table.rows) == on_a_plan < len(user.patients.listed)
    user.click("Signed handouts")
    assert user.sees("Signed handouts")
    user.click("Close")
    page.people.table.setCurrentIndex(page.people.table.model().index(0, 0))
    name = page.people.table.rows[0][0]
    page.tabs.setCurrentWidget(page.statistics)
    user.wait()
    assert user.sees("Baseline of the")
    page.tabs.setCurrentWidget(page.people)
    user.qtbot.keyClick(page.people.table, Qt.Key.Key_Return)
    user.wait()
    assert (user.page.isVisible(), user.page.name.text()) == (True, name)


@pytest.mark.slow
def test_a_large_clinic_opens_on_yesterdays_rows_and_keeps_the_selection(user, monkeypatch):
    user.click("Explore a demo")
    user.click("Cohort")
    page, yesterday = user.window.workspace.cohort, Patient("", "UTC").today()
    table, may_finish, fresh = page.people.table, threading.Event(), members.members_of
    monkeypatch.setattr(members, "BATCH", 2)
    monkeypatch.setattr(Patient, "today", lambda _: yesterday + timedelta(2))
    monkeypatch.setattr("gui.cohort.page.members_of", lambda *a: may_finish.wait() and fresh(*a))
    page.refresh()
    try:
        user.qtbot.waitUntil(page._dated.isVisible)
        assert not page._export.isEnabled()
        assert not page.tabs.isTabEnabled(page.tabs.indexOf(page.statistics))
        table.selectRow(2)
        chosen = table.chosen
    finally:
        may_finish.set()
    user.wait()
    assert {each.as_of for each in table.listed} == {str(yesterday + timedelta(2))}
    assert (table.chosen, len(chosen)) == (chosen, 1)
    assert page._export.isEnabled()
    assert not user.sees("These figures are from")
