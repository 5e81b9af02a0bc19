"""Reads the workouts and weights in Fitbit's account export, which has each as JSON and as CSV."""

import math
from typing import Any

import numpy as np

from core.clinical.fields import POUND
from core.readers.devices._columns import stamps
from core.readers.devices._fitbit import STAMP, add_exercise
from core.readers.devices._table import BrandTable
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

_COPY = "that another file also holds"
# Weight over BMI is height squared. From this up it is in pounds, since in kilograms it is 2 m.
_LEAST_IN_POUNDS = 4


class Logs:
    """Remembers what it has added, so that the other layout's copy is left out."""

    def __init__(self, collector: SampleCollector) -> None:
        self._collector = collector
        self._workouts: set[float] = set()  # their first minutes
        self._weights: list[tuple[float, float]] = []  # times and kilograms

    def read_exercise_json(self, logs: list[dict[str, Any]]) -> None:
        """Adds workouts, whose times are in UTC though they do not say so."""
        starts = stamps([log["startTime"] for log in logs], STAMP)
        for start, log in zip(starts.tolist(), logs, strict=True):
            add_exercise(self._collector, start, log)
        self._workouts.update((starts // 60).tolist())

    def read_exercise_csv(self, file: ExportFile) -> None:
        """Adds the workouts that the JSON lacks, unless the wearer deleted them."""
        needed = "exercisestart", "exerciseend", "activityname"
        figures = "trackeravgheartrate", "trackertotalsteps"
        table = BrandTable(file, self._collector, needed, (*figures, "deletionreason"))
        starts, ends = (table.times(key)[0] for key in needed[:2])
        pulses, steps = (table.numbers(key) for key in figures)
        names, reasons = table.texts("activityname"), table.texts("deletionreason")
        for row in np.flatnonzero(~np.isnan(starts)).tolist():
            if reasons[row] not in ("", "UNSPECIFIED"):
                self._collector.set_aside("that the wearer deleted")
            elif starts[row] // 60 in self._workouts:
                self._collector.set_aside(_COPY)
            else:
                self._collector.events.add_workout(
                    starts[row],
                    ends[row] - starts[row],
                    names[row],
                    heart_rate=pulses[row],
                    steps=steps[row] or math.nan,
                )

    def add_grams(self, times: np.ndarray, grams: np.ndarray) -> None:
        """Adds the weights of the CSV."""
        for time, kg in zip(times.tolist(), (grams / 1000).tolist(), strict=True):
            self._collector.events.add_reading(time, weight_kg=kg)
            self._weights.append((time, kg))

    def read_weight_json(self, logs: list[dict[str, Any]]) -> None:
        """Adds the weights that the CSV lacks. They are in pounds, whatever the app shows."""
        walls = stamps([f"{log['date']} {log['time']}" for log in logs], STAMP)
        times, known = np.array(self._weights).reshape(-1, 2).T
        for wall, log in zip(walls.tolist(), logs, strict=True):
            kg = log["weight"] * POUND.in_metric
            if not 0 < log.get("bmi", 0) * _LEAST_IN_POUNDS <= log["weight"]:
                self._collector.set_aside("weights whose unit the BMI does not confirm")
            elif ((np.abs(times - wall) < 86400) & (np.abs(known - kg) < 0.1)).any():
                self._collector.set_aside(_COPY)
            else:
                self._collector.events.add_reading(wall, weight_kg=kg, local=True)
