"""Pain after a fall, results from before one, and tests that must not be read together."""

from datetime import date

import pytest

from core.clinical.decline import declines
from core.clinical.fitness import findings_from
from core.clinical.form_rules import latest_day_named
from core.clinical.limits import Limits
from core.clinical.mobility import poor_balance
from core.clinical.protocols import PROTOCOLS, needs_guarding, reasons_not_to_test
from core.clinical.screening import Decision, screen
from core.reports.function import trend, trends
from tests.helpers import ago, answers, chart, over_time

BONES = answers(age=84, conditions={"osteoporosis"})
HELD = {"feet_together_s": 10, "semi_tandem_s": 10}


def fell(days, features=""):
    return {"fall_log": frozenset({f"{ago(days)} {features}".strip()}), "falls_last_year": 1}


def screened(*visits):
    return screen(over_time(*visits), Limits())


@pytest.mark.parametrize("fall", [fell(5), fell(50), {"falls_last_year": 1}])
def test_fragile_bones_are_asked_about_pain_after_a_new_fall_and_held_by_it(fall):
    unasked = screened((60, BONES), (0, fall))
    assert unasked.decision is Decision.GO
    assert "fall_pain" in unasked.questions
    painless = screened((60, BONES), (0, fall | {"fall_pain": False}))
    assert painless.decision is Decision.GO
    assert "fall_pain" not in painless.questions
    sore = screened((60, BONES), (0, fall | {"fall_pain": True}))
    assert (sore.decision, sore.same_day, sore.interim) == (Decision.HOLD, True, False)


@pytest.mark.parametrize(
    ("later", "decision"),
    [
        ({}, Decision.HOLD),
        ({"clearance_date": ago(46)}, Decision.HOLD),
        ({"clearance_date": ago(30)}, Decision.GO),
        (fell(45, "seen_by_doctor"), Decision.GO),
        ({"fall_pain": False}, Decision.GO),
    ],
)
def test_a_doctor_or_the_pain_going_lifts_the_hold_and_time_does_not(later, decision):
    assert screened((40, BONES | fell(45) | {"fall_pain": True}), (0, later)).decision is decision


def test_no_pain_after_one_fall_says_nothing_of_the_next():
    first = BONES | fell(45) | {"fall_pain": False}
    assert "fall_pain" in screened((40, first), (0, {"falls_last_year": 2})).questions


def test_pain_with_sound_bones_is_a_caution():
    found = screened((0, answers() | fell(5) | {"fall_pain": True}))
    assert found.decision is Decision.GO
    assert "fall_pain" in [each.name for each in found.precautions]


def test_only_a_result_from_before_the_fall_says_so():
    found = over_time((20, BONES | {"grip_kg": 14}), (0, fell(5) | {"walk_4m_s": 9}))
    assert trend(found, "grip_kg").fall_since.on == ago(5)
    assert trend(found, "walk_4m_s").fall_since is None


def test_a_lost_stance_is_a_decline_and_outdates_the_harder_ones():
    visits = (60, BONES | HELD | {"tandem_s": 1}), (30, HELD | {"tandem_s": 2})
    found = over_time(*visits, (0, {"feet_together_s": 6}))
    (balance,) = findings_from(found, "feet_together_s")
    assert balance.change == (
        "Feet together was 10 s on 3 May 2025, and is no longer held: a decline."
    )
    assert [each.test for each in declines(found)] == ["feet_together_s"]
    assert not found.answers.keys() & {"semi_tandem_s", "tandem_s"}


def test_a_held_tandem_outdates_an_easier_stance_that_failed_before():
    assert not poor_balance(over_time((30, BONES | {"semi_tandem_s": 4}), (0, {"tandem_s": 10})))


@pytest.mark.parametrize("test", ["five_rises_s", "chair_stands", "walk_4m_s", "up_and_go_s"])
@pytest.mark.parametrize("others", [{}, HELD])
def test_being_unable_in_one_test_forbids_no_other(test, others):
    found = screen(chart(**{test: 0}, **others), Limits())
    assert not any(reasons_not_to_test(each, found) for each in PROTOCOLS)
    assert any(needs_guarding(each, found) for each in PROTOCOLS)


@pytest.mark.parametrize("answer", ["can_stand", "can_walk"])
def test_a_recorded_inability_still_forbids_the_walks(answer):
    found = screen(chart(**{answer: False}, five_rises_s=0), Limits())
    up_and_go = next(each for each in PROTOCOLS if "up_and_go_s" in each.fields)
    assert reasons_not_to_test(up_and_go, found)


def test_the_chair_test_that_was_done_last_is_followed():
    rises = trends(over_time((30, BONES | {"chair_stands": 5}), (0, {"five_rises_s": 0})))[2]
    assert (rises.test, rises.latest.words, rises.norm.met) == ("five_rises_s", "Unable", False)
    assert trends(chart(chair_stands=5, five_rises_s=14))[2].test == "chair_stands"


@pytest.mark.parametrize(("balance", "left"), [({}, True), (HELD, False)])
def test_tests_of_gait_strength_and_balance_count_in_the_falls_assessment(balance, left):
    found = screen(chart(falls_last_year=2, walk_4m_s=7, five_rises_s=0, **balance), Limits())
    (to_do,) = (each for each in found.precautions if each.name == "falls_assessment")
    assert ("gait, strength and balance" in to_do.for_clinician.lower()) is left


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("28 Dec", date(2026, 12, 28)),
        ("january 2nd", date(2027, 1, 2)),
        ("3 Jan", date(2026, 1, 3)),
        ("29 Feb", date(2024, 2, 29)),
        ("31 Nov", None),
        ("28 Dec 2025", None),
    ],
)
def test_a_date_without_a_year_is_the_latest_such_day(text, day):
    assert latest_day_named(text, date(2027, 1, 2)) == day
