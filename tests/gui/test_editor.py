"""The plan's editor, its picker and its saved drafts."""

from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from core.clinical.demands import Demand
from core.prescription.exercise_selection import in_order, suggested_practices
from core.prescription.programmes import programmes
from core.store.drafts import Edits
from core.workflows import access
from core.workflows.accounts import add_user
from core.workflows.drafts import save_draft, saved_draft
from core.workflows.own_exercises import own_exercises
from core.workflows.patients import add_patient
from gui.patients.removal_dialogs import EraseDialog
from gui.prescription.tab import EDIT
from tests.gui.steps import focus, key
from tests.gui.test_prescribing import previewed
from tests.helpers import PASSWORD, answers, pdf_pages
from tests.people import FRAIL_FALLER
from tests.plans import ANN, tell

pytestmark = pytest.mark.slow


def edit(user):
    user.patients.refresh()
    user.open(ANN.name)
    user.tab("Prescription")
    tab = user.page.prescription
    tab.views.setCurrentIndex(EDIT)
    user.wait()
    return tab


@pytest.fixture
def ann(signed_in, clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    tell(clinic, **answers(**FRAIL_FALLER))
    return signed_in


@pytest.fixture
def tab(ann):
    return edit(ann)


def settled(user):
    """Waits for the preview and the save, and returns the preview's text."""
    tab = user.page.prescription
    user.qtbot.waitUntil(lambda: tab.paper.document is not None and not tab.unsaved, timeout=60_000)
    user.wait()
    return " ".join(" ".join(pdf_pages(tab.paper.document.pdf)).split())


def row_of(tab, ladder):
    return next(each for each in tab.editor.exercises.rows if each.practice.rung().ladder == ladder)


def choose(box, words):
    box.setCurrentIndex(box.findText(words))
    box.activated.emit(box.currentIndex())


def type_goal(user, words):
    user.qtbot.keyClicks(user.page.prescription.editor.controls[("goal",)], words)


def test_one_click_moves_a_rung_the_preview_follows_and_undo_goes_back(ann, tab):
    before, row = tab.draft, row_of(tab, "chair_rise")
    ann.press(row.harder)
    assert "Stand with one hand" in row.name.text()
    settled(ann)
    page = tab.paper.document.pages[tab.editor.exercises.rows.index(row)]
    assert tab.paper.preview.pageNavigator().currentPage() in (page, page + 1)
    assert page > 1

    place = tab.paper.preview.verticalScrollBar().value()
    ann.press(tab.editor.exercises.rows[-1].remove)
    settled(ann)
    assert tab.paper.preview.verticalScrollBar().value() == place
    ann.press(row.more)
    (scroll := tab.editing.area.verticalScrollBar()).setValue(200)
    ann.click("Undo")
    ann.click("Undo")
    assert scroll.value() == 200
    assert row_of(tab, "chair_rise").details.isVisible()
    assert tab.draft == tab.editor.draft == before


def test_details_reach_the_paper_in_the_clinics_units(ann, clinic):
    access.change_settings(clinic, {"us_units": True})
    row = row_of(edit(ann), "front_of_thigh")
    ann.press(row.more)
    controls = row.details.controls
    choose(controls[("load",)], "3 lb")
    choose(controls[("side",)], "Left")
    controls[("hold",)].setValue(4)
    controls[("times_a_day",)].setValue(2)
    controls[("steps",)].setPlainText("Kick <b>gently</b>.")
    ann.wait()
    ann.press(row.details.stage_controls[("progresses",)])
    text = settled(ann)
    for words in ("3 lb", "left side only", "4 seconds", "2 times a day", "Kick <b>gently</b>."):
        assert words in text
    assert "3 lb · hold 4 s · left side · 2 times a day" in row.dose.text()
    assert row.practice.later == ()
    ann.click("Use the library's steps")
    assert "Kick" not in settled(ann)


def test_a_later_stage_is_edited_added_and_put_back(ann, tab):
    row = row_of(tab, "chair_rise")
    usual = row.practice
    ann.press(row.more)
    stages = row.details.stage_controls
    stages[0, "sets"].setValue(4)
    ann.press(stages[1, "remove"])
    ann.press(stages[("add",)])
    assert row.practice in tab.draft.practices
    assert (row.practice.later[0].sets, row.practice.later[1]) == (4, usual.later[2])
    assert row.practice.later[-1].week > usual.later[-1].week
    ann.click("Use the usual stages")
    assert row.practice == usual


def test_too_few_minutes_for_a_faller_are_pointed_out(ann, tab):
    assert not ann.sees("wanted against falls")
    for row in tab.editor.exercises.rows[2:]:
        ann.press(row.remove)
    assert ann.sees("under the 90 wanted against falls")


def test_the_picker_adds_several_by_keyboard_but_nothing_ruled_out(ann, clinic):
    tell(clinic, restrictions={"no_floor"})
    tab = edit(ann)
    before = {each.exercise for each in tab.draft.practices}
    ann.click("Add exercises")
    picker = ann.front

    def tick(words):
        focus(ann, picker.search)
        picker.search.setText(words)
        key(ann, Qt.Key.Key_Down)
        key(ann, Qt.Key.Key_Space)

    tick("arm and leg reach")
    assert ann.sees("Ruled out: getting on to the floor")
    tick("band row")
    assert ann.sees("Not known to be at home: band")
    tick("seated rowing")
    key(ann, Qt.Key.Key_Return)
    practices = tab.draft.practices
    assert {each.exercise for each in practices} - before == {"band_row", "seated_row"}
    assert practices == in_order(practices)
    assert "Band row" in settled(ann)


def test_a_row_is_swapped_and_a_programme_replaces_the_exercises(ann, tab):
    row = row_of(tab, "chair_rise")
    ann.press(row.more)
    ann.click("Swap it")
    ann.front.search.setText("seated rowing")
    ann.click("Swap")
    keys = [each.exercise for each in tab.draft.practices]
    assert ("seated_row" in keys, "sit_to_stand" in keys) == (True, False)
    assert tab.draft.practices == in_order(tab.draft.practices)

    (menu := tab.starting_points.button.menu()).aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == "Bone health").trigger()
    assert tab.draft.practices == suggested_practices(tab.editor.ability, programmes()["bones"])


