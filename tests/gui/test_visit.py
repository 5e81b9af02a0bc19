"""The guided visit: what it asks, what it keeps, its clocks, and where it leads."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from core.cohort.status import status_of
from core.errors import UserError
from core.prescription.signed import Status
from core.store.unfinished_visits import UnfinishedVisit
from core.workflows import access
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from core.workflows.unfinished_visits import keep_visit, unfinished_visit
from gui.assessment import clock
from gui.assessment.step_bar import Step
from tests.gui.steps import focus, key
from tests.helpers import answers
from tests.plans import ANN, days_ago, sign, tell

pytestmark = pytest.mark.slow


@pytest.fixture
def start(signed_in, clinic):
    """Opens Ann's Visit tab, once the test has recorded her past."""
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)

    def opened():
        signed_in.patients.refresh()
        signed_in.open(ANN.name)
        signed_in.tab("Visit")
        return signed_in, signed_in.page.assessment

    return opened


@pytest.fixture
def time(monkeypatch):
    """The clocks' time in seconds, as a list of one that the test moves on."""
    monkeypatch.setattr(clock, "monotonic", lambda: now[0])
    now = [0.0]
    return now


def test_a_first_visit_shows_what_matters_and_records_nothing_unasked(start):
    user, tab = start()
    controls = tab.controls
    assert not any(controls[name].isVisible() for name in ("can_walk", "fall_injury", "died_on"))
    user.press(controls["walking_aid"].buttons[True])
    assert all(controls[name].isVisible() for name in ("can_walk", "aid"))
    user.press(controls["symptoms"].boxes["chest_discomfort"])
    assert tab.screening.needs.verdict.text() == "Medical clearance needed"
    assert "Symptoms" not in tab.screening.missing
    user.click("More questions")
    assert controls["died_on"].isVisible()
    user.click("Save answers")
    assert user.page.snapshot.chart.answers == {
        "walking_aid": True,
        "symptoms": {"chest_discomfort"},
    }


def test_a_review_dates_last_times_answers_only_once_they_are_confirmed(start, clinic):
    sign(clinic, 42)
    user, tab = start()
    assert (tab.controls["resting_hr"].text(), tab.controls["symptoms"].answer()) == ("", None)
    user.fill(tab.form, resting_hr="70", systolic="128", diastolic="78")
    user.press(tab.controls["symptoms"].none)
    user.press(tab.controls["contraindications"].none)
    user.click("Skip to the plan")
    assert user.sees("Still needed: what has changed, new falls.")
    assert tab.screening.needs.verdict.text() == "Screening incomplete"
    dates = user.page.snapshot.chart.dates
    assert (dates["medications"], dates["falls_last_year"]) == (days_ago(42), days_ago(42))
    user.click("Nothing else has changed")
    user.click("No new falls")
    assert tab.screening.needs.verdict.text() == "May start exercise"
    user.click("Next: Test")
    user.click("Next: Follow up")
    assert user.page.tabs.currentWidget() is user.page.follow_up
    dates = user.page.snapshot.chart.dates
    assert (dates["medications"], dates["falls_last_year"]) == (ANN.today(), ANN.today())
    user.press(user.page.follow_up.steps.buttons[Step.TEST])
    assert tab.tests.isVisible()


def test_half_typed_answers_are_kept_never_act_and_stop_a_signature(start, clinic):
    add_patient(clinic, replace(ANN, patient_id="F2", name="Bea Fictitious"))
    sign(clinic, 0)
    user, tab = start()
    user.fill(tab.form, resting_hr="7", weight_kg="6x")
    user.qtbot.waitUntil(lambda: unfinished_visit(clinic, "F1") is not None)
    assert tab.screening.needs.verdict.text() == "May start exercise"
    user.open("Bea Fictitious")
    assert tab.controls["resting_hr"].text() == ""
    assert snapshot_of(clinic, "F1").latest_plan.status is Status.CURRENT
    with pytest.raises(UserError, match="unfinished visit"):
        sign(clinic, 0)
    user.open(ANN.name)
    assert [tab.controls[name].text() for name in ("resting_hr", "weight_kg")] == ["7", "6x"]
    user.tab("Prescription")
    assert user.sees("An unfinished visit")
    user.tab("Visit")
    user.will_answer("Discard")
    user.click("Discard")
    assert unfinished_visit(clinic, "F1") is None
    user.tab("Prescription")
    assert not user.sees("An unfinished visit")


