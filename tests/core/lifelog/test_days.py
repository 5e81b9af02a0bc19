from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from core.lifelog.averages import average, weeks
from core.lifelog.epochs import LevelSource
from core.lifelog.recording import Total
from core.lifelog.rules import ADULTS_TARGET
from core.lifelog.timeline import ASLEEP, NO_DATA, Timeline
from core.lifelog.wear import WearRule
from tests.helpers import UTC, days_of, minute, series

START, MIDDLE = "2024-05-01", date(2024, 5, 2)


def ordinary():
    """Up from 07:00 to 23:00, with five minutes on the feet each hour."""
    steps = np.zeros(1440)
    for start in [*range(7 * 60, 23 * 60, 60), 23 * 60 - 5]:
        steps[start : start + 5] = 40
    return steps


def three_days(middle=None):
    return series(
        "steps",
        START,
        np.concatenate([ordinary(), ordinary() if middle is None else middle, ordinary()]),
    )


def test_without_heart_rate_rest_is_worn_and_sleep_is_not_sitting():
    day = days_of(three_days())[1].summary
    assert (day.wear_rule, day.valid, day.wear_minutes) == (WearRule.STEPS, True, 1440)
    assert (day.sleep_minutes, day.sleep_source) == (480, "estimated")
    assert (day.sedentary_minutes, day.long_sitting_bouts) == (16 * 60 - 17 * 5, 16)


@pytest.mark.parametrize("readings", [[70], [70] * 75, [70, *[np.nan] * 59] * 12])
def test_stray_heart_rate_does_not_choose_the_rule(readings):
    day = days_of(three_days(), series("heart_rate", "2024-05-02 09:10", readings))[1].summary
    assert (day.wear_rule, day.valid, day.wear_minutes) == (WearRule.STEPS, True, 1440)


def test_with_heart_rate_a_charging_gap_is_not_worn_whatever_the_device_says():
    pulse = np.full(1440, 66.0)
    pulse[615:660] = np.nan
    levels = series("device_level", MIDDLE.isoformat(), np.ones(1440))
    before, day, _ = days_of(three_days(), series("heart_rate", "2024-05-02", pulse), levels)
    assert (before.summary.wear_rule, day.summary.wear_rule) == (
        WearRule.STEPS,
        WearRule.HEART_RATE,
    )
    assert (day.summary.wear_minutes, day.summary.resting_heart_rate) == (1395, 66)
    assert day.epochs[40:45]["level"].tolist() == [1, 0, 0, 0, 1]
    assert day.epochs[41]["source"] == LevelSource.WEAR


def test_a_day_without_a_step_is_not_worn():
    day = days_of(three_days(np.zeros(1440)), series("device_level", START, np.ones(4320)))[1]
    assert (day.summary.wear_minutes, day.summary.valid, day.summary.sedentary_minutes) == (
        0,
        False,
        None,
    )
    assert not day.epochs["level"].any()


@pytest.mark.parametrize(("minutes", "valid"), [(599, False), (600, True)])
def test_a_valid_day_has_ten_hours_of_heart_rate(minutes, valid):
    assert (
        days_of(series("heart_rate", "2024-05-01 08:00", [70] * minutes))[0].summary.valid is valid
    )


def test_active_minutes_come_from_minutes_not_epochs():
    steps = ordinary()
    steps[610:616] = [99, 100, 129, 130, 131, 100]
    day = days_of(three_days(steps))[1]
    assert (day.summary.moderate_minutes, day.summary.vigorous_minutes) == (3, 2)
    assert day.summary.peak_cadence == round((689 + 24 * 40) / 30, 1)
    assert day.epochs[40]["source"] == LevelSource.MODEL


def test_the_devices_level_is_the_mean_of_its_minutes_rounded_half_up():
    levels = series(
        "device_level", "2024-05-01 10:00", [2] * 7 + [3] * 7 + [np.nan] + [2] * 8 + [3] * 7
    )
    epochs = days_of(series("steps", "2024-05-01 10:00", [50] * 30), levels)[0].epochs[40:42]
    assert epochs.tolist() == [(3, LevelSource.DEVICE, 0), (2, LevelSource.DEVICE, 0)]


def test_missing_minutes_show_the_devices_total_and_withhold_the_rest():
    short, whole = (
        days_of(three_days(), totals={MIDDLE: {Total.STEPS: n}})[1].summary for n in (3800, 3750)
    )
    assert (short.steps, short.incomplete, short.peak_cadence, short.moderate_minutes) == (
        3800,
        True,
        None,
        None,
    )
    assert (whole.steps, whole.incomplete, whole.peak_cadence) == (3750, False, 40)


def test_hourly_steps_are_not_passed_off_as_minutes():
    day = days_of(series("steps", "2024-05-01 07:00", [6500] * 12, span=60))[0].summary
    assert (day.steps, day.valid) == (78000, True)
    assert day.peak_cadence is day.moderate_minutes is day.sedentary_minutes is None


