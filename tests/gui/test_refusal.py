"""A doctor's refusal can be recorded in a visit."""

import pytest

from core.clinical.screening import Decision
from core.prescription.signed import Status
from core.workflows.snapshots import snapshot_of
from tests.gui.test_visit import start as start
from tests.plans import days_ago, sign, tell


@pytest.mark.slow
def test_a_refusal_suspends_the_interim_plan_until_a_later_clearance(start, clinic):
    assert sign(clinic, conditions={"diabetes"}, regular_exerciser=False).plan.interim
    user, tab = start()
    assert tab.controls["clearance_by"].isVisible()  # so that Tab from the date reaches it
    (box := tab.controls["clearance_intensity"]).setCurrentIndex(box.findText("Not cleared"))
    box.activated.emit(box.currentIndex())
    user.wait()
    assert tab.screening.needs.verdict.text() == "Do not start exercise"
    user.click("Save answers")
    assert snapshot_of(clinic, "F1").plans[0].status is Status.SUSPENDED
    tell(clinic, clearance_date=days_ago(0), clearance_intensity="light")
    assert snapshot_of(clinic, "F1").screening.decision is Decision.GO


@pytest.mark.slow
def test_a_reply_is_not_saved_until_it_says_what_the_doctor_allows(start, clinic):
    sign(clinic, conditions={"diabetes"}, regular_exerciser=False)
    user, tab = start()
    tab._questions.enter("clearance_date", days_ago(0))
    tab._questions.enter("clearance_limits", "I would rather she waited for the echo")
    user.wait()
    assert tab.screening.needs.verdict.text() == "Screening incomplete"
    user.click("Save answers")
    assert user.sees("Choose what the doctor allows")
    assert snapshot_of(clinic, "F1").screening.decision is Decision.CLEARANCE_NEEDED
    tab._questions.enter("clearance_intensity", "not_cleared")
    user.click("Save answers")
    assert snapshot_of(clinic, "F1").screening.decision is Decision.HOLD
