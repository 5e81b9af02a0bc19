from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from core.clinical.patient import Patient
from core.lifelog.averages import average
from core.lifelog.epoch_explanation import epoch_reason
from core.lifelog.levels import Level
from core.lifelog.recording import Total
from core.lifelog.timeline import ASLEEP, NO_DATA, Timeline
from core.lifelog.wear import WearRule
from core.reports.day_table import day_table
from core.reports.tables import timed_rows
from tests.core.lifelog.test_days import MIDDLE, START, ordinary, three_days
from tests.helpers import UTC, days_of, minute, series


def listed():
    """Only the minutes with steps, from a source that does not say what counted them."""
    return series("steps", START, np.where(np.tile(ordinary(), 3) > 0, 40, np.nan))


def phone(steps):
    return replace(steps, from_phone=True)


@pytest.mark.parametrize("steps", [phone(three_days()), phone(listed()), listed()])
def test_steps_alone_show_no_wear_sleep_or_sitting(steps):
    logs = days_of(steps)
    day = logs[1].summary
    assert (day.wear_rule, day.valid, day.steps, day.peak_cadence) == (
        WearRule.STEPS_ONLY,
        True,
        3400,
        40,
    )
    assert {day.wear_minutes, day.sleep_minutes, day.sedentary_minutes} == {None}
    assert day.long_sitting_bouts is average([day], "sedentary_minutes") is None
    timeline = Timeline(logs, UTC)
    assert not np.isin(timeline.states, [Level.NOT_WORN, Level.SEDENTARY, ASLEEP]).any()
    assert timeline.level_map()[1, 8] == NO_DATA
    assert np.nansum(timeline.tracks(logs[1].start, logs[1].end - 1, 60).steps) == 3400
    assert epoch_reason(logs[1], 8, UTC, marked=False)[0].endswith("Unknown")
    assert "Phone" in day_table([day]).rows[0][-1]
    (rows,) = timed_rows("minutes", Patient("F1", "UTC"), [logs[1]])
    assert rows["worn"].null_count == 1440 - 85


def test_a_trackers_last_half_hour_is_still_a_trackers():
    stub = days_of(series("steps", START, [*ordinary(), *[30] * 30]))[1].summary
    assert (stub.wear_rule, stub.wear_minutes) == (WearRule.STEPS, 30)


def test_a_phone_taken_on_one_walk_is_not_a_valid_day():
    assert not days_of(phone(series("steps", "2024-05-02 10:00", [90] * 30)))[0].summary.valid


def test_a_phone_does_not_spoil_a_watchs_daily_total():
    walk = phone(series("steps", "2024-05-02 10:00", [90] * 30))
    day = days_of(walk, totals={MIDDLE: {Total.STEPS: 6000}})[0].summary
    assert (day.valid, day.steps, day.wear_minutes) == (True, 6000, None)


def test_a_phones_bedtime_is_not_sleep():
    night = phone(series("asleep", "2024-05-02 00:00", [1] * 400))
    assert days_of(phone(listed()), night)[1].summary.sleep_minutes is None


def test_a_watch_stands_for_its_own_stretches_and_days():
    watch = (
        series("heart_rate", "2024-05-02 07:00", [70] * 660),
        series("steps", "2024-05-02 07:00", np.where(ordinary()[420:1080] > 0, 42, np.nan)),
    )
    before, day, after = (log.summary for log in days_of(phone(listed()), *watch))
    assert before.wear_rule is after.wear_rule is WearRule.STEPS_ONLY
    assert (day.wear_rule, day.valid, day.wear_minutes) == (WearRule.HEART_RATE, True, 660)
    assert (day.steps, day.sedentary_minutes, day.sleep_minutes) == (55 * 42 + 30 * 40, 605, None)


def test_a_watch_worn_briefly_gives_no_whole_days_sitting():
    day = days_of(phone(listed()), series("heart_rate", "2024-05-02 09:00", [70] * 180))[1].summary
    assert (day.valid, day.wear_minutes, day.sedentary_minutes) == (True, 180, None)


def test_a_phone_does_not_make_a_tracker_in_a_drawer_worn():
    day = days_of(phone(listed()), three_days(np.zeros(1440)))[1].summary
    assert (day.wear_rule, day.wear_minutes, day.steps) == (WearRule.STEPS_ONLY, None, 3400)


def test_a_pulse_does_not_let_a_phone_show_sitting():
    day = days_of(phone(listed()), series("heart_rate", START, [70] * 4320))[1].summary
    assert (day.wear_minutes, day.sedentary_minutes, day.sleep_minutes) == (1440, None, None)


@pytest.mark.parametrize("minutes", [(), (three_days(),)])
@pytest.mark.parametrize(("worn", "valid"), [(1420, True), (300, False)])
def test_a_days_stated_wear_decides(minutes, worn, valid):
    logs = days_of(*minutes, totals={MIDDLE: {Total.STEPS: 3400, Total.WORN_MINUTES: worn}})
    (day,) = (log.summary for log in logs if log.summary.date == MIDDLE)
    assert (day.wear_minutes, day.valid, day.steps) == (worn, valid, 3400)


def test_stated_non_wear_outranks_a_daily_total():
    worn = series("worn", "2024-05-02", [1] * 200 + [0] * 1240)
    day = days_of(worn, totals={MIDDLE: {Total.STEPS: 900}})[0].summary
    assert (day.wear_minutes, day.valid, day.steps) == (200, False, 900)


def test_the_devices_resting_pulse_is_used_where_the_minutes_give_none():
    totals = {day: {Total.RESTING_HEART_RATE: 58} for day in (date(2024, 5, 1), MIDDLE)}
    logs = days_of(series("heart_rate", minute("2024-05-02"), [66] * 1440), totals=totals)
    assert [log.summary.resting_heart_rate for log in logs] == [58, 66]
    assert logs[0].summary.steps is None


def test_a_sleep_log_alone_gives_no_steps():
    day = days_of(series("asleep", "2024-05-02 00:30", [1] * 400))[0].summary
    assert (day.steps, day.valid, day.sleep_minutes) == (None, False, 400)
    assert day.sedentary_minutes is None


@pytest.mark.parametrize("minutes", [0, 20, 50])
def test_minutes_that_cannot_show_wear_take_nothing_from_a_total(minutes):
    walk = [series("steps", "2024-05-02 10:00", [60] * minutes)] if minutes else []
    (day,) = (log.summary for log in days_of(*walk, totals={date(2024, 5, 2): {Total.STEPS: 3000}}))
    assert (day.valid, day.steps, day.wear_minutes) == (True, 3000, None)
