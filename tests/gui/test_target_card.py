"""The editor's two aerobic targets, and the gains that the summary expects."""

import pytest

from core.workflows import access
from core.workflows.drafts import saved_draft
from core.workflows.patients import add_patient
from gui.prescription.tab import SUMMARY
from tests.gui.test_editor import edit, settled, type_goal
from tests.helpers import answers
from tests.plans import ANN, tell

pytestmark = pytest.mark.slow


def editor_for(user, clinic, **given):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    tell(clinic, **answers(**given))
    return edit(user)


def test_one_click_applies_the_networks_target_and_keeps_the_other_edits(signed_in, clinic):
    user, tab = signed_in, editor_for(signed_in, clinic, age=62, regular_exerciser=True)
    target, before = tab.editor.target, tab.draft.stages
    assert (target.pooled.use.text(), target.network.use.text()) == ("In use", "Use")
    assert not user.sees("typically out by")
    user.click("Show their errors")
    assert user.sees("it was typically out by 0.7 days a week, 13 minutes, 11% of heart-rate")

    type_goal(user, "Dance again")
    settled(user)
    at_ten = target.network.words.text()
    target.gain.setValue(5)
    offered = target.network.words.text()
    assert offered != at_ten
    user.press(target.network.use)
    assert "Dance again" in settled(user)
    saved = saved_draft(clinic, "F1").edits.draft
    assert offered == f"{saved.weekly()[-1]}, {len(saved.weekly())} weeks"
    assert saved.wanted_gain == 5
    assert (target.pooled.use.text(), target.network.use.text()) == ("Use", "In use")
    assert not tab.bar.outdated

    user.click("Undo")
    settled(user)
    assert (tab.draft.stages, tab.draft.goal, target.gain.value()) == (before, "Dance again", 10)


def test_a_draft_that_is_out_of_date_stays_so(signed_in, clinic):
    user, tab = signed_in, editor_for(signed_in, clinic, age=62, regular_exerciser=True)
    type_goal(user, "Dance again")
    settled(user)
    tell(clinic, max_minutes=35)
    tab.changed.emit()
    user.wait()
    assert tab.bar.outdated
    tab.editor.target.gain.setValue(5)
    tab.editor.target.network.use.click()
    settled(user)
    assert tab.draft.weekly()[-1].minutes == 35
    assert tab.bar.outdated


def test_at_eighty_there_is_no_target_to_choose_but_there_is_a_gain_in_strength(signed_in, clinic):
    user, tab = signed_in, editor_for(signed_in, clinic, age=80)
    assert not user.sees("Aerobic target")
    assert "23%" not in settled(user)
    tab.views.setCurrentIndex(SUMMARY)
    user.wait()
    assert not user.sees("rose by 23%")
    user.click("Show the working")
    assert user.sees("rose by 23%")
    assert user.sees("Steele et al.")
