"""Each of the three users' jobs, from start to finish, through the window."""

import zipfile
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtPdf import QPdfDocument
from PySide6.QtWidgets import QFileDialog

from core.clinical.patient import Patient
from core.lifelog import clock
from core.workflows.access import change_settings
from core.workflows.auditing import audit_trail
from core.workflows.patients import add_patient
from gui.prescription.tab import EDIT
from tests.core.readers.devices.test_apple_health import AT, ME, record, write
from tests.helpers import FITABASE, PASSWORD, UTC, pdf_pages, real_data
from tests.plans import ANN
from tests.plans import sign as sign_earlier

MONDAY = date(2025, 6, 2)
HISTORY = {
    "height_cm": "163",
    "weight_kg": "69",
    "smoking": "Never",
    "regular_exerciser": "No",
    "walking_aid": "No",
    "mobility_problem": "No",
    "falls_last_year": "0",
    "unsteady": "No",
    "fear_of_falling": "No",
}


@pytest.fixture
def set_today(monkeypatch):
    return lambda day: monkeypatch.setattr(Patient, "today", lambda _: day)


def add_ann(user, born):
    user.click("Add patient")
    given = {"name": "Ann Fictitious", "patient_id": "A-1", "birth_date": born, "sex": "Female"}
    user.fill(user.front.form, timezone="UTC", **given)
    user.click("Save")


def printed_pages(path):
    (printed := QPdfDocument()).load(str(path))
    return printed.pageCount()


def assess(user, listed=(), **values):
    tab = user.page.assessment
    if tab.screening.unchanged.isVisible():
        user.click("Change an answer")
        user.click("Nothing else has changed")
    user.fill(tab.form, resting_hr="72", systolic="128", diastolic="78", **values)
    for name in ("symptoms", "contraindications", "conditions", "medications"):
        control = tab.controls[name]
        if name in listed:
            user.qtbot.keyClicks(control.search, listed[name])
            user.qtbot.keyClick(control.search, Qt.Key.Key_Return)
            user.wait()
        elif not control.none.isChecked():
            user.press(control.none)
    user.click("Save answers")


def apple_zip(folder, brisk_minutes):
    """A week for each entry, up to MONDAY, with that long a walk every morning."""
    rows, first = [], clock.midnight(MONDAY - timedelta(7 * len(brisk_minutes)), UTC) - AT
    for day in range(7 * len(brisk_minutes)):
        start, walk = first + day * clock.DAY, range(600, 600 + brisk_minutes[day // 7])
        for minute in range(420, 1320):
            if minute % 5 == 0:
                rows.append(record("HeartRate", start + minute, 0, 108 if minute in walk else 70))
            if minute in walk or minute % 20 == 0:
                rows.append(record("StepCount", start + minute, 1, 110 if minute in walk else 40))
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        archive.write(write(folder, ME, *rows), "apple_health_export/export.xml")
    return folder / "export.zip"


class Tally:
    """Counts each box that is filled, each click, and each key such as Enter."""

    def __init__(self, user):
        self.user, self.count = user, 0

    def do(self, action, *what):
        self.count += 1
        action(*what)

    def click(self, *texts):
        for text in texts:
            self.do(self.user.click, text)

    def press(self, *widgets):
        for widget in widgets:
            self.do(self.user.press, widget)

    def type(self, box, text):
        """Each key goes to whatever has the focus by then, as a keyboard's does."""
        assert box.isVisible()
        self.do(box.setFocus)
        for character in text:
            self.user.qtbot.keyClicks(box.window().focusWidget(), character)

    def add(self, entries, text):
        self.type(entries.search, text)
        self.do(self.user.qtbot.keyClick, entries.search, Qt.Key.Key_Return)
        self.user.wait()

    def todays_answers(self):
        controls = self.user.page.assessment.controls
        self.press(controls["symptoms"].none, controls["contraindications"].none)
        self.type(controls["resting_hr"], "72")
        self.type(controls["systolic"], "128/78")

    def to_paper(self):
        self.click("Skip to the plan", "Sign and print", "Sign")
        self.count += 1  # Print, in the system's own dialog


@pytest.fixture
def tally(signed_in, clinic):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    return Tally(signed_in)


@pytest.mark.slow
def test_a_first_visit_takes_at_most_30_entries_and_clicks(tally, printer):
    user = tally.user
    tally.click("Add patient")
    form = user.front.form
    for name, text in {"name": "Ann Fictitious", "patient_id": "A-1"}.items():
        tally.type(form.controls[name], text)
    tally.type(form.controls["birth_date"], "5 Apr 1946")
    user.fill(form, sex="Female")
    tally.count += 2  # open the list, and choose
    tally.click("Save")
    tally.do(user.tab, "Visit")
    controls = user.page.assessment.controls
    tally.add(controls["conditions"], "HTN")
    tally.add(controls["medications"], "Amlodipine 5 mg od")
    asked = ("regular_exerciser", "walking_aid", "mobility_problem", "unsteady", "fear_of_falling")
    tally.press(*(controls[name].buttons[False] for name in asked))
    tally.type(controls["falls_last_year"], "0")
    tally.todays_answers()
    tally.press(controls["goals"].boxes["stairs"], controls["equipment"].none)
    tally.to_paper()
    assert printed_pages(printer) > 1
    assert user.page.snapshot.chart.number("diastolic") == 78
    assert tally.count <= 30
    user.click("Write the note")
    assert user.page.tabs.currentWidget() is user.page.notes


@pytest.mark.slow
def test_an_unchanged_review_takes_at_most_12_entries_and_clicks(tally, clinic, printer):
    user = tally.user
    add_patient(clinic, ANN)
    sign_earlier(clinic, 42)
    user.patients.refresh()
    tally.do(user.open, ANN.name)
    tally.do(user.tab, "Visit")
    tally.click("Nothing else has changed", "No new falls")
    tally.todays_answers()
    tally.to_paper()
    assert printed_pages(printer) > 1
    assert [each.signed_on for each in user.page.snapshot.signed][1:] == [ANN.today()]
    assert tally.count <= 12


@pytest.mark.slow
def test_a_clinician_finds_the_bad_week_explains_the_risk_and_prints(
    signed_in, set_today, tmp_path, monkeypatch, printer
):
    user, export = signed_in, apple_zip(tmp_path, (30, 35, 4, 30))
    set_today(MONDAY)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(export)], ""))
    add_ann(user, "5 Apr 1961")
    user.click("Import data")
    user.click("Choose files")
    user.click("Import")
    assert [week.active_minutes for week in user.page.snapshot.weeks][:4] == [210, 245, 28, 210]
    view = user.page.activity.timeline
    for _ in range(2):
        user.qtbot.keyClick(view.weekly, Qt.Key.Key_Left)
    user.wait()
    assert view.dates.text() == "19 May 2025 to 25 May 2025"
    assert user.sees("Week of 19 May 2025: 28 active minutes, from 7 of 7 days")

    user.tab("Visit")
    assess(user, **HISTORY)
    user.tab("Risk")
    assert user.sees("Risk class: low")
    assert user.page.risk.risk.used_steps
    user.click("Summary")
    user.click("Print")
    assert printed_pages(printer) == 1


