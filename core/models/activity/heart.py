"""Expresses heart rate as a share of a person's own reserve, so it means the same at any age."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on
from core.clinical.intensity import BANDS
from core.clinical.patient import Patient
from core.clinical.zones import measured_peak, predicted_peak
from core.lifelog.levels import Level
from core.lifelog.merge import Minutes
from core.lifelog.recording import Signal
from core.lifelog.rules import VALID_WEAR_MINUTES

ASSUMED_AGE = 40  # where none is known, as in the shipped model's cohort
USUAL_REST = 72  # the median seated pulse of adults in NHANES
LEAST_RESERVE = 40  # bpm; any less, and a few beats would read as hard work
LOW_QUANTILE = 0.1


@dataclass(frozen=True)
class Heart:
    """What the level model needs to know of a person's heart.

    Its repr is stored with derived days, so renaming it or a field makes all of them stale.
    """

    peak: float | None = None
    born: int | None = None  # the year, so that old days use the age of their time
    irregular: bool = False

    @classmethod
    def of(cls, patient: Patient, observations: Sequence[Observation]) -> "Heart":
        """Reads it from the patient's latest answers."""
        return cls.in_chart(chart_on(patient, observations, date.max))

    @classmethod
    def in_chart(cls, chart: Chart) -> "Heart":
        """Reads it from a chart that has the patient's latest answers."""
        born, age = chart.patient.birth_date, chart.number("age")
        year = born.year if born else None if age is None else chart.dates["age"].year - int(age)
        return cls(measured_peak(chart), year, chart.uneven_pulse)

    def peak_on(self, day: date) -> float:
        """Returns the measured peak heart rate, or else the one for that day's age."""
        return self.peak or predicted_peak(day.year - self.born if self.born else ASSUMED_AGE)


def reserve_used(minutes: Minutes, heart: Heart) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Returns two arrays by minute, in percent of reserve above the day's low heart rate.

    The first is each minute's heart rate. The second is the day's usual rate at rest, which is
    nearer the seated pulse that intensity classes assume.
    """
    rates, steps = minutes.values[Signal.HEART_RATE], minutes.values[Signal.STEPS]
    used, usual = np.full((2, len(minutes)), np.nan, np.float32)
    known = ~np.isnan(rates)
    still = known & ~(steps > 0)
    for today, day in minutes.days() if known.any() else ():
        if heart.irregular and minutes.spans[Signal.STEPS][day].any():
            continue  # a fast, irregular pulse is no sign of exercise, and steps can tell
        at_rest = np.sort(rates[day][still[day]])
        low, middle = (
            (at_rest[int(share * len(at_rest))] for share in (LOW_QUANTILE, 0.5))
            if len(at_rest)
            else (USUAL_REST, USUAL_REST)
        )
        if not _covers_the_day(known[day]):  # a workout alone holds no rest
            low, middle = min(low, USUAL_REST), min(middle, USUAL_REST)
        per_beat = 100 / max(heart.peak_on(today) - low, LEAST_RESERVE)
        used[day], usual[day] = (rates[day] - low) * per_beat, (middle - low) * per_beat
    return used, usual


def above_rest(used: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Returns the percent of reserve counted from the usual rest, given `reserve_used`'s two."""
    return np.asarray(100 * (used - usual) / np.maximum(100 - usual, 1))


def heart_rate_level(effort: np.ndarray) -> NDArray[np.uint8]:
    """Returns ACSM's class of each effort above rest, which is the least level that it can have.

    Few people in a tracker cohort cycle or are old, so the trees alone would call hard work with
    few steps sedentary or light.
    """
    levels = np.full(len(effort), Level.SEDENTARY, np.uint8)
    for band in BANDS.values():
        levels += effort >= 100 * band.reserve[0]
    return levels


def _covers_the_day(known: NDArray[np.bool_]) -> bool:
    hours = np.logical_or.reduceat(known, np.arange(0, len(known), 60))
    return bool(60 * hours.sum() >= VALID_WEAR_MINUTES)