def test_the_devices_sleep_outranks_the_estimate():
    logged = days_of(three_days(), series("asleep", "2024-05-02 01:00", [1] * 300 + [0.25] * 20))[1]
    totals = {MIDDLE: {Total.MINUTES_ASLEEP: 380, Total.MINUTES_IN_BED: 400}}
    summed = days_of(three_days(), totals=totals)[1]
    assert (logged.summary.sleep_minutes, logged.summary.sleep_source) == (300, "device")
    assert (summed.summary.sleep_minutes, summed.summary.sleep_source) == (380, "device")


def test_averages_use_valid_days_only():
    brief = np.zeros(1440)
    brief[600:630] = 110
    days = [day.summary for day in days_of(three_days(brief))]
    assert vars(average(days, "steps")) == {"value": 3400, "days": 2}
    assert [(week.known_days, week.active_minutes) for week in weeks(days, {}, ADULTS_TARGET)] == [
        (2, 0)
    ]


def test_the_timeline_draws_gaps_as_gaps():
    pulse = series("heart_rate", "2024-05-01 08:00", [70] * 60 + [np.nan] * 60 + [90] * 60)
    timeline = Timeline(days_of(pulse, series("heart_rate", "2024-05-04", [60] * 60)), UTC)
    tracks = timeline.tracks(timeline.start, timeline.end, 60)
    np.testing.assert_array_equal(tracks.heart_rate[8:11], [70, np.nan, 90])
    assert np.isnan(tracks.heart_rate[24])
    assert (timeline.level_map()[1:3] == NO_DATA).all()
    assert timeline.read_out(minute("2024-05-01 09:20")).endswith("Not worn · no heart rate")
    assert Timeline(days_of(three_days()), UTC).level_map()[1, 8] == ASLEEP


def test_hourly_steps_do_not_turn_sleep_into_sitting():
    steps = np.tile(ordinary(), 3)
    steps[[1440 + 90, 1440 + 270]] = 9
    levels = series("device_level", START, 1 + (steps > 0))
    hours = series("steps", START, steps.reshape(-1, 60).sum(axis=1), span=60)
    alone, with_hours = (days_of(*given)[1].summary for given in ([levels], [levels, hours]))
    assert with_hours.sedentary_minutes == alone.sedentary_minutes == 875


@pytest.mark.parametrize("readings", [1, 70])
def test_stray_heart_rate_does_not_overrule_a_daily_total(readings):
    pulse = series("heart_rate", "2024-05-02 09:00", [120] * readings)
    day = days_of(pulse, totals={MIDDLE: {Total.STEPS: 8000}})[0].summary
    assert (day.valid, day.wear_rule, day.resting_heart_rate) == (True, WearRule.DAILY_TOTAL, None)


def test_records_of_a_few_minutes_give_sitting_but_no_cadence():
    steps = series("steps", START, np.where(np.tile(ordinary(), 3) > 0, 110, 0))
    coarse = replace(steps, grain=np.full(len(steps.starts), 5, np.int16))
    totals = {MIDDLE: {Total.MODERATE_MINUTES: 31, Total.VIGOROUS_MINUTES: 0}}
    day = days_of(coarse, totals=totals)[1].summary
    assert (day.valid, day.steps, day.sedentary_minutes) == (True, 85 * 110, 875)
    assert (day.peak_cadence, day.moderate_minutes) == (None, 31)


def test_labels_on_only_the_minutes_with_steps_do_not_lift_an_epoch():
    signals = [
        series(name, "2024-05-01 10:00", [value] * 2)
        for name, value in (("steps", 40), ("device_level", 3))
    ]
    assert days_of(*signals, series("heart_rate", START, [70] * 1440))[0].epochs[40]["level"] == 1


def test_a_device_that_states_its_wear_is_believed():
    day = days_of(three_days(), series("worn", "2024-05-02", [0] * 900 + [1] * 540))[1].summary
    assert (day.wear_rule, day.wear_minutes, day.valid) == (WearRule.STATED, 540, False)


def test_one_brisk_minute_before_the_device_comes_off_does_not_set_its_epoch():
    (day,) = days_of(
        series("steps", "2024-05-01 09:45", [130] * 16 + [0] * 600),
        series("device_level", "2024-05-01 09:45", [4] * 16 + [1] * 600),
    )
    assert day.epochs["level"][39:42].tolist() == [4, 1, 0]


def test_energy_is_the_devices_total_or_a_whole_days_minutes():
    def energy(minutes, totals=None):
        return days_of(series("kcal", START, [1.5] * minutes), totals=totals)[0].summary.kcal

    assert (energy(1440), energy(1400)) == (2160, None)
    assert energy(1400, {date(2024, 5, 1): {Total.KCAL: 2105}}) == 2105
