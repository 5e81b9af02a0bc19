"""A doctor's refusal is never read as a clearance."""

from datetime import timedelta

import pytest

from core.clinical.limits import Limits
from core.clinical.screening import Decision, screen
from core.clinical.written_limits import read_limits
from core.readers.patients import read_patients
from tests.helpers import chart

TODAY = chart().as_of


def screened(days_ago=1, **reply):
    day = {} if days_ago is None else {"clearance_date": TODAY - timedelta(days_ago)}
    return screen(chart(conditions={"diabetes"}, regular_exerciser=False, **day, **reply), Limits())


@pytest.mark.parametrize("days_ago", [None, 0, 30, 800])
@pytest.mark.parametrize(
    "reply",
    [{"clearance_intensity": "not_cleared"}, {"clearance_limits": "NOT CLEARED until seen"}],
)
def test_a_refusal_holds_and_does_not_lapse(reply, days_ago):
    assert screened().decision is Decision.GO
    found = screened(days_ago, clearance_by="Dr Hale", **reply)
    assert (found.decision, found.allows_a_plan, found.same_day) == (Decision.HOLD, False, False)
    assert found.reasons[0].text.startswith("Dr Hale did not clear exercise")


@pytest.mark.parametrize(
    "words",
    [
        "Not cleared",
        "NOT CLEARED until hypos reviewed",
        "not yet cleared - awaiting echo",
        "Not fit to exercise.",
        "unfit for exercise at present",
        "No exercise for 6 weeks",
        "Seen today, no exercise pending cardiology",
        "Must not exercise",
        "clearance declined",
        "Exercise is contraindicated",
        "Stop all exercise",
        "He is not fit for an exercise programme",
        "I am unable to give clearance at this time",
        "Please hold off until after his angiogram",
        "My advice is unchanged: still not fit for this",
        "I would advise against exercise for now",
        "Should not start any exercise until seen",
    ],
)
def test_words_that_ban_all_exercise(words):
    assert read_limits(words).refuses


@pytest.mark.parametrize(
    "words",
    [
        "Not cleared for swimming",
        "Not fit to drive",
        "No exercise if dizzy",
        "no exercise restrictions",
        "No exercise above 120 bpm",
        "No exercise for 2 hours after meals",
        "Do not exercise alone",
        "Stop exercise if chest pain",
        "Avoid exercise before breakfast",
        "Cleared",
        "Vigorous exercise is contraindicated",
        "Hold off if his pulse is over 120",
        "Stop all exercise if chest pain",
    ],
)
def test_words_that_only_limit_it(words):
    assert not read_limits(words).refuses


def test_a_table_can_give_a_refusal(write):
    table = read_patients(write("patient_id,Cleared for\nF1,Not cleared\n", "patients.csv"))
    assert table.rows[0].values["clearance_intensity"] == "not_cleared"


def test_words_that_may_be_a_refusal_are_no_plain_go_until_someone_says_what_they_allow():
    words = {"clearance_limits": "I would rather she waited for the echo"}
    assert screened(**words).verdict[0] == "Record what the doctor allows first"
    assert "clearance_intensity" in screened(**words).questions
    assert screened(**words, clearance_intensity="light").ask_first is None
    assert screened(clearance_limits="No swimming").ask_first is None
