"""Reads the workouts, blood pressures and weights in Apple's export.xml."""

import math
from collections import defaultdict

import numpy as np

from core.clinical.fields import POUND
from core.readers.devices._apple_xml import Attributes, instants
from core.readers.devices._columns import numbers
from core.readers.sample_collector import SampleCollector

SYSTOLIC, DIASTOLIC, WEIGHT, _PULSE, _STEPS = (
    f"HKQuantityTypeIdentifier{name}"
    for name in (
        "BloodPressureSystolic",
        "BloodPressureDiastolic",
        "BodyMass",
        "HeartRate",
        "StepCount",
    )
)
_MMHG = {"mmHg": 1, "kPa": 7.50062}
_UNITS: dict[str, dict[str, float]] = {
    SYSTOLIC: _MMHG,
    DIASTOLIC: _MMHG,
    WEIGHT: {"kg": 1, "g": 0.001, "lb": POUND.in_metric, "st": 14 * POUND.in_metric},
}
_SECONDS = {"s": 1, "min": 60, "hr": 3600}
_Taken = tuple[str, float]  # the app that wrote a reading, and its time


def add_workout(collector: SampleCollector, workout: Attributes, parts: list[Attributes]) -> None:
    """Adds a Workout element. `parts` are the attributes of the elements inside it."""
    start, end = instants([workout.get(key, "") for key in ("startDate", "endDate")])
    # The duration leaves out pauses.
    unit = _SECONDS.get(workout.get("durationUnit", ""), 0)
    seconds = numbers([workout.get("duration")])[0] * unit
    name = workout.get("workoutActivityType", "").removeprefix("HKWorkoutActivityType")
    if {"key": "HKIndoorWorkout", "value": "1"} in parts:
        name = f"indoor {name}"
    figures = {part.get("type"): part.get("average", part.get("sum")) for part in parts}
    pulse, steps = numbers([figures.get(_PULSE), figures.get(_STEPS)])
    length = seconds if seconds > 0 else end - start
    collector.events.add_workout(start, length, name, heart_rate=pulse, steps=steps)


class HomeReadings:
    """Each pressure is a record of its own, and is repeated inside a Correlation with its pair."""

    def __init__(self, collector: SampleCollector) -> None:
        self._collector = collector
        self._halves: dict[_Taken, dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
        self._pairs: dict[_Taken, set[tuple[float, float]]] = defaultdict(set)
        self._pulses: dict[_Taken, float] = {}

    def note(self, records: list[Attributes]) -> None:
        """Takes pressures or weights that stand alone."""
        for record, taken in zip(records, _taken(records), strict=True):
            if math.isnan(value := _value(record)):
                self._collector.set_aside("in an unknown unit")
            elif record["type"] == WEIGHT:
                self._collector.events.add_reading(taken[1], weight_kg=value)
            else:
                self._halves[taken][record["type"]].add(value)

    def note_correlation(self, parts: list[Attributes]) -> None:
        """Takes the elements inside a Correlation, if they are one blood pressure."""
        high, low = ([p for p in parts if p.get("type") == kind] for kind in (SYSTOLIC, DIASTOLIC))
        if len(high) == len(low) == 1:
            self._pairs[_taken(high)[0]].add((_value(high[0]), _value(low[0])))

    def take_pulses(self, source: str, start: np.ndarray, value: np.ndarray) -> np.ndarray:
        """Keeps the heart rates that an app wrote with a pressure, and returns which they are."""
        times = [time for app, time in self._halves | self._pairs if app == source]
        from_cuff = np.isin(start, times)
        for time, pulse in zip(start[from_cuff].tolist(), value[from_cuff].tolist(), strict=True):
            agreed = self._pulses.get((source, time), pulse) == pulse
            self._pulses[source, time] = pulse if agreed else math.nan
        return from_cuff

    def add_pressures(self) -> None:
        """Adds each pressure. Lone records are paired only where there is one of each."""
        for taken, halves in self._halves.items():
            pairs = self._pairs[taken]
            high = halves[SYSTOLIC] - {pair[0] for pair in pairs}
            low = halves[DIASTOLIC] - {pair[1] for pair in pairs}
            if len(high) == len(low) == 1:
                pairs.add((high.pop(), low.pop()))
            self._collector.set_aside("pressures that could not be paired", len(high) + len(low))
        for taken, pairs in self._pairs.items():
            pulse = self._pulses.get(taken, math.nan) if len(pairs) == 1 else math.nan
            for systolic, diastolic in sorted(pairs):
                self._collector.events.add_reading(
                    taken[1], systolic=systolic, diastolic=diastolic, pulse=pulse
                )


def _taken(records: list[Attributes]) -> list[_Taken]:
    times = np.nan_to_num(instants([each.get("startDate", "") for each in records])).tolist()
    return [(each.get("sourceName", ""), time) for each, time in zip(records, times, strict=True)]


def _value(record: Attributes) -> float:
    scale = _UNITS[record["type"]].get(record.get("unit", ""), math.nan)
    return float(numbers([record.get("value")])[0] * scale)