@pytest.mark.slow
def test_a_physiotherapist_prescribes_for_a_frail_patient_and_progresses(
    signed_in, set_today, printer
):
    def sign(**why):
        user.click("Sign and print")
        if "clinic_phone" in user.front.form.controls:
            user.fill(user.front.form, clinic_phone="555 0100", emergency_phone="911")
            user.click("Save")
        assert user.sees("Before you sign")
        user.click("Continue")
        user.fill(user.front.form, **why)
        user.click("Sign")
        assert printed_pages(printer) > 1
        return user.page.snapshot.plans[0].signed.plan

    user, takes = signed_in, {"conditions": "HTN", "medications": "Bisoprolol 5 mg od"}
    set_today(MONDAY)
    add_ann(user, "31 Mar 1941")
    user.tab("Visit")
    frail = {"walking_aid": "Yes", "falls_last_year": "2", "chair_stands": "5", "up_and_go_s": "17"}
    assess(user, takes, **HISTORY | frail)
    user.tab("Prescription")
    tab = user.page.prescription
    tab.views.setCurrentIndex(EDIT)
    user.qtbot.keyClicks(tab.editor.controls[("goal",)], "Walk to the shops")
    user.press(tab.editor.exercises.rows[0].easier)
    user.qtbot.keyClick(tab.editor.aerobic.controls["stages", 2, "minutes"], Qt.Key.Key_Down)
    user.qtbot.waitUntil(lambda: tab.paper.document is not None)
    first = sign(reason="A slower start")
    assert {week.target.hr_high for week in first.weeks} == {None}  # the drug blunts the pulse
    assert "Walk to the shops" in pdf_pages(tab.paper.document.pdf)[0]

    set_today(MONDAY + timedelta(weeks=6))
    user.patients.refresh()
    user.tab("Follow-up")
    user.click("Enter the tick diary")
    for week in first.weeks[:6]:
        for number in (3, week.days * week.minutes, 1, 3):
            user.qtbot.keyClicks(user.front.focusWidget(), f"{number}\t")
    user.click("Save")
    assert user.sees("Proposal: progress")
    user.click("Draft the next plan")
    user.will_answer("Open the visit")
    user.click("Sign and print")
    assess(user, takes, chair_stands="8")
    user.tab("Prescription")
    start, reached = sign().weeks[0], first.weeks[5]
    assert start.days * start.minutes > reached.days * reached.minutes


