"""Recording conditions, medicines, falls and limits in the window, and what signing then asks."""

from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.clinical.fall_log import Feature
from core.clinical.fields import FIELDS
from core.readers.diary import DiaryRow
from core.workflows import access, diary
from core.workflows.patients import add_patient
from gui.prescription.tab import EDIT
from tests.gui.steps import focus
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture
def visit(signed_in, clinic):
    """Opens Ann's page on a tab, with whatever the test has recorded."""
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)

    def opened(tab, **given):
        tell(clinic, **answers(**given))
        signed_in.patients.refresh()
        signed_in.open(ANN.name)
        signed_in.tab(tab)
        return signed_in

    return opened


def paste(user, control, text):
    QApplication.clipboard().setText(text)
    focus(user, control.search)
    user.qtbot.keyClick(control.search, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()


def previewed(user):
    paper = user.page.prescription.paper
    user.qtbot.waitUntil(lambda: paper.document is not None)
    return " ".join(pdf_pages(paper.document.pdf))


@pytest.mark.slow
def test_the_form_has_every_question(visit):
    assert visit("Visit").page.assessment.controls.keys() == FIELDS.keys() - {"bmi"}


@pytest.mark.slow
def test_a_pasted_list_is_shown_for_confirmation_and_then_signed(visit, printer):
    user = visit("Visit")
    controls = user.page.assessment.controls
    assert not controls["hip_replacement_date"].isVisible()
    paste(user, controls["conditions"], "1. Left THR 2015\n2. No angina\n3. Zorblax syndrome\n")
    paste(user, controls["medications"], "Eliquis 5mg bd\nCo-codamol 30/500 prn")
    assert controls["hip_replacement_date"].isVisible()
    assert all(map(user.sees, ("Reads as absent", "Not recognised", "Anticoagulant: bleeding")))
    user.click("Save answers")
    user.tab("Prescription")
    previewed(user)
    asked = user.will_answer("Open the visit")
    user.click("Sign and print")
    assert asked == ["Before signing, say what “No angina” means."]

    user.will_answer("Does not have it")
    user.click("Say what it means")
    user.click("Say what it means")
    user.click("Remember")
    assert user.sees("Tick what it means")
    user.qtbot.keyClicks(user.front.search, "vertigo")
    user.qtbot.keyClick(user.front.search, Qt.Key.Key_Return)
    user.wait()
    assert user.front.boxes["vertigo"].isChecked()
    user.click("Remember")
    user.tab("Prescription")
    assert "room spins" in previewed(user)
    user.click("Sign and print")
    user.click("Sign")
    assert printer.exists()


@pytest.mark.slow
@pytest.mark.parametrize("text", ["TAVI being discussed", "?TAVI being discussed"])
def test_a_partial_reading_is_never_ticked_or_dropped_unseen(visit, text):
    user = visit("Visit", conditions={text})
    user.click("Say what it means")
    dialog = user.front
    assert user.sees("Not understood: “being discussed”")
    assert not any(box.isChecked() for box in dialog.boxes.values())
    user.click("Remember")
    assert user.sees("Tick what it means")
    user.press(dialog.boxes["aortic_stenosis"])
    user.click("Remember")
    assert user.sees("The entry also names: Aortic valve replacement")
    user.click("Remember")
    assert user.sees("Aortic stenosis · classified by the clinic")


@pytest.mark.slow
def test_a_search_by_code_adds_the_chosen_match(visit):
    user = visit("Visit")
    conditions = user.page.assessment.controls["conditions"]
    focus(user, conditions.search)
    user.qtbot.keyClicks(conditions.search, "g20")
    popup = QApplication.activePopupWidget()
    for pressed in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        user.qtbot.keyClick(popup, pressed)
    user.wait()
    assert conditions.answer() == {"G20 Parkinson's disease"}
    assert user.page.assessment.controls["freezing"].isVisible()


@pytest.mark.slow
def test_a_logged_fall_raises_the_count_and_shows_at_the_top(signed_in, clinic):
    user = signed_in
    add_patient(clinic, ANN)
    tell(clinic, 40, **answers(falls_last_year=1))
    user.patients.refresh()
    user.open(ANN.name)
    user.tab("Visit")
    user.click("Log a fall")
    user.fill(user.front.form, fall_log=str(days_ago(2)))
    user.press(user.front.boxes[Feature.LONG_LIE])
    user.click("Log the fall")
    assert user.page.assessment.controls["falls_last_year"].text() == "2"
    user.click("Save answers")
    assert user.page.concerns.text().startswith("1 new fall")
    assert user.sees("High risk of falls")
    assert user.page.snapshot.screening.same_day


@pytest.mark.slow
def test_signing_asks_what_matters_and_about_written_limits(visit, printer):
    limits = {"clearance_date": days_ago(1), "clearance_limits": "Mind the stairs"}
    user = visit("Prescription", conditions={"aortic_stenosis"}, regular_exerciser=True, **limits)
    assert user.sees("The ceiling is light")
    user.click("Sign and print")
    user.front.controls["aortic_stenosis_grade"].choose("mild")
    user.front.controls["clearance_intensity"].choose("moderate")
    user.click("Continue")
    assert "Steady, 5–6" in previewed(user)
    user.click("Sign and print")
    user.click("Turn them into limits")
    user.press(user.page.assessment.controls["restrictions"].boxes["no_arm_loading"])
    user.click("Save answers")
    user.tab("Prescription")
    assert "push-ups" not in previewed(user)
    user.click("Sign and print")
    user.click("Sign")
    assert user.sees("Confirm that the plan keeps the written limits")
    user.press(user.front.keeps_limits)
    user.click("Sign")
    assert printer.exists()


@pytest.mark.slow
def test_an_interim_plan_without_its_aerobic_part(visit, printer):
    user = visit("Prescription", conditions={"diabetes"})
    tab = user.page.prescription
    tab.views.setCurrentIndex(EDIT)
    user.press(tab.editor.aerobic.controls[("aerobic",)])
    assert "week by week" not in previewed(user)
    user.click("Sign and print")
    user.click("Sign")
    assert tab.history.table.rows[0][1] == "Current, interim"
    user.tab("Follow-up")
    assert user.page.follow_up.table.rows[0][3] == "Exercises alone"


@pytest.mark.slow
def test_a_diary_alert_leads_to_the_log_and_the_next_plan_shows_what_changed(visit, clinic):
    sign(clinic, 14, {"goal": "The shops"})
    words = "walked 10 minutes, got dizzy and fell, hit her head"
    diary.add_entry(clinic, "F1", DiaryRow(words, ANN.today() - timedelta(1)))
    user = visit("Overview", falls_last_year=None)
    assert "tells of: fall" in user.page.concerns.text()
    user.click("Read the diary")
    user.click("Log the fall")
    user.click("Log the fall")
    (fall,) = user.page.snapshot.chart.logged_falls
    assert fall.features == {Feature.HEAD_KNOCK}
    user.tab("Follow-up")
    user.click("Draft the next plan")
    assert "The shops" in previewed(user)
    assert user.sees("is added.")
