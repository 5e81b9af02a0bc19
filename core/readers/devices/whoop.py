"""Reads Whoop's export: sleep, resting heart rate, energy and workouts. It has no steps."""

import re

import numpy as np

from core.errors import UserError
from core.lifelog.recording import Total
from core.readers.devices._rows import day_of
from core.readers.devices._sleep import add_sleep
from core.readers.devices._table import BrandTable, Floats, has_headings
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Whoop"
_CYCLE = ("cyclestarttime", "cycletimezone")
_SLEEP = ("sleeponset", "wakeonset")
_WORKOUT = ("workoutstarttime", "workoutendtime", "activityname", "averagehrbpm")
_ENERGY = "energyburnedcal"  # in kcal, with resting burn
_TOTALS = {
    "asleepdurationmin": Total.MINUTES_ASLEEP,
    "inbeddurationmin": Total.MINUTES_IN_BED,
    "restingheartratebpm": Total.RESTING_HEART_RATE,
    _ENERGY: Total.KCAL,
}
_ZONE = re.compile(r"UTC(?:Z|([-+])(\d\d):(\d\d))?")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Whoop."""
    return has_headings(head, *_CYCLE)


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Whoop files to the collector."""
    for file in files:
        with collector.reading(file):
            table = BrandTable(file, collector, _CYCLE, [*_SLEEP, *_WORKOUT, *_TOTALS, "nap"])
            if "workoutstarttime" in table and "workoutendtime" in table:
                _workouts(table, collector)
            elif all(key in table for key in _SLEEP):
                _nights(table, collector)


def _offsets(table: BrandTable, start: Floats) -> Floats:
    """Returns the seconds by which each row's clock was ahead of UTC."""
    offsets = np.zeros(len(start))
    for row, text in enumerate(table.texts("cycletimezone")):
        if found := _ZONE.fullmatch(text):
            sign, hours, minutes = found.groups("0")
            offsets[row] = int(f"{sign}1") * (int(hours) * 3600 + int(minutes) * 60)
        elif not np.isnan(start[row]):
            raise UserError(
                f"{table.table.place(row)}: “{text[:40]}” is not a time zone as Whoop writes it. "
                "Write it like UTC-05:00."
            )
    return offsets


def _nights(table: BrandTable, collector: SampleCollector) -> None:
    """Adds cycles or sleeps. A cycle runs from one sleep to the next, and is dated by waking."""
    (onset, local), (wake, _) = map(table.times, _SLEEP)
    offsets = _offsets(table, onset)
    add_sleep(collector, np.column_stack([onset, wake]) - offsets[:, None] * local)
    nap = np.array([text.lower() not in ("", "false", "0") for text in table.texts("nap")])
    wall = wake if local else wake + offsets
    for key, total in _TOTALS.items():
        values = table.numbers(key, whole=key == _ENERGY)
        for row in np.flatnonzero(~np.isnan(wake) & ~nap):
            collector.total(day_of(wall[row]), total, values[row])
        if key == _ENERGY:
            why = "energy totals of cycles with no sleep, which may be part of a day"
            collector.set_aside(why, int((np.isnan(wake) & (values > 0)).sum()))


def _workouts(table: BrandTable, collector: SampleCollector) -> None:
    (start, local), (end, _) = map(table.times, _WORKOUT[:2])
    universal = start - _offsets(table, start) * local
    names, pulses = table.texts("activityname"), table.numbers("averagehrbpm")
    for row in np.flatnonzero(~np.isnan(start)):
        seconds = end[row] - start[row]
        collector.events.add_workout(universal[row], seconds, names[row], heart_rate=pulses[row])
