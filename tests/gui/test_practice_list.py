"""A practice's list is imported, and the questions that it left open are asked."""

import pytest
from PySide6.QtWidgets import QFileDialog

from core.clinical.screening import screen
from core.reports import new_record
from core.workflows.patient_tables import import_patients, preview_patients
from core.workflows.patients import classify
from gui.importing.patient_table import import_patient_table
from gui.risk.optional_dialog import OptionalInputsDialog

HEADINGS = (
    "Ref,Name,Date of Birth,Gender,Last review,BP,Pulse,Height (cm),Weight (kg),Smoker,"
    "Active problems,Current medication,eGFR,Usual GP\n"
)
ROW = (
    "{},Ann Fictitious,14-Mar-1951,F,15/12/2024,142/88,76,160,78,No,"
    "Essential hypertension; Zzyzx,Ramipril 5mg,>90,Dr Nobody\n"
)
WITH_ID = HEADINGS.replace("Ref", "EMIS Number")


@pytest.fixture
def start_import(signed_in, clinic, write, monkeypatch):
    def start(text):
        path = str(write(text))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (path, ""))
        import_patient_table(signed_in.window, clinic, list)
        signed_in.wait()

    return start


@pytest.fixture
def ann(signed_in, clinic, write):
    import_patients(clinic, write(WITH_ID + ROW.format("F1")))
    signed_in.patients.refresh()
    signed_in.open("Ann Fictitious")
    return signed_in


@pytest.mark.slow
def test_columns_are_asked_about_once_and_the_record_is_previewed(signed_in, start_import):
    start_import(HEADINGS + ROW.format("F1"))
    assert signed_in.sees("has no column of patient IDs")
    dialog = signed_in.front
    assert [row[0] for row in dialog.table.rows[:3]] == ["Ref", "Usual GP", "Name"]
    flagged = [name for name, each in dialog.choices.items() if "⚠" in each.currentText()]
    assert flagged == ["Ref", "Usual GP"]
    dialog.choices["Ref"].choose("Patient ID")
    signed_in.click("Use these columns")
    signed_in.wait()
    assert signed_in.sees("eGFR “>90” in 1 row")
    ((*_, decision, record),) = signed_in.front.table.rows
    assert decision == "Screening incomplete"
    for words in ("⚠ Zzyzx [not recognised]", "Ramipril 5mg [ACE", "142 mmHg", "eGFR: 90"):
        assert words in record


@pytest.mark.slow
def test_only_the_rows_in_view_are_screened(signed_in, start_import, monkeypatch):
    screened = []
    monkeypatch.setattr(new_record, "screen", lambda *a: screened.append(a) or screen(*a))
    start_import(WITH_ID + "".join(map(ROW.format, range(1, 601))))
    signed_in.click("Use these columns")
    table = signed_in.front.table
    assert 0 < len(screened) < 100
    table.verticalScrollBar().setValue(table.rowViewportPosition(550))
    assert table.rowHeight(550) == table.rowHeight(0) > 28
    assert len(screened) < 150


@pytest.mark.slow
def test_a_preview_reads_entries_as_the_clinic_does(ann, clinic, write):
    classify(clinic, "F1", "conditions", "Zzyzx", frozenset({"asthma"}))
    (record,) = preview_patients(clinic, write(WITH_ID + ROW.format("F2"))).new_records
    assert "Zzyzx [Asthma]" in record.lines[1]


@pytest.mark.slow
def test_a_review_asks_what_was_never_answered_and_risk_leads_there(ann):
    controls = ann.page.assessment.controls
    ann.tab("Visit")
    assert ann.sees("What has changed since 15 Dec 2024?")
    asked = ("walking_aid", "mobility_problem", "medications", "smoking")
    assert [controls[name].isVisible() for name in asked] == [True, True, False, False]
    ann.tab("Risk")
    ann.click("Enter answers for")
    assert controls["mobility_problem"].isAncestorOf(ann.window.focusWidget())
    assert controls["smoking"].isVisible()


@pytest.mark.slow
def test_a_typed_limit_says_what_becomes_of_it(ann, clinic):
    ann.tab("Visit")
    ann.fill(ann.page.assessment.form, egfr="<15")
    assert ann.sees("This is recorded as 14 mL/min")
    ann.click("Save answers")
    assert ann.page.snapshot.chart.number("egfr") == 14
    dialog = OptionalInputsDialog(ann.window, clinic, ann.page.snapshot)
    dialog.open()
    ann.qtbot.keyClicks(dialog.controls["urine_acr_mg_g"], "<3")
    assert ann.sees("This is left unanswered")
    ann.click("Save")
    assert ann.sees("Nothing can be saved")


@pytest.mark.slow
def test_today_says_where_a_review_of_risk_is_found(ann):
    ann.click("Today")
    assert ann.sees("A risk that needs review is shown on the patient's Overview")
