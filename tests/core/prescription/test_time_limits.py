"""A doctor's limit on the day or the week binds the exercises and the aerobic work together."""

import re
from dataclasses import replace

import pytest

from core.clinical.limits import Limits
from core.clinical.written_limits import read_limits
from core.errors import UserError
from core.models.trained import shipped
from core.prescription.checks import beyond
from core.prescription.minutes_done import Ticks
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.prescription.timetable import every_day, timetable
from core.reports.handout import handout
from core.settings import Settings
from core.workflows.access import change_settings
from core.workflows.follow_up import follow_up, record_ticks
from core.workflows.patients import add_patient
from core.workflows.prescribing import suggestion_for
from core.workflows.snapshots import snapshot_of
from tests.helpers import ago, chart, pdf_pages
from tests.people import CARED_FOR, FRAIL_FALLER, RUNNER
from tests.plans import ANN, days_ago, sign, tell


@pytest.mark.parametrize(
    ("words", "session", "day", "week", "days"),
    [
        ("Seated only, max 10 minutes a day", 10, 10, None, None),
        ("max ten minutes a day", 10, 10, None, None),
        ("No more than half an hour per day", 30, 30, None, None),
        ("up to 20 mins/day", 20, 20, None, None),
        ("limit to 15 minutes of gentle exercise daily", 15, 15, None, None),
        ("daily maximum of 25 min", 25, 25, None, None),
        ("max 10 minutes once a day", 10, 10, None, None),
        ("max 10 minutes twice a day", 10, 20, None, None),
        ("up to 10 minutes at a time; 30 minutes a day in total", 10, 30, None, None),
        ("no more than 140 minutes a week", 140, None, 140, None),
        ("Up to an hour and a half a week", 90, None, 90, None),
        ("max 1.5 hrs/week", 90, None, 90, None),
        ("one and a half hours weekly at most", 90, None, 90, None),
        ("2hrs a week", 120, None, 120, None),
        ("20 min per session, 45 min per week", 20, None, 45, None),
        ("Walk 10-15 min, three times a week max", 15, None, None, 3),
        ("No more than 2 sessions a week", None, None, None, 2),
        ("10 minutes twice a day, no more than 3 days a week", 10, 20, None, 3),
        ("max 30 minutes once a week", 30, None, None, 1),
        ("Max 20 min per session, 3 days a week", 20, None, None, 3),
        ("in 10 minute bouts", 10, None, None, None),
        ("alternate days only", None, None, None, 3),
        ("At least 2 rest days a week", None, None, None, 5),
        ("Start with 10 minutes a day and build up to 30 minutes a day", 30, 30, None, None),
        ("Previous limit of 10 minutes a day no longer applies", None, None, None, None),
        ("Do not sit for more than 30 minutes at a time", None, None, None, None),
        ("Max 10 minutes until stitches removed", 10, None, None, None),
        ("max 10 minutes until the restriction is lifted", 10, None, None, None),
        ("max 15 minutes then sit for a while", 15, None, None, None),
        ("max 10 minutes and do not progress to 30 minutes", 10, None, None, None),
        ("Increase slowly to max 10 minutes at a time and 30 minutes a day", 10, 30, None, None),
        ("Do not sit for over 30 minutes and walk 40 minutes at most", 40, None, None, None),
        ("Limit of 10 minutes no longer applies and max is now 20 minutes", 20, None, None, None),
        ("Ten minutes at most", 10, None, None, None),
        ("a quarter of an hour only", 15, None, None, None),
        ("twenty-five minutes only", 25, None, None, None),
        ("up to 10 minutes at a time each day", 10, None, None, None),
        ("max 20 minutes on most days a week", 20, None, None, None),
        ("aim for 30 minutes a day", None, None, None, None),
        ("at least 150 minutes a week", None, None, None, None),
        ("Exercise 3 times a week", None, None, None, None),
        ("Rest 5 minutes between walks. GTN 5 min before", None, None, None, None),
    ],
)
def test_limits_on_a_session_a_day_and_a_week_are_told_apart(words, session, day, week, days):
    found = read_limits(words)
    assert (found.max_minutes, *found.totals) == (session, day, week, days)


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


@pytest.mark.parametrize("person", [FRAIL_FALLER, RUNNER])
@pytest.mark.parametrize("day", [None, 10, 25])
@pytest.mark.parametrize("week", [None, 20, 45, 60, 150])
@pytest.mark.parametrize("days", [None, 1, 3])
def test_every_week_keeps_the_limits_together_and_has_both_parts(person, day, week, days):
    typed = {"max_daily_minutes": day, "max_weekly_minutes": week, "max_days": days}
    suggestion = suggested(person | typed, "No pool")
    plan = plan_from(suggestion, suggestion.draft)
    assert list(beyond(plan.draft, suggestion)) == []
    for number in range(1, len(plan.weeks) + 1):
        paper = timetable(plan, number)
        minutes = [each.minutes for each in paper if each.minutes]
        assert max(minutes) <= (day or 720)
        assert sum(minutes) <= (week or 5040)
        assert len(minutes) <= (days or 7)
        assert any(each.places for each in paper)
        assert any(each.aerobic_minutes for each in paper)


def test_the_paper_states_a_limit_on_the_week_and_names_only_those_days():
    suggestion = suggested(RUNNER, "max 90 minutes a week, 2 days a week only")
    plan, settings = plan_from(suggestion, suggestion.draft), Settings("UTC", "Clinic", "1", "112")
    pages = pdf_pages(handout(plan, suggestion, settings, "Pat Example", ""))
    assert "Do 90 minutes at most in a week. Exercise on no more than 2 of the 7" in pages[0]
    assert "Tuesday, Wednesday, Thursday, Saturday and Sunday: Rest" in pages[0]
    assert "minutes before" not in " ".join(pages)


def test_a_generous_limit_changes_nothing():
    free, limited = (suggested(FRAIL_FALLER, each) for each in ("No pool", "max 180 min a day"))
    assert limited.draft.practices == free.draft.practices


def test_a_longer_day_cannot_be_signed():
    suggestion = suggested(FRAIL_FALLER, "max 10 minutes a day")
    whole = replace(suggestion.draft, practices=suggested(FRAIL_FALLER, "No pool").draft.practices)
    with pytest.raises(UserError, match="limit is 10 minutes a day"):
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


@pytest.mark.parametrize(
    ("minutes", "found"),
    [
        ((30, 30, 30), "30 minutes a day and 90 minutes a week"),
        ((20, 5), "20 minutes a day"),
        ((5, 5, 5, 5), "4 days a week"),
        ((15, 15, 15), None),
        ((45,), None),
    ],
)
def test_follow_up_flags_a_diary_that_goes_over_a_limit(clinic, minutes, found):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    signed = sign(clinic, 14, max_daily_minutes=15, max_weekly_minutes=60, max_days=3)
    ticks = Ticks(move_days=3, minutes=minutes)
    record_ticks(clinic, "F1", signed.number, dict.fromkeys((1, 2), ticks))
    now = snapshot_of(clinic, "F1")
    followed = follow_up(clinic, now, now.latest_plan)
    assert (followed.advice == "ease") == bool(found)
    assert not found or f"the tick diary has {found} from then" in followed.why
