from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.lifelog import clock
from core.lifelog.merge import merge
from core.lifelog.recording import Recording, Signal, binned, in_zone
from tests.helpers import UTC, days_of, minute, series

START = minute("2024-05-01 22:00")
ZONES = [
    "UTC",
    "America/New_York",
    "Europe/London",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
    "America/Santiago",
]


def steps_of(*all_series):
    merged = merge([Recording("test", (each,)) for each in all_series], UTC)
    return np.concatenate([minutes.values[Signal.STEPS] for minutes in merged])


def sources(spans):
    return st.builds(
        lambda offset, values, span: series("steps", START + offset * span, values, span),
        st.integers(0, 40),
        st.lists(st.integers(0, 3), min_size=1, max_size=150),
        st.sampled_from(spans),
    )


@given(st.lists(sources([1, 15, 60]), min_size=1, max_size=4), st.randoms())
def test_neither_order_nor_repetition_matters(given_series, random):
    again = [*given_series, random.choice(given_series)]
    random.shuffle(again)
    np.testing.assert_array_equal(steps_of(*given_series), steps_of(*again))


@given(sources([1]), st.integers(0, 150))
def test_an_export_in_two_parts_equals_the_whole(whole, cut):
    parts = [
        binned(Signal.STEPS, 1, whole.starts[part], whole.values[part])
        for part in (slice(cut + 5), slice(cut, None))
        if len(whole.starts[part])
    ]
    np.testing.assert_array_equal(steps_of(*parts), steps_of(whole))


def test_two_devices_on_one_walk_are_not_added():
    watch = series("steps", "2024-05-01 10:00", [100] * 10)
    phone = series("steps", "2024-05-01 10:02", [90] * 10)
    assert np.nansum(steps_of(watch, phone)) == 1000


def test_the_finest_resolution_wins_and_an_hourly_total_fills_only_the_rest():
    minutes = series("steps", "2024-05-01 10:00", [10] * 90)
    hours = series("steps", "2024-05-01 10:00", [999, 500, 120], span=60)
    assert np.nansum(steps_of(minutes, hours)) == pytest.approx(600 + 500 + 120)


def test_a_missing_minute_is_not_zero():
    assert np.isnan(steps_of(series("steps", "2024-05-01 00:00", [5, np.nan, 0]))[:3]).tolist() == [
        False,
        True,
        False,
    ]


def test_years_without_data_cost_no_days():
    assert len(days_of(series("steps", "2016-05-01", [1]), series("steps", "2024-05-01", [1]))) == 2


@given(st.sampled_from(ZONES), st.integers(0, 366 * 24))
def test_clock_times_agree_with_zoneinfo(name, hours):
    zone, utc = ZoneInfo(name), minute("2024-01-01") + hours * 60 + np.arange(0, 3000, 37)
    moments = [clock.moment(each, zone) for each in utc.tolist()]
    wall = clock.to_wall(utc, zone)
    assert wall.tolist() == [minute(at.replace(tzinfo=None).isoformat()) for at in moments]
    assert (
        clock.to_utc(wall, zone, np.array([at.fold == 1 for at in moments])).tolist()
        == utc.tolist()
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ZONES)
def test_every_minute_of_a_year_lands_in_one_day(name):
    zone = ZoneInfo(name)
    start, end = (clock.midnight(date(year, 1, 1), zone) for year in (2024, 2025))
    days = days_of(series("steps", start, np.ones(end - start)), zone=zone)
    assert [day.summary.date for day in days] == [
        date(2024, 1, 1) + timedelta(n) for n in range(366)
    ]
    assert all(day.summary.steps == len(day.minutes) == 15 * len(day.epochs) for day in days)
    if name == "America/New_York":
        assert {day.summary.steps for day in days} == {1380, 1440, 1500}


def test_a_corrected_zone_keeps_clock_times_and_leaves_instants():
    starts = np.array([minute("2024-05-01 23:30")])
    recording = Recording(
        "test", tuple(binned(Signal.STEPS, 1, starts, np.ones(1), z) for z in ("UTC", None))
    )
    tokyo = ZoneInfo("Asia/Tokyo")
    naive, stamped = in_zone(recording, tokyo).series
    assert (naive.starts[0], stamped.starts[0]) == (minute("2024-05-01 23:30", tokyo), starts[0])


@given(st.integers(0, 120), st.integers(1, 14), st.booleans())
def test_a_walk_counts_once_whatever_the_two_clocks_say(at, skew, idle_rows):
    def device(shift):
        steps = np.full(600, 0 if idle_rows else np.nan)
        for start in (at, at + 200):
            steps[start + shift : start + shift + 5] = 100
        return series("steps", START, steps)

    assert np.nansum(steps_of(device(0), device(skew))) == 1000


def test_each_device_gives_the_walks_that_the_other_missed():
    watch = series("steps", "2024-05-01 10:00", [100] * 10 + [0] * 230)
    phone = series("steps", "2024-05-01 10:00", [0] * 120 + [90] * 10 + [0] * 110)
    assert np.nansum(steps_of(watch, phone)) == 1900


def test_a_file_for_each_day_loses_no_walk_across_midnight():
    days = [
        series("steps", minute("2024-05-01") + 1440 * day, [50, *[np.nan] * 1438, 50])
        for day in range(28)
    ]
    assert np.nansum(steps_of(*days)) == 2800


def coarse(signal, start, values):
    shares = series(signal, start, values)
    return replace(shares, grain=np.full(len(values), len(values), np.int16))


@pytest.mark.parametrize(
    ("hourly", "total", "fastest"), [(480, 500, 50), (540, 500, 50), (1200, 1200, 20)]
)
def test_the_finer_source_wins_a_bout_unless_it_missed_much(hourly, total, fastest):
    steps = steps_of(
        series("steps", "2024-05-01 10:20", [50] * 10),
        coarse("steps", "2024-05-01 10:00", [hourly / 60] * 60),
    )
    assert (np.nansum(steps), np.nanmax(steps)) == (total, fastest)


def test_an_hourly_average_does_not_hide_a_reading():
    pulses = (
        coarse("heart_rate", "2024-05-01 10:00", [75] * 60),
        series("heart_rate", "2024-05-01 10:30", [140]),
    )
    assert np.nanmax(days_of(*pulses)[0].minutes["heart_rate"]) == 140


def test_a_walk_that_one_device_began_and_another_finished_is_whole():
    began = series("steps", "2024-05-01 10:00", [100] * 30)
    finished = series("steps", "2024-05-01 10:20", [90] * 30)
    assert np.nansum(steps_of(began, finished)) == 3000 + 20 * 90


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 200)), min_size=2, max_size=5))
def test_overlapping_imports_leave_no_minute_without_its_energy(stretches):
    imports = [
        Recording("test", (series("kcal", START + at, [1 + number] * length),))
        for number, (at, length) in enumerate(stretches)
    ]
    kcal = np.concatenate([minutes.values[Signal.KCAL] for minutes in merge(imports, UTC)])
    covered = {at + each for at, length in stretches for each in range(length)}
    assert (kcal > 0).sum() == len(covered)
