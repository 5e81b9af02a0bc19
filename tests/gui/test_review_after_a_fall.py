"""A review of someone with fragile bones who has just fallen."""

import pytest

from core.formatting import long_date
from gui.assessment.step_bar import Step
from tests.gui.steps import focus
from tests.gui.test_visit import start as start
from tests.helpers import answers
from tests.plans import days_ago, sign, tell

pytestmark = pytest.mark.slow
BONES = {"conditions": {"osteoporosis"}}


def test_a_logged_fall_answers_what_it_can_and_asks_about_pain(start, clinic):
    sign(clinic, 28, **BONES)
    user, tab = start()
    user.click("Log a fall")
    user.fill(user.front.form, fall_log=long_date(days_ago(5)).rsplit(" ", 1)[0])
    assert user.sees(f"Taken as {long_date(days_ago(5))}")
    user.click("Could not get up")
    user.click("Log the fall")
    assert tab.controls["fall_could_not_rise"].answer() is True
    assert not user.sees("as recorded on")
    user.fill(tab.form, resting_hr="70", systolic="128", diastolic="78")
    user.press(tab.controls["symptoms"].none)
    user.press(tab.controls["contraindications"].none)
    user.click("Nothing else has changed")
    for pain, verdict in {
        False: "Do not progress: reassess",
        True: "Do not start exercise",
    }.items():
        user.press(tab.controls["fall_pain"].buttons[pain])
        assert tab.screening.needs.verdict.text() == verdict


def test_signing_after_a_fall_is_deliberate_and_hides_nothing(start, clinic, printer):
    tell(clinic, 60, up_and_go_s=16)
    sign(clinic, 28, up_and_go_s=11, **BONES)
    tell(clinic, **answers(falls_last_year=1, fall_log={str(days_ago(5))}, **BONES))
    user, tab = start()
    user.tab("Prescription")
    user.click("Sign and print")
    assert user.sees("New pain since the fall")
    user.click("Continue")
    user.click("Sign")
    assert user.sees("tick this to sign")
    user.press(user.front.reassessed)
    user.click("Sign")
    assert len(user.page.snapshot.signed) == 2
    user.tab("Visit")
    assert tab.screening.needs.verdict.text() == "Do not progress: reassess"
    assert tab.steps.buttons[Step.FOLLOW_UP].accessibleName().endswith("Follow up, done")
    user.tab("Overview")
    assert all(map(user.sees, ("after a fall", "Fell 5 days ago", "Before the fall")))
    assert not user.sees("Better")


def test_pressure_is_tested_first_by_typing_and_stops_the_tests_at_once(start, clinic):
    tell(clinic, **answers(falls_last_year=2))
    user, tab = start()
    user.click("Next: Test")
    focus(user, tab.tests.list)
    for character in "142/78":
        user.qtbot.keyClicks(user.window.focusWidget(), character)
    user.fill(tab.form, standing_systolic="116", standing_diastolic="68")
    assert not user.sees("needs a doctor today")
    user.press(tab.controls["standing_symptoms"].buttons[True])
    assert user.sees("needs a doctor today")
    assert tab.controls["falls_checked"].boxes["standing_pressure"].isChecked()
    user.click("Save answers")
    chart = user.page.snapshot.chart
    assert chart.pressure_drops == {"systolic": 26, "diastolic": 10}
    assert "falls_checked" not in chart.answers


def test_the_overview_shows_a_test_that_was_never_managed(start, clinic):
    tell(clinic, **answers(five_rises_s=0))
    user, _ = start()
    user.tab("Overview")
    assert all(map(user.sees, ("Five chair rises", "Unable")))
    assert not user.sees("Chair stand")


def test_an_exercise_is_headed_by_the_step_that_was_reached(start, clinic):
    practices = sign(clinic, 28).plan.draft.practices
    user, _ = start()
    user.tab("Follow-up")
    user.click("Enter how they went")
    at = next(at for at, each in enumerate(practices) if each.stages[-1].exercise != each.exercise)
    row, last = user.front.answers[at], practices[at].stages[-1]
    row.step.choose(last.week)
    assert row.heading.text() == f"{at + 1}. {practices[at].rung(last).name}"
    user.click("Cancel")
