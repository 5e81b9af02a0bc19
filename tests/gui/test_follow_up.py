"""Follow-up by exercise, from the dialog to the next plan."""

import pytest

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