@real_data
@pytest.mark.slow
def test_a_researcher_imports_checks_wear_trains_activates_and_exports(
    signed_in, tmp_path, monkeypatch
):
    user, workspace = signed_in, signed_in.window.workspace
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(FITABASE))
    user.click("Cohort")
    user.click("Import a cohort")
    user.click("Choose a folder")
    user.front.study.setCurrentText("Fitabase")
    user.click("Import")
    user.click("Close")
    workspace.cohort.tabs.setCurrentWidget(workspace.cohort.plots)
    user.wait()
    assert workspace.cohort.plots.plot.currentText().startswith("Wear")
    listed = workspace.cohort.people.table.rows
    included = sum(row[-1] == "Yes" for row in listed)
    assert 25 < included < len(listed) == 33

    user.click("Models")
    user.click("Train")
    user.fill(user.front.form, quick="Quick: less searching and fewer repeats")
    user.click("Start")
    user.click("Compare and activate")
    user.click("Activate")
    assert user.sees("In use for study Fitabase")

    user.click("Cohort")
    for at, name in enumerate(("csv", "xlsx")):
        chosen = str(tmp_path / name), ""
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, chosen=chosen: chosen)
        user.click("Export…")
        user.front.suffix.setCurrentIndex(at)
        user.will_answer("OK")
        user.click("Export…")
    days = pd.read_csv(tmp_path / "csv" / "days.csv")
    assert days.patient_id.nunique() == included
    assert {row[0] for row in listed}.isdisjoint(days.patient_id)
    assert openpyxl.load_workbook(tmp_path / "xlsx" / "days.xlsx").active.max_row == len(days) + 1


@real_data
@pytest.mark.slow
def test_from_no_clinic_and_a_real_fitbit_export_to_a_printed_plan(
    user, qtbot, monkeypatch, printer
):
    user.click("Create your clinic")
    user.fill(
        user.window.sign_in_page.form,
        clinic_name="Test Centre",
        timezone="America/New_York",
        user="ana",
        password=PASSWORD,
        again=PASSWORD,
        us_units="Metric (kg, cm, mmol/L)",
    )
    user.click("Create clinic")
    user.click("I have printed it")
    user.click("Open the clinic")

    user.click("Add patient")
    user.fill(
        user.front.form,
        name="Ann Fictitious",
        patient_id="A-1",
        birth_date="31 Mar 1948",
        sex="Female",
    )
    user.click("Save")
    assert not user.sees("Wearable")

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(FITABASE))
    user.click("Import data")
    user.click("Choose a folder")
    dialog = user.front
    assert user.sees("Found data for 33 people. Choose whose to import.")
    row = [cells[0] for cells in dialog.table.rows].index("4388161847")
    assert dialog.table.rows[row][2].startswith("12 Apr 2016 to")
    assert "heart rate (1 min), steps (1 min)" in dialog.table.rows[row][5]
    qtbot.keyClick(dialog.choices[row], Qt.Key.Key_Down)
    user.click("Import")
    assert [patient.patient_id for patient in user.patients.listed] == ["A-1"]

    view = user.page.activity.timeline
    noon = view.map.mapFromScene(view.map.plot.vb.mapViewToScene(QPointF(8.5, 48.5)))
    qtbot.mouseClick(view.map.viewport(), Qt.MouseButton.LeftButton, pos=noon)
    user.wait()
    assert view.explanation.title.startswith("Wed 20 Apr 2016")
    assert user.sees("The device's own level")
    assert view.dates.text() == "20 Apr 2016"

    user.tab("Risk")
    user.click("Last wearable day")
    user.click("Enter answers for")
    assess(user, **HISTORY)
    user.tab("Risk")
    risk = user.page.risk
    assert risk.risk.used_steps
    user.click("Show five-year mortality")
    assert user.sees("Five-year mortality risk: low")
    assert user.sees("of 68 average")
    assert any("steps a day" in step.label for step in risk.chart.steps)

    user.tab("Visit")
    assert user.page.assessment.date.text().endswith(str(user.page.snapshot.chart.as_of.year))
    assess(user)
    user.tab("Prescription")
    assert user.sees("May start exercise")
    paper = user.page.prescription.paper
    assert "DRAFT" in pdf_pages(paper.document.pdf)[0]

    user.click("Sign and print")
    user.fill(user.front.form, clinic_phone="555 0100", emergency_phone="911")
    user.click("Save")
    user.click("Sign")
    assert all(
        words in pdf_pages(paper.document.pdf)[0]
        for words in ("Ann Fictitious", "Signed by ana", "Call 911")
    )
    assert printed_pages(printer) == paper.preview.pages.pageCount() > 1
    assert audit_trail(user.window.workspace.clinic)[0]["action"] == "printed"