def test_the_clinics_own_exercise_is_confirmed_and_filtered(ann, clinic, tmp_path, monkeypatch):
    tell(clinic, conditions={"osteoporosis"})
    tab = edit(ann)
    Image.new("RGB", (900, 600), "red").save(photo := tmp_path / "photo.png")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(photo), ""))
    ann.click("Add exercises")
    ann.click("New exercise")
    ann.fill(ann.front.form, name="Sweep <the> floor", steps="Sweep.")
    ann.click("Choose a photo")
    ann.press(ann.front.confirmed)
    ann.press(ann.front.demands[Demand.SPINAL_FLEXION])
    ann.click("Save")
    assert ann.sees("Confirm its demands")
    ann.press(ann.front.confirmed)
    ann.click("Save")
    assert ann.sees("Ruled out: bending the spine")

    ann.click("Edit…")
    ann.press(ann.front.demands[Demand.SPINAL_FLEXION])
    ann.press(ann.front.confirmed)
    ann.click("Save")
    ann.click("Add this exercise")
    assert "Sweep <the> floor" in settled(ann)
    shown = row_of(tab, "").grab().toImage().pixelColor(36, 36)
    assert shown.red() > 200 > shown.green()

    ann.click("Add exercises")
    ann.front.search.setText("sweep the")
    ann.will_answer("Remove")
    ann.click("Remove…")
    assert own_exercises(clinic) == {}


def test_equipment_suggests_again_and_keeps_the_edits(ann, tab, clinic):
    ann.press(row_of(tab, "chair_rise").harder)
    assert row_of(tab, "front_of_thigh").practice.load
    ann.click("Equipment and goals")
    ann.press(ann.front.controls["equipment"].none)
    ann.click("Save")
    settled(ann)
    assert ann.page.snapshot.chart.answers["equipment"] == frozenset()
    assert not row_of(tab, "front_of_thigh").practice.load
    assert row_of(tab, "chair_rise").practice.exercise == "one_hand_stand"
    assert not ann.sees("The suggestion has changed")
    ann.press((row := row_of(tab, "front_of_thigh")).more)
    choose(row.details.controls[("load",)], "1 kg")
    assert ann.sees("Not known to be at home: ankle weights")


