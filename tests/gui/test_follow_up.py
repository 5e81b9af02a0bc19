"""Follow-up by exercise, from the dialog to the next plan."""

import pytest

from core.prescription.tick_diary import Figure
from core.workflows import access
from core.workflows.patients import add_patient
from gui.follow_up.exercises_dialog import ExercisesDialog
from tests.people import FRAIL_FALLER
from tests.plans import ANN, sign


@pytest.mark.slow
def test_four_entries_move_every_ladder_of_the_next_plan(signed_in, clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    signed = sign(clinic, 42, **FRAIL_FALLER).plan.draft.practices
    user = signed_in
    user.patients.refresh()
    user.open(ANN.name)
    user.tab("Follow-up")
    user.click("Enter how they went")
    dialog = user.page.follow_up.findChild(ExercisesDialog)
    assert {each.proposal.text() for each in dialog.answers} == {"Not entered"}
    user.click("All easy")
    dialog.answers[0].pain.setValue(6)
    assert dialog.answers[0].proposal.text().startswith("▼ Go down")
    user.click("Save")

    rows = user.page.follow_up.exercises.rows
    assert [row[2][0] for row in rows] == ["▼", *"▲" * (len(signed) - 1)]
    assert rows[0][3] == "Pain reached 6 of 10."
    user.click("Draft the next plan")
    user.qtbot.waitUntil(lambda: user.page.prescription.draft is not None)
    first = user.page.prescription.draft.practices[0]
    reached = signed[0].stage_in(6)
    assert first.exercise == reached.exercise
    assert (first.load, first.sets * first.amount) < (reached.load, reached.sets * reached.amount)


def tick_diary(user, clinic, typed):
    """Types into the tick diary of a plan of two weeks ago."""
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    sign(clinic, 14)
    user.patients.refresh()
    user.open(ANN.name)
    user.tab("Follow-up")
    user.click("Enter the tick diary")
    for key in typed:
        user.qtbot.keyClicks(user.front.focusWidget(), key)


@pytest.mark.slow
def test_exercises_without_walking_do_not_progress_the_walking(signed_in, clinic):
    user = signed_in
    tick_diary(user, clinic, "3\t\t1\t\t" * 2)
    user.click("Save")
    assert user.sees("Too little is known of the last two weeks' aerobic minutes")
    assert user.sees("The exercises were done on 3 days in week 1 and 3 days in week 2.")
    week = user.page.follow_up.table.rows[-1]
    assert (week[2], *week[4:6]) == ("Minutes unknown; exercises kept", "—", "3 days")

    user.click("Enter the tick diary")
    first, second = (user.front.boxes[week][Figure.MINUTES] for week in (1, 2))
    first.setText("0")
    second.setText("none")
    user.click("Save")
    assert user.sees("Enter the minutes as a total")
    second.setText("0")
    user.click("Save")
    assert user.sees("Proposal: ease")


@pytest.mark.slow
@pytest.mark.parametrize(("days", "proposal"), [(0, "▼"), (1, "●"), (3, "▲")])
def test_walking_does_not_progress_exercises_that_were_not_done(signed_in, clinic, days, proposal):
    user = signed_in
    tick_diary(user, clinic, f"{days}\t10+15+10\t0\t3\t" * 2)
    assert user.sees("= 35")
    user.click("Save")
    assert user.sees("Proposal: progress")
    user.click("Enter the tick diary")
    assert [box.text() for box in user.front.boxes[2].values()] == [str(days), "10+15+10", "0", "3"]
    user.click("Cancel")
    user.click("Enter how they went")
    assert (user.front.answers[0].report is None) == bool(days)
    user.click("All easy")
    assert user.front.answers[0].proposal.text().startswith(proposal)
    user.click("Cancel")
