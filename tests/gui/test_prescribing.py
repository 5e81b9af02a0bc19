from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from core.clinical.patient import Patient
from core.workflows import access, prescribing
from core.workflows.patients import add_patient, record_assessment
from core.workflows.snapshots import snapshot_of
from gui.prescription.tab import EDIT, LETTER, SUMMARY
from tests.helpers import answers, pdf_pages

ANN = Patient("F1", "UTC", "Ann Fictitious", sex="female")


@pytest.fixture
def ann(signed_in, clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    record_assessment(clinic, "F1", answers(), ANN.today())
    signed_in.patients.refresh()
    signed_in.open(ANN.name)
    return signed_in


def previewed(user):
    paper = user.page.prescription.paper
    user.qtbot.waitUntil(lambda: paper.document is not None)
    return " ".join(pdf_pages(paper.document.pdf))


@pytest.mark.slow
def test_from_an_assessed_patient_to_paper_in_three_clicks_and_the_printers_own(ann, printer):
    ann.tab("Prescription")
    ann.page.prescription.views.setCurrentIndex(LETTER)
    assert "Request for clearance" in previewed(ann)
    ann.page.prescription.views.setCurrentIndex(SUMMARY)
    previewed(ann)
    ann.click("Sign and print")
    ann.click("Sign")
    assert printer.exists()
    assert ann.page.prescription.history.table.rows[0][1] == "Current"

    ann.tab("Visit")
    ann.qtbot.keyClicks(ann.page.assessment.controls["medications"].search, "Atenolol 25 mg")
    ann.click("Save answers")
    assert ann.sees("Plan suspended")
    ann.tab("Prescription")
    ann.page.prescription.views.setCurrentIndex(2)
    assert "NOT CURRENT" in previewed(ann)


@pytest.mark.slow
def test_edits_show_at_once_outlast_a_tab_change_and_need_a_reason(ann, qtbot, printer):
    ann.tab("Prescription")
    tab = ann.page.prescription
    tab.views.setCurrentIndex(EDIT)
    qtbot.keyClick(tab.editor.aerobic.controls["stages", 0, "minutes"], Qt.Key.Key_Up)
    qtbot.keyClicks(tab.editor.controls[("goal",)], "Walk to the <shops>")
    assert tab.paper.document is None
    ann.tab("Overview")
    ann.tab("Prescription")
    text = previewed(ann)
    assert "Walk for 15 minutes" in text
    assert "Walk to the <shops>" in text
    assert ann.sees("Week 1 is above the suggested")

    ann.click("Sign and print")
    ann.click("Sign")
    assert ann.front.form.errors["reason"].isVisible()
    ann.fill(ann.front.form, reason="Managed 15 minutes today")
    ann.click("Sign")
    assert ann.sees("Managed 15 minutes today")


@pytest.mark.slow
def test_a_template_cannot_bring_in_what_is_ruled_out(ann, clinic, monkeypatch):
    def choose(name):
        menu = tab.starting_points.button.menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(name)).trigger()

    ann.tab("Prescription")
    tab = ann.page.prescription
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("Starter", True))
    choose("Save this plan")
    record_assessment(clinic, "F1", {"falls_last_year": 2}, ANN.today())
    ann.patients.refresh()
    ann.wait()
    choose("Starter")
    ann.qtbot.waitUntil(lambda: ann.sees("above the ceiling"))
    assert tab.paper.document is None


@pytest.mark.slow
def test_a_tick_diary_leads_to_the_next_plan(ann, clinic):
    then = ANN.today() - timedelta(14)
    record_assessment(clinic, "F1", answers(), then)
    earlier = snapshot_of(clinic, "F1", then)
    suggestion = prescribing.suggestion_for(clinic, earlier)
    with clinic.changing() as change:
        prescribing.save_signed(change, earlier, suggestion, suggestion.draft, "Pat")
    ann.patients.refresh()
    ann.tab("Follow-up")
    assert ann.sees("Proposal: hold")
    ann.click("Enter the tick diary")
    for week in (1, 2):
        for box, text in zip(
            ann.front.boxes[week].values(), ("3", "10+10+10", "0", "3"), strict=True
        ):
            ann.qtbot.keyClicks(box, text)
    ann.click("Save")
    assert ann.sees("Proposal: progress")
    ann.click("Draft the next plan")
    assert "Walk for 15 minutes" in previewed(ann)


@pytest.mark.slow
def test_changing_the_date_moves_only_what_was_edited(ann, clinic):
    earlier = ANN.today() - timedelta(5)
    record_assessment(clinic, "F1", answers(symptoms={"chest_discomfort"}, resting_hr=90), earlier)
    ann.patients.refresh()
    ann.tab("Visit")
    tab = ann.page.assessment
    ann.fill(tab.form, walk_6min_m="400")
    tab.date.setText(str(earlier))
    ann.click("Save answers")
    then = ann.page.snapshot.chart_on(earlier)
    assert (then.items("symptoms"), then.number("resting_hr"), then.number("walk_6min_m")) == (
        {"chest_discomfort"},
        90,
        400,
    )


@pytest.mark.slow
def test_an_interim_plan_offers_its_letter_until_that_is_printed(ann, clinic, printer):
    record_assessment(clinic, "F1", {"conditions": frozenset({"type 2 diabetes"})}, ANN.today())
    tab, reminder = ann.page.prescription, "clearance letter has not been printed"
    tab.changed.emit()
    ann.tab("Prescription")
    previewed(ann)
    ann.click("Sign and print")
    ann.click("Sign")
    assert ann.sees(reminder)
    ann.click("Print the letter")
    assert "We gave a gentle interim plan" in previewed(ann)
    tab.views.setCurrentIndex(SUMMARY)
    assert not ann.sees(reminder)
