"""A doctor's limit for the whole day binds the exercises and the aerobic work together."""

import re
from dataclasses import replace

import pytest

from core.clinical.limits import Limits
from core.clinical.written_limits import read_limits
from core.errors import UserError
from core.models.trained import shipped
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.prescription.timetable import every_day
from core.reports.handout import handout
from core.settings import Settings
from core.workflows.access import change_settings
from core.workflows.patients import add_patient
from core.workflows.prescribing import suggestion_for
from core.workflows.snapshots import snapshot_of
from tests.helpers import ago, chart, pdf_pages
from tests.people import CARED_FOR, FRAIL_FALLER, RUNNER
from tests.plans import ANN, days_ago, sign, tell


@pytest.mark.parametrize(
    ("words", "session", "daily"),
    [
        ("Seated only, max 10 minutes a day", 10, 10),
        ("max ten minutes a day", 10, 10),
        ("No more than half an hour per day", 30, 30),
        ("up to 20 mins/day", 20, 20),
        ("limit to 15 minutes of gentle exercise daily", 15, 15),
        ("daily maximum of 25 min", 25, 25),
        ("max 10 minutes once a day", 10, 10),
        ("up to 10 minutes at a time; 30 minutes a day in total", 10, 30),
        ("no more than 140 minutes a week", 20, 20),
        ("Ten minutes at most", 10, None),
        ("twenty-five minutes only", 25, None),
        ("max 10 minutes twice a day", 10, None),
        ("up to 10 minutes three times a day", 10, None),
        ("up to 10 minutes at a time each day", 10, None),
        ("max 20 minutes on most days a week", 20, None),
        ("max 30 minutes once a week", 30, None),
        ("aim for 30 minutes a day", None, None),
    ],
)
def test_a_limit_for_the_day_is_told_from_one_for_a_session(words, session, daily):
    found = read_limits(words)
    assert (found.max_minutes, found.daily_minutes) == (session, daily)


def suggested(person, words):
    reply = {"clearance_date": ago(1), "clearance_intensity": "moderate", "clearance_limits": words}
    return suggest(chart(**person | reply), [], Limits(), shipped("dose"))


@pytest.mark.parametrize("person", [FRAIL_FALLER, CARED_FOR, RUNNER])
@pytest.mark.parametrize("limit", [5, 10, 15, 20, 30, 45])
@pytest.mark.parametrize("other", ["", "Seated only. ", "No aerobic. "])
def test_no_day_of_the_suggested_plan_is_over_the_limit(person, limit, other):
    suggestion = suggested(person, f"{other}Max {limit} minutes a day")
    plan = plan_from(suggestion, suggestion.draft)
    assert 0 < max(day.minutes for day in every_day(plan)) <= limit
    kinds = {each.rung().kind for each in plan.draft.practices}
    assert "strength" in kinds
    assert limit < 10 or "balance" in kinds


def test_a_generous_limit_changes_nothing():
    free, limited = (suggested(FRAIL_FALLER, each) for each in ("No pool", "max 180 min a day"))
    assert limited.draft.practices == free.draft.practices


def test_a_longer_day_cannot_be_signed():
    suggestion = suggested(FRAIL_FALLER, "max 10 minutes a day")
    whole = replace(suggestion.draft, practices=suggested(FRAIL_FALLER, "No pool").draft.practices)
    with pytest.raises(UserError, match="allows 10 minutes a day"):
        plan_from(suggestion, whole)


def test_the_paper_keeps_the_limit_that_it_prints():
    suggestion = suggested(FRAIL_FALLER, "max 10 minutes a day")
    plan, settings = plan_from(suggestion, suggestion.draft), Settings("UTC", "Clinic", "1", "112")
    pages = pdf_pages(handout(plan, suggestion, settings, "Pat Example", ""))
    assert "Do 10 minutes at most in a day." in pages[0]
    assert max(map(int, re.findall(r"(?:Allow|for) (\d+) minutes", pages[0]))) <= 10
    assert "in parts" not in " ".join(pages)


@pytest.mark.slow
def test_a_new_limit_suspends_the_signed_plan_and_cuts_the_next(clinic):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    sign(clinic, 20)
    reply = {"clearance_intensity": "moderate", "clearance_limits": "max 15 minutes a day"}
    tell(clinic, clearance_date=days_ago(0), **reply)
    now = snapshot_of(clinic, "F1")
    assert now.latest_plan.status == "suspended"
    suggestion = suggestion_for(clinic, now)
    assert max(day.minutes for day in every_day(plan_from(suggestion, suggestion.draft))) <= 15