def test_an_earlier_days_unfinished_visit_keeps_its_date_and_units(start, clinic):
    typed = {"weight_kg": "150", "symptoms": [], "unsteady": True}
    keep_visit(clinic, "F1", UnfinishedVisit(days_ago(3), typed, us_units=True), None)
    user, _ = start()
    assert user.sees("This is the unfinished visit of")
    user.click("Save answers")
    chart = user.page.snapshot.chart
    assert chart.number("weight_kg") == pytest.approx(68.04, abs=0.01)
    assert chart.dates == dict.fromkeys(typed, days_ago(3))


def test_a_result_survives_its_rounding_on_the_form(start, clinic):
    tell(clinic, 0, urine_acr_mg_g=100)
    user, tab = start()
    assert tab.controls["urine_acr_mg_g"].text() == "11.3"
    user.fill(tab.form, resting_hr="70")
    user.click("Save answers")
    assert user.page.snapshot.chart.answers == {"urine_acr_mg_g": 100, "resting_hr": 70}


def test_a_colleagues_unfinished_answers_are_shown_and_not_overwritten(start, clinic):
    user, tab = start()
    keep_visit(clinic, "F1", UnfinishedVisit(ANN.today(), {"unsteady": True}, False), None)
    user.fill(tab.form, resting_hr="70")
    user.qtbot.waitUntil(lambda: user.sees("Someone else has just changed this visit"))
    user.click("Save answers")
    assert user.page.snapshot.chart.answers == {"unsteady": True, "resting_hr": 70}


def test_space_times_a_test_and_never_fires_from_a_box(start, clinic, time):
    tell(clinic, 42, **answers(walk_4m_s=5.0))
    user, tab = start()
    user.click("Next: Test")
    controls, tests = tab.controls, tab.tests
    clocks = {panel.protocol.fields[0]: panel.clock for panel in tests.panels}

    def run(field, seconds, stop=True):
        tests.choose(field)
        focus(user, tests.list)
        key(user, Qt.Key.Key_Space)
        time[0] += seconds
        if stop:
            key(user, Qt.Key.Key_Space)
        user.qtbot.waitUntil(lambda: not clocks[field].running)

    run("feet_together_s", 14, stop=False)
    run("tandem_s", 9.96)
    run("walk_4m_s", 4.2)
    run("walk_4m_s", 4.6)
    assert user.sees("last time 5 s")
    assert user.sees("a substantial gain")
    run("chair_stands", 30, stop=False)
    assert controls["chair_stands"].hasFocus()
    user.qtbot.keyClicks(controls["chair_stands"], "9 ")
    assert not clocks["chair_stands"].running
    tests.choose("semi_tandem_s")
    clocks["semi_tandem_s"].toggle()
    tests.choose("five_rises_s")  # the stance is left, so it must not be recorded as held
    time[0] += 20
    assert not clocks["semi_tandem_s"].running
    user.click("Unable")
    user.click("Save answers")
    chart = user.page.snapshot.chart
    assert {name: chart.answers[name] for name, on in chart.dates.items() if on == chart.as_of} == {
        "feet_together_s": 10,
        "tandem_s": 9.9,
        "walk_4m_s": 4.2,
        "chair_stands": 9,
        "five_rises_s": 0,
    }


def test_a_test_that_a_precaution_forbids_is_warned_of(start, clinic):
    tell(clinic, **answers(restrictions={"seated_only"}))
    user, tab = start()
    user.click("Next: Test")
    for field, forbidden in {"up_and_go_s": True, "grip_kg": False}.items():
        tab.tests.choose(field)
        user.wait()
        assert user.sees("Do not do this test") is forbidden


def test_the_next_plan_after_a_fall_says_to_reassess(start, clinic):
    sign(clinic, 28)
    tell(clinic, **answers(falls_last_year=1))
    user, _ = start()
    user.tab("Follow-up")
    user.click("Draft the next plan")
    assert user.sees("Do not progress: reassess")
    assert not user.sees("May start exercise")


