"""Worked examples of intensity, bouts, cadence and the 24-hour composition."""

from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.cohort.rules import StudyRules
from core.lifelog.cadence import BANDS
from core.lifelog.daylog import derive
from core.lifelog.intensity import mvpa_bouts
from core.lifelog.recording import Recording, Total
from core.lifelog.rules import WearRules
from core.readers.wearables import read_exports
from core.reports.day_table import day_table
from tests.core.lifelog.test_days import MIDDLE, START, ordinary, three_days
from tests.helpers import FITABASE, UTC, minute, real_data, series

PARTS = ("day_sleep", "sedentary", "light", "mvpa", "unknown")


def logs_of(*all_series, totals=None, zone=UTC, **rules):
    recording = Recording("test", all_series, totals or {})
    return list(derive([recording], zone, WearRules(**rules), lambda *_: np.ones(1, np.uint8)))


def middle(*all_series, **more):
    return logs_of(*all_series, **more)[1].summary


def parts(day):
    return [getattr(day, f"{name}_minutes") for name in PARTS]


def with_a_walk():
    """85 minutes at 40 steps, and from 10:20, 12 at 110 and 3 at 135."""
    steps = ordinary()
    steps[620:635] = [110] * 12 + [135] * 3
    return three_days(steps)


def generous_levels():
    """The device calls every minute with steps moderate."""
    return series("device_level", START, np.where(with_a_walk().values > 0, 3, 1))


@pytest.mark.parametrize(
    ("definition", "has_levels", "expected"),
    [
        ("cadence", True, ("cadence", 85, 15)),
        ("cadence", False, ("cadence", 85, 15)),
        ("device", True, ("device", 0, 100)),
        ("device", False, (None, None, None)),
        (None, True, ("device", 0, 100)),
        (None, False, ("cadence", 85, 15)),
    ],
)
def test_a_day_names_its_definition_and_never_borrows_the_other(definition, has_levels, expected):
    levels = [generous_levels()] if has_levels else []
    day = middle(with_a_walk(), *levels, mvpa_definition=definition)
    assert (day.mvpa_source, day.light_minutes, day.mvpa_minutes) == expected
    assert day.sedentary_minutes == (860 if day.mvpa_source else None)
    assert day.mvpa_supported == ("cadence;device" if has_levels else "cadence")


def test_a_daily_count_is_the_devices_and_is_not_mixed_with_cadence():
    totals = {MIDDLE: {Total.MODERATE_MINUTES: 50, Total.VIGOROUS_MINUTES: 10}}
    day = middle(with_a_walk(), totals=totals)
    assert (day.mvpa_source, day.mvpa_minutes, day.light_minutes) == ("device", 60, None)
    assert middle(with_a_walk(), totals=totals, mvpa_definition="cadence").mvpa_minutes == 15


def test_the_figures_of_a_day_with_one_walk():
    day = middle(with_a_walk())
    assert (day.mvpa_bouts, day.mvpa_bout_minutes, day.met_minutes) == (1, 15, 12 * 4 + 3 * 8)
    assert (day.peak_1_cadence, day.peak_cadence, day.peak_60_cadence) == (135, 77.5, 58.8)
    assert day.sedentary_breaks == 17  # of 18 active runs, the first follows sleep
    assert day.sedentary_fragmentation == pytest.approx(17 / 860, abs=1e-4)
    assert day.active_fragmentation == 18 / 100
    assert parts(day) == [480, 860, 85, 15, 0]
    table = day_table([day])
    assert dict(zip(table.columns, table.rows[0], strict=True))["Intensity\nby"] == "Cadence"


def test_each_cadence_band_holds_both_of_its_ends():
    steps = [0, 1, 19, 20, 39, 40, 59, 60, 79, 80, 99, 100, 119, 120, 200]
    day = logs_of(series("steps", "2024-05-01 10:00", steps))[0].summary
    assert [getattr(day, name) for name in BANDS] == [2] * 7


@pytest.mark.parametrize(
    ("minutes", "lengths"),
    [
        ("#######...", []),
        ("########..", [8]),  # as the R package accelerometry counts it, with nci = TRUE
        ("####..####", [10]),
        ("####...#####", []),
        ("#.#.#.#.#.#.#.#.#.", []),
        ("##########..#..#...##########", [16, 10]),
        ("#..#..##########", [13]),
    ],
)
def test_a_bout_allows_two_minutes(minutes, lengths):
    assert mvpa_bouts(np.array([each == "#" for each in minutes])) == lengths


@settings(max_examples=40, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    start=st.sampled_from([("2024-03-30", 1380), ("2024-06-01", 1440), ("2024-10-26", 1500)]),
    signals=st.sets(st.sampled_from(["device_level", "heart_rate", "asleep", "worn"])),
    definition=st.sampled_from([None, "cadence", "device"]),
)
def test_the_parts_add_up_to_the_calendar_day(seed, start, signals, definition):
    zone, random = ZoneInfo("Europe/London"), np.random.default_rng(seed)
    values = {
        "steps": [0, 0, 0, 30, 110, 140],
        "device_level": [1, 1, 2, 3, 4],
        "heart_rate": [70, 70, np.nan],
        "asleep": [1, 0.25, np.nan, np.nan],
        "worn": [1, 1, 0],
    }
    recorded = [
        series(name, minute(start[0], zone), random.choice(values[name], 216).repeat(20))
        for name in sorted({"steps", *signals, *(["device_level"] * (definition == "device"))})
    ]
    found = parts(middle(*recorded, zone=zone, mvpa_definition=definition))
    assert min(found) >= 0
    assert sum(found) == start[1]


@real_data
@pytest.mark.slow
def test_the_parts_add_up_on_every_fitabase_day():
    people = read_exports([FITABASE], lambda person: UTC).people.values()
    days = [log.summary for each in people for log in logs_of(*each.series, totals=each.totals)]
    sums = [sum(parts(day)) for day in days if day.unknown_minutes is not None]
    assert len(sums) > 800
    assert set(sums) == {1440}


def test_the_least_wear_holds_without_heart_rate():
    steps = np.zeros(1440)
    steps[8 * 60 : 20 * 60 : 30] = 40  # and with the device off all night
    recorded = series("steps", START, np.concatenate([np.zeros(1440), steps, np.zeros(1440)]))
    worn = middle(recorded).wear_minutes
    assert middle(recorded, valid_wear_minutes=worn).valid
    assert not middle(recorded, valid_wear_minutes=worn + 1).valid


def test_only_the_rules_that_applied_are_reported():
    rules = StudyRules(WearRules(valid_wear_minutes=900)).valid_day_rules({"steps", "daily_total"})
    assert list(rules) == ["steps", "daily_total"]
    assert "900 minutes of wear" in rules["steps"]
    assert rules["daily_total"].startswith("a total of 100 steps")


@pytest.mark.parametrize(("worn_from", "unknown"), [(0, 90), (300, 420 + 90)])
def test_stillness_in_a_cut_off_night_is_unknown_and_not_sitting(worn_from, unknown):
    steps = np.zeros(1440)
    steps[420:1350] = np.arange(930) % 3 != 1  # from 07:00 to 22:30
    pulse = series("heart_rate", START, np.where(np.arange(1440) < worn_from, np.nan, 70))
    day = logs_of(series("steps", START, steps), pulse)[0].summary
    assert (day.sedentary_minutes, day.unknown_minutes) == (310, unknown)
    assert sum(parts(day)) == 1440
