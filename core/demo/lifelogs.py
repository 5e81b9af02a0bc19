"""Generates realistic minutes, with sleep, chores, walks and gaps for charging."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import DailyTotals, Recording, Signal, Total, binned


class Device(Enum):
    WATCH = auto()  # heart rate, steps, levels and a sleep log
    BAND = auto()  # heart rate and steps
    PEDOMETER = auto()  # steps, and off at night
    DAILY_TOTALS = auto()


@dataclass(frozen=True)
class Habits:
    days: int
    walk_minutes: tuple[int, int]  # on the first day and the last: a decline or an improvement
    cadence: int = 108
    chores: int = 38  # short spells on the feet, each day
    resting: tuple[int, int] = (64, 64)
    device: Device = Device.WATCH
    forgets: float = 0.04  # the chance that a day goes unworn
    ended_days_ago: int = 1


def generate(habits: Habits, today: date, zone: ZoneInfo, seed: int) -> Recording:
    """Returns a recording of a person with these habits. The same seed gives the same one."""
    random = np.random.default_rng(seed)
    first = today - timedelta(habits.ended_days_ago + habits.days - 1)
    minutes, rows, totals = [], [], DailyTotals()
    for number in range(habits.days):
        day = first + timedelta(number)
        start, end = clock.midnight(day, zone), clock.midnight(day + timedelta(1), zone)
        signals = _day(habits, number / max(habits.days - 1, 1), end - start, random)
        minutes.append(np.arange(start, end))
        rows.append(signals)
        totals[day] = {Total.STEPS: float(signals[Signal.STEPS].sum())}
    kept = {
        Device.WATCH: (Signal.HEART_RATE, Signal.STEPS, Signal.DEVICE_LEVEL, Signal.ASLEEP),
        Device.BAND: (Signal.HEART_RATE, Signal.STEPS),
        Device.PEDOMETER: (Signal.STEPS,),
        Device.DAILY_TOTALS: (),
    }[habits.device]
    series = []
    for signal in kept:
        values = np.concatenate([day[signal] for day in rows])
        known = ~np.isnan(values)
        series.append(binned(signal, 1, np.concatenate(minutes)[known], values[known]))
    return Recording("Generated", tuple(series), totals)


def _day(
    habits: Habits, through: float, length: int, random: np.random.Generator
) -> dict[Signal, np.ndarray]:
    def between(ends: tuple[int, int]) -> float:
        return ends[0] + (ends[1] - ends[0]) * through

    minute = np.arange(length)
    wake, bed = int(random.normal(405, 22)), int(random.normal(1350, 22))
    asleep = (minute < wake) | (minute >= bed)
    steps = np.zeros(length)
    vigour = 0.6 + 0.4 * between(habits.walk_minutes) / max(*habits.walk_minutes, 1)
    # Busy in the morning and around meals, and mostly seated in the evening.
    starts = random.triangular(wake, wake + 150, bed - 10, random.poisson(habits.chores * vigour))
    for start in (wake, bed - 8, 750, 1080, *starts.astype(int)):
        spell = steps[start : start + int(random.integers(2, 11))]
        spell[:] = random.gamma(3, habits.cadence / 19, len(spell)).clip(4, 90)
    if random.random() < 0.78:
        start = int(random.normal(600 if random.random() < 0.7 else 930, 35))
        minutes = max(int(between(habits.walk_minutes) * random.normal(1, 0.2)), 0)
        walk = steps[start : start + minutes]
        walk[:] = random.normal(habits.cadence, 5, len(walk))
    if random.random() < 0.4:
        steps[(up := int(random.integers(90, 280))) : up + 2] = random.integers(8, 25, 2)
    steps = steps.round()

    effort = np.convolve(steps, [0.5, 0.3, 0.12, 0.08])[:length]
    drift = np.convolve(random.normal(0, 5, length), np.ones(12) / 12, "same")
    pulse = between(habits.resting) + np.where(asleep, -7, 5) + 0.39 * effort + drift
    pulse = (pulse + random.normal(0, 1.2, length)).round()

    off = np.full(length, random.random() < habits.forgets)
    if random.random() < 0.3:
        charge = int(random.normal(1170, 40))
        off[charge : charge + int(random.integers(60, 130))] = True
    if habits.device is Device.PEDOMETER:
        off |= asleep
    steps[off] = 0
    return {
        Signal.HEART_RATE: np.where(off, np.nan, pulse),
        Signal.STEPS: steps,
        Signal.DEVICE_LEVEL: np.digitize(steps, [1, 100, 130]) + 1.0,
        Signal.ASLEEP: np.where(asleep & ~off & (steps == 0), 1.0, np.nan),
    }
