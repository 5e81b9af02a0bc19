"""From a real Fitbit export to a printed prescription."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtPdf import QPdfDocument
from PySide6.QtWidgets import QFileDialog

from core.workflows.auditing import audit_trail
from tests.helpers import FITABASE, PASSWORD, pdf_pages, real_data


def assess(user, **values):
    tab = user.page.assessment
    user.fill(tab.form, resting_hr="72", systolic="128", diastolic="78", **values)
    for name in ("symptoms", "contraindications", "conditions", "medications"):
        if not tab.controls[name].none.isChecked():
            user.press(tab.controls[name].none)
    user.click("Save assessment")


@real_data
def test_the_main_job(user, qtbot, monkeypatch, printer):
    user.click("Create your clinic")
    user.fill(
        user.window.entrance.form,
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
    assert user.sees("No wearable data yet")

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
    assess(
        user,
        height_cm="163",
        weight_kg="69",
        smoking="Never",
        regular_exerciser="No",
        walking_aid="No",
        mobility_problem="No",
        falls_last_year="0",
    )
    user.tab("Risk")
    risk = user.page.risk
    assert risk.risk.used_steps
    assert user.sees("Five-year mortality: low")
    assert "Age 68 years" in [step.label for step in risk.chart.steps]

    user.tab("Assessment")
    assert user.page.assessment.date.text().endswith(str(user.page.review.chart.as_of.year))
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
    printed = QPdfDocument()
    printed.load(str(printer))
    assert printed.pageCount() == paper.preview.pages.pageCount() > 1
    assert audit_trail(user.window.workspace.clinic)[0]["action"] == "printed"
