"""Workouts and home readings in the window."""

import pytest

from core.workflows import access
from core.workflows.patients import add_patient
from gui.charts.home_readings import HomeChart
from tests.events import bring, minute_of, week_of, weights, workout
from tests.helpers import answers
from tests.plans import ANN, sign, tell

pytestmark = pytest.mark.slow


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def opened(user, clinic):
    user.window.enter(clinic)
    user.wait()
    user.open(ANN.name)


def test_the_overview_gives_the_average_and_charts_it_in_the_clinics_units(user, clinic):
    access.change_settings(clinic, {"us_units": True})
    tell(clinic, **answers(weight_kg=72))
    bring(clinic, [*week_of(150, 90), *weights(70, 70)])
    opened(user, clinic)
    assert user.sees("average 150/90 mmHg, high")
    user.click("Chart home readings")
    at_home, in_clinic = user.front.findChild(HomeChart).plots[1].listDataItems()
    assert [round(each.getData()[1][0]) for each in (at_home, in_clinic)] == [154, 159]
    user.click("Close")


def test_a_log_that_came_alone_can_be_seen_and_undone(user, clinic):
    bring(clinic, week_of(150, 90))
    opened(user, clinic)
    user.tab("Activity")
    assert user.page.activity.findChild(HomeChart).isVisible()
    user.click("Imports")
    user.will_answer("Remove")
    user.click("Undo the selected import")
    user.wait()
    assert user.sees("log of blood pressure")
    user.tab("Overview")
    assert not user.sees("Home blood pressure")


def test_workouts_alone_show_on_the_timeline_and_in_follow_up(user, clinic):
    sign(clinic, 8)
    bring(clinic, [workout(5, 25, "swimming"), workout(2, 30, heart_rate=102)])
    opened(user, clinic)
    user.tab("Activity")
    view = user.page.activity.timeline
    assert len(view.tracks.workouts.opts["x0"]) == 2
    assert user.sees("Workout: 10:00 walking, 30 min, 102 bpm")
    view.explain(minute_of(5, 10))
    user.wait()
    assert user.sees("Workout: 10:00 swimming, 25 min")
    user.tab("Follow-up")
    model = user.page.follow_up.table.model()
    cells = [model.index(1, at).data() for at in range(model.columnCount())]
    assert {"55 min", "Logged workouts"} <= set(cells)
