"""A person's figures over a period, against published programs and worked examples."""

import pickle
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from core.cohort.measures import PERIOD_METRICS, period_measures
from core.cohort.rules import StudyRules
from core.lifelog.averages import average
from core.lifelog.day_profile import profile_of
from core.lifelog.recording import Total
from core.lifelog.rhythm import mean_clock_time
from tests.core.lifelog.test_days import ordinary
from tests.core.lifelog.test_intensity import logs_of
from tests.helpers import UTC, minute, series

MONDAY = "2024-05-06"
HOUR = np.arange(7 * 24)
HOURLY = np.where((HOUR % 24 >= 7) & (HOUR % 24 < 22), 100 + HOUR**2 * 37 % 600, HOUR**2 % 23)
NIGHTS = [(-60, 420), (-30, 400), (45, 480), (-90, 390), (0, 450), (30, 510), (-45, 405)]


def measures(logs):
    profiles = pickle.loads(pickle.dumps({log.summary.date: profile_of(log) for log in logs}))
    return period_measures([log.summary for log in logs], profiles, StudyRules())


def sleep_log(*spells, start=MONDAY, zone=UTC):
    """Each spell runs between two minutes from the start's midnight."""
    first = min(begin for begin, _ in spells)
    asleep = np.full(max(end for _, end in spells) - first, np.nan)
    for begin, end in spells:
        asleep[begin - first : end - first] = 1
    return series("asleep", minute(start, zone) + first, asleep)


def test_nothing_is_known_without_days():
    found = measures([])
    assert list(found) == list(PERIOD_METRICS)
    counts = {name: value for name, value in found.items() if value is not None}
    assert counts == {"logged_nights": 0, "estimated_nights": 0, "rhythm_days": 0}


def test_the_rhythm_matches_pyactigraphy_and_cosinorpy():
    """The figures are from pyActigraphy 1.2.2 and CosinorPy 3.1. The first divides its variances by
    n - 1, where the paper divides by n."""
    found = measures(logs_of(series("steps", MONDAY, HOURLY, span=60)))
    expected = {
        "interdaily_stability": 0.793976 * (23 / 24) / (167 / 168),
        "intradaily_variability": 0.874928 * 168 / 167,
        "m10": 420.785714,
        "l5": 6.742857,
        "relative_amplitude": (420.785714 - 6.742857) / (420.785714 + 6.742857),
        "cosinor_mesor": 259.696429,
        "cosinor_amplitude": 237.010261,
        "cosinor_acrophase": 14.853762,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    by_day = HOURLY.reshape(7, 24).sum(axis=1)
    assert (found["weekday_steps"], found["weekend_steps"]) == (
        by_day[:5].mean(),
        by_day[5:].mean(),
    )


def test_the_rhythm_leaves_out_days_with_gaps_and_takes_no_difference_across_them():
    steps = HOURLY.astype(float)
    steps[3 * 24 + 8 : 3 * 24 + 13] = np.nan
    found = measures(logs_of(series("steps", MONDAY, steps, span=60)))
    steps[3 * 24 : 4 * 24] = np.nan
    assert found["rhythm_days"] == 6
    expected = np.nanmean(np.diff(steps) ** 2) / np.nanvar(steps)
    assert found["intradaily_variability"] == pytest.approx(expected, rel=1e-5)
    assert measures(logs_of(series("steps", MONDAY, HOURLY[:72], span=60)))["m10"] is None


def test_a_sleep_only_device_has_means_and_pyactigraphys_regularity():
    spells = [(1440 * n + start, 1440 * n + end) for n, (start, end) in enumerate(NIGHTS)]
    logs = logs_of(sleep_log(*spells))
    found = measures(logs)
    assert not any(log.summary.valid for log in logs)
    assert (found["logged_nights"], found["mean_sleep_minutes"]) == (7, pytest.approx(3205 / 7))
    assert found["sleep_regularity"] == pytest.approx(80.324, abs=5e-4)
    assert found["mean_sleep_onset"] == pytest.approx(-150 / 7 / 60, abs=0.01)


def test_clock_times_are_averaged_round_the_clock():
    assert mean_clock_time([23, 2]) == pytest.approx(0.5)
    assert mean_clock_time([6, 18]) is None


def test_logged_and_estimated_nights_are_never_pooled():
    steps = series("steps", MONDAY, np.tile(ordinary(), 4))
    logs = logs_of(steps, sleep_log((1440 - 30, 1440 + 370)))
    found = measures(logs)
    assert (found["logged_nights"], found["mean_sleep_minutes"]) == (1, 400)
    # The recording starts in the middle of the first night.
    assert (found["estimated_nights"], found["mean_estimated_sleep_minutes"]) == (2, 480)
    assert (found["mean_estimated_sleep_onset"], found["mean_estimated_sleep_offset"]) == (-1, 7)
    assert average([log.summary for log in logs], "sleep_minutes").value == 400
    assert sum(v for k, v in found.items() if k.startswith("composition_")) == pytest.approx(1440)


@pytest.mark.parametrize(
    ("spells", "night"),
    [
        ([(-60, 420), (840, 900)], 480),  # and a nap
        ([(780, 1000)], None),  # a long nap alone
        ([(60, 150)], None),
        ([(-60, 120), (150, 420)], 450),
        ([(-60, 120), (240, 420)], None),  # two hours without data
    ],
)
def test_naps_and_broken_logs_are_not_nights(spells, night):
    assert measures(logs_of(sleep_log(*spells)))["mean_sleep_minutes"] == night


def test_a_night_that_the_recording_cuts_off_is_not_counted():
    steps = np.tile(ordinary(), 4)[: 3 * 1440 + 240]
    estimated = measures(logs_of(series("steps", MONDAY, steps)))
    spells = [(0, 420), (1380, 1860), (2820, 3300), (4260, 4560)]
    logged = measures(logs_of(series("steps", MONDAY, steps), sleep_log(*spells)))
    assert (estimated["estimated_nights"], estimated["mean_estimated_sleep_minutes"]) == (2, 480)
    assert (logged["logged_nights"], logged["mean_sleep_minutes"]) == (2, 480)
    steps[1440 + 60 : 1440 + 200] = np.nan
    assert measures(logs_of(series("steps", MONDAY, steps)))["estimated_nights"] == 1


def test_a_total_alone_is_a_night_without_times():
    first = date(2024, 5, 6)
    totals = {first + timedelta(n): {Total.MINUTES_ASLEEP: m} for n, m in enumerate([400, 45, 420])}
    found = measures(logs_of(totals=totals))
    assert (found["mean_sleep_minutes"], found["mean_sleep_onset"]) == (410, None)


def test_sleep_is_timed_by_the_clock_when_the_clocks_change():
    zone = ZoneInfo("Europe/London")
    log = logs_of(sleep_log((-60, 360), start="2024-03-31", zone=zone), zone=zone)[1]
    day = log.summary
    assert (day.night_sleep_minutes, day.sleep_onset, day.sleep_offset) == (420, -1, 7)
    assert profile_of(log).asleep is None
