import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from core.lifelog import clock
from core.lifelog.corrections import with_added
from core.lifelog.daylog import derive
from core.lifelog.fixed_offset import derive_at_offset, one_offset
from core.lifelog.merge import compare_totals, daily_steps, joined
from core.lifelog.recording import Recording, Signal, Total, binned
from core.lifelog.rules import WearRules
from core.lifelog.wear_marks import WearMark
from tests.helpers import UTC, minute, series

HOMES = ["Europe/London", "America/Los_Angeles", "Pacific/Auckland", "Asia/Kolkata"]
FIRST = date(2024, 3, 5)  # the clocks change in Los Angeles on the 10th


def lightly(minutes, wanted):
    return np.full(wanted.sum(), 2, np.uint8)


def logs(recordings, zone=UTC, marks=()):
    return list(derive(recordings, zone, WearRules(), lightly, marks))


def summaries(*recordings, zone=UTC, marks=()):
    return [log.summary for log in logs(recordings, zone, marks)]


def totals_of(*steps):
    return {FIRST + timedelta(n): {Total.STEPS: float(each)} for n, each in enumerate(steps)}


def travels(seed, begins=0):
    """Returns a home zone, each device day's start, and a series of steps for each such day."""
    chance, home = random.Random(seed), ZoneInfo(HOMES[seed % len(HOMES)])
    dates = [FIRST + timedelta(n) for n in range(13)]
    starts = [clock.midnight(day, home) + begins for day in dates]
    leaves, east = chance.randint(1, 4), chance.choice([-8, -5, -3.5, 0, 1, 5.5, 7, 9])
    for n in range(leaves, leaves + chance.randint(2, 7)):
        starts[n] = clock.midnight(dates[n], UTC) - int(east * 60) + begins
    parts = []
    for start, end in pairwise(starts):
        steps = np.zeros(end - start)
        for at in chance.sample(range(len(steps)), 8):
            steps[at : at + chance.randint(3, 30)] = chance.randint(40, 120)
        parts.append(series("steps", start, steps))
    return home, dict(zip(dates, starts, strict=True)), parts


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("covered", [slice(None), slice(2, 7)])
def test_travel_never_adds_or_loses_a_step(seed, stated, covered):
    home, starts, parts = travels(seed)
    totals = totals_of(*(each.values.sum() for each in parts))
    imports = (
        Recording("Minutes", tuple(parts[covered])),
        Recording("Totals", (), totals, starts if stated else {}),
    )
    days = summaries(*imports, zone=home)
    assert sum(day.steps or 0 for day in days) == sum(each.values.sum() for each in parts)
    assert days == summaries(*reversed(imports), zone=home)
    assert daily_steps(joined(imports), home) == {day.date: day.steps or 0 for day in days}
    if covered == slice(None):
        assert not any(day.incomplete for day in days)


@pytest.mark.parametrize("stated", [True, False])
def test_a_day_that_starts_at_four_is_not_short_of_its_night(stated):
    home, starts, parts = travels(0, begins=240)
    totals = totals_of(*(each.values.sum() for each in parts))
    days = summaries(Recording("Ring", tuple(parts), totals, starts if stated else {}), zone=home)
    alone = summaries(Recording("Ring", tuple(parts)), zone=home)
    assert [(day.steps, day.incomplete) for day in days] == [(d.steps, False) for d in alone]


@pytest.mark.parametrize("seed", range(12))
def test_minutes_that_are_really_missing_are_not_taken_for_travel(seed):
    chance = np.random.default_rng(seed)
    steps = chance.integers(0, 100, (20, 1440)) * (chance.random((20, 1440)) < 0.08)
    given = steps.sum(axis=1) * chance.choice([1, 1, 1.005, 1.05, 1.6], 20) // 1
    days = summaries(
        Recording("Band", (series("steps", str(FIRST), steps.ravel()),), totals_of(*given))
    )
    assert [day.steps for day in days] == given.tolist()
    assert [day.incomplete for day in days] == (steps.sum(axis=1) < 0.9 * given).tolist()


def abroad(total):
    """A watch at UTC+7, with a walk on each side of the patient's midnight."""
    walks = np.array([minute("2024-03-04 23:00"), minute("2024-03-05 09:00")])
    steps = binned(Signal.STEPS, 1, (walks[:, None] + np.arange(10)).ravel(), np.full(20, 100.0))
    return Recording("Watch", (steps,), totals_of(total), {FIRST: minute("2024-03-04 17:00")})


def test_a_single_day_abroad_is_found_from_its_figures():
    assert [day.steps for day in summaries(replace(abroad(2000), day_starts={}))] == [1000, 1000]


def test_a_shortfall_abroad_counts_once():
    assert [(day.steps, day.incomplete) for day in summaries(abroad(2600))] == [
        (1000, False),
        (1600, True),
    ]


def test_a_total_does_not_bring_back_steps_that_were_marked_as_anothers():
    mark = WearMark(minute("2024-03-04 22:00"), minute("2024-03-04 23:30"), worn=False)
    assert [day.steps for day in summaries(abroad(2600), marks=[mark])] == [None, 1000]


def test_a_corrected_total_keeps_its_window():
    stored = with_added([abroad(2600)], Recording("Table", (), totals_of(2100)), replaces=True)
    assert [day.steps for day in summaries(*stored)] == [1000, 1100]


def test_one_devices_clock_is_not_lent_to_anothers_total():
    band = Recording("Band", (series("steps", "2024-03-05 02:00", [100] * 30),), totals_of(3000))
    ring = Recording("Ring", (), totals_of(2000), {FIRST: minute("2024-03-05 04:00")})
    (day,) = compare_totals([band, ring], UTC)
    assert (day.start, day.steps) == (minute("2024-03-05"), 3000)


@pytest.mark.parametrize("from_phone", [False, True])
def test_a_journey_keeps_its_steps_on_one_offset(from_phone):
    home, starts, parts = travels(1)
    totals = totals_of(*(each.values.sum() for each in parts))
    steps = tuple(replace(each, from_phone=from_phone) for each in parts)
    local = logs(stored := [Recording("Watch", steps, totals, starts)], home)
    offset = one_offset(local, home)
    days, moved = derive_at_offset(offset, local, stored, home, WearRules(), lightly, [])
    total = sum(each.values.sum() for each in parts)
    assert sum(day.steps or 0 for day in days) == total
    assert sum(np.nansum(log.minutes["steps"]) for log in moved) == total
    assert not any(day.incomplete for day in days)