def test_answering_moves_no_button_sideways_and_never_the_one_in_use(start, clinic):
    user, tab = start()
    controls = tab.controls

    def place(name):
        return controls[name].mapTo(user.window, QPoint())

    names = ("regular_exerciser", "walking_aid", "unsteady", "fear_of_falling")
    before = [place(name) for name in names]
    user.fill(tab.form, falls_last_year="3")
    user.press(controls["walking_aid"].buttons[True])
    assert controls["fall_blackout"].isVisible()
    assert [place(name) for name in names] == before

    box = controls["contraindications"].boxes["recent_fracture"]
    tab.screening.area.ensureWidgetVisible(box)
    focus(user, box)
    before = place("contraindications")
    user.press(box)
    assert controls["fracture_date"].isVisible()  # in a card above
    assert place("contraindications") == before


def test_other_patients_are_hidden_from_the_visit_until_the_list_is_asked_for(start):
    user, _ = start()
    assert not user.patients.list.isVisible()
    user.tab("Prescription")
    assert not user.patients.list.isVisible()
    user.click("Patient list")
    assert user.patients.list.isVisible()
    assert user.page.isVisible()


def test_a_false_start_loses_nothing_and_a_far_result_is_confirmed(start, clinic, time):
    tell(clinic, 42, **answers(up_and_go_s=18))
    user, tab = start()
    user.click("Next: Test")
    tab.tests.choose("up_and_go_s")
    user.fill(tab.form, up_and_go_s="17.1")
    for seconds, shown in {1.1: "17.1", 4: "4"}.items():
        user.click("Start")
        time[0] += seconds
        user.click("Stop")
        assert tab.controls["up_and_go_s"].text() == shown
    asked = user.will_answer("Go back")
    user.click("Save answers")
    assert "far from the last result" in asked[0]
    user.click("Use 17.1 s")
    user.click("Save answers")
    assert user.page.snapshot.chart.number("up_and_go_s") == 17.1


def test_a_year_will_do_for_an_operation(start, clinic):
    tell(clinic, conditions={"hip replacement"})
    user, tab = start()
    user.fill(tab.form, hip_replacement_date="spring")
    assert user.sees("That is not a date")
    user.fill(tab.form, hip_replacement_date="2019")
    assert user.sees("Taken as 31 Dec 2019")
    user.click("Save answers")
    assert str(user.page.snapshot.chart.day("hip_replacement_date")) == "2019-12-31"


def test_the_list_of_tests_shows_the_whole_of_a_long_result(start, clinic):
    tell(clinic, 0, **answers(chair_stands=12))
    user, tab = start()
    user.click("Next: Test")
    tests = tab.tests.list
    (long,) = tests.findItems("30-second chair stand: 12 in 30 s", Qt.MatchFlag.MatchExactly)
    assert tests.visualItemRect(long).width() <= tests.viewport().width()


@pytest.mark.slow
def test_a_fall_on_a_blood_thinner_asks_about_the_head_and_a_yes_is_an_emergency(start, clinic):
    tell(clinic, medications={"Apixaban"})
    user, tab = start()
    knock = tab.controls["fall_head_knock"]
    assert not knock.isVisible()
    user.fill(tab.form, falls_last_year="1")
    user.wait()
    user.press(knock.buttons[True])
    assert user.sees("Go to emergency care now")
    assert user.sees("Needs emergency care")
    user.click("Save answers")
    assert "Go to emergency care now" in user.page.concerns.text()


@pytest.mark.slow
def test_chest_pain_asks_whether_it_is_happening_now_and_a_yes_needs_an_ambulance(start, clinic):
    user, tab = start()
    now = tab.controls["symptoms_now"]
    assert not now.isVisible()
    tab._questions.enter("symptoms", frozenset({"chest_discomfort"}))
    user.wait()
    assert user.sees("Needs medical assessment today")
    user.press(now.buttons[True])
    assert user.sees("Needs emergency care")
    assert user.sees("Call an ambulance")
    user.click("Save answers")
    assert status_of(snapshot_of(clinic, "F1")).label == "Emergency"


@pytest.mark.slow
def test_marking_an_old_fall_as_assessed_is_no_new_fall(start, clinic):
    fall = f"{days_ago(40)} long_lie"
    tell(clinic, 38, **answers(falls_last_year=1, fall_log={fall}))
    user, tab = start()
    tab._questions.enter("fall_log", frozenset({f"{fall} seen_by_doctor"}))
    user.wait()
    user.press(tab.screening.no_new_falls)
    assert tab.screening.no_new_falls.isChecked()
    assert "New falls" not in tab.screening.missing