def test_print_size_language_and_the_carers_page_are_set_in_place(ann, tab):
    ann.press(tab.editor.controls[("carer_page",)])
    (scroll := tab.editing.area.verticalScrollBar()).setValue(place := scroll.maximum())
    focus(ann, size := tab.editor.controls[("print_size",)])
    choose(size, "22 points")
    settled(ann)
    assert tab.editor.controls[("print_size",)].hasFocus()
    assert scroll.value() == place
    choose(tab.editor.controls[("language",)], "Spanish")
    settled(ann)
    found = ann.page.snapshot.chart.answers
    assert (found["print_size"], found["language"], tab.draft.carer_page) == (22, "es", True)


def test_the_weeks_after_the_review_are_printed_on_request(ann, tab):
    assert "These pages stop at week 6" in previewed(ann)
    ann.press(tab.editor.controls[("print_all_weeks",)])
    settled(ann)
    assert ("These pages stop" in previewed(ann), "Week 7, " in previewed(ann)) == (False, True)


def test_a_draft_is_saved_unasked_and_outlasts_a_sign_out(ann, tab, clinic):
    type_goal(ann, "Shops")
    settled(ann)
    assert saved_draft(clinic, "F1").edits.draft.goal == "Shops"
    type_goal(ann, " again")
    ann.click("Sign out")
    add_user(clinic, "bo", PASSWORD, ["clinician"])
    ann.window.enter(replace(clinic, user="bo"))
    tab = edit(ann)
    assert tab.draft.goal == "Shops again"
    assert ann.sees("Unsigned draft, saved by ana on")
    ann.will_answer("Discard")
    ann.click("Discard")
    settled(ann)
    assert (saved_draft(clinic, "F1"), tab.editor.draft.goal) == (None, "")


def test_an_erased_patients_draft_does_not_pass_to_the_next_with_their_id(ann, tab, clinic):
    type_goal(ann, "Shops")
    ann.page._remove_with(EraseDialog)
    ann.fill(ann.front.form, confirm="F1")
    ann.click("Erase")
    add_patient(clinic, ANN)
    tell(clinic, **answers())
    assert edit(ann).draft.goal == ""


@pytest.mark.parametrize(("choice", "goal"), [("Use theirs", "Theirs"), ("Keep mine", "Mine")])
def test_two_users_choose_whose_draft_stands(ann, tab, clinic, choice, goal):
    save_draft(clinic, "F1", Edits(replace(tab.draft, goal="Theirs"), tab.draft), None)
    type_goal(ann, "Mine")
    ann.qtbot.waitUntil(lambda: ann.sees("Someone else has changed"), timeout=60_000)
    assert saved_draft(clinic, "F1").edits.draft.goal == "Theirs"
    ann.wait()
    ann.click(choice)
    settled(ann)
    assert saved_draft(clinic, "F1").edits.draft.goal == tab.editor.draft.goal == goal


def test_signing_never_deletes_a_draft_unseen(ann, tab, clinic):
    theirs = save_draft(clinic, "F1", Edits(replace(tab.draft, goal="Theirs"), tab.draft), None)
    tab._confirm_signing()
    ann.click("Sign")
    assert ann.sees("Someone else has just changed this draft")
    assert saved_draft(clinic, "F1") == theirs
    ann.click("Cancel")
    assert tab.draft.goal == "Theirs"


def test_a_new_limit_is_announced_and_the_old_draft_opens_for_mending(ann, tab, clinic):
    ann.press(row_of(tab, "chair_rise").harder)
    type_goal(ann, "Shops")
    settled(ann)
    tell(clinic, restrictions={"seated_only"})
    tab = edit(ann)
    assert ann.sees("The suggestion has changed")
    assert tab.paper.document is None
    ann.click("Update the draft")
    (barred,) = (e for e in tab.editor.exercises.rows if e.warning.text().startswith("Ruled out"))
    assert barred is row_of(tab, "chair_rise")
    assert ann.sees("Check your edits to “Stand with one hand”")
    ann.press(barred.remove)
    assert "Shops" in settled(ann)


def test_signing_an_outdated_draft_says_what_is_new(ann, tab, clinic):
    type_goal(ann, "Shops")
    settled(ann)
    tell(clinic, chair_stands=3)
    edit(ann)
    asked = ann.will_answer("Update the draft")
    ann.click("Sign and print")
    assert "“Sit to stand”" in asked[0]
    assert row_of(tab, "chair_rise").practice.amount == 3
