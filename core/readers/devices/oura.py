"""Reads Oura: the Membership Hub's semicolon CSVs, and the older daily trends file."""

import json
import math
import re

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows
from core.readers.devices._nights import Night, add_nights
from core.readers.devices._table import BrandTable, has_headings, heading_rows
from core.readers.files import ExportFile
from core.readers.layout import PERSON_HEADINGS
from core.readers.sample_collector import SampleCollector
from core.readers.samples import LONGEST_DAY

NAME = "Oura"
CLASS_SECONDS = 300
_PULSE_SOURCE = re.compile(rb"\b(?:awake|rest|sleep|session|live|workout)\b")
_UNIVERSAL = re.compile(rb"T\d\d:\d\d:[\d.]+(?:Z|\+00:00)")
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")
_SAMPLE_HEADINGS = {"timestamp", "producertimestamp", "endtime", "steps", "bpm", "source"}
_TRENDS = ("totalburn", "activityburn", "lowestrestingheartrate", "averagerestingheartrate")
_PEOPLE = {*PERSON_HEADINGS, "email"}
_WORN_TIMES = ("inactivetime", "resttime", *(f"{x}activitytime" for x in ("low", "medium", "high")))
_ASLEEP_TIMES = ("totalsleeptime", "totalsleepduration")
_AWAKE_PHASE = "4"


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Oura."""
    if any(has_headings(head, key) for key in _PEOPLE - {"id"}):
        return False  # someone has joined several people's files
    if _is_samples(head):  # a plain table could have these headings
        own = has_headings(head, "bpm", "source") and _PULSE_SOURCE.search(head)
        return bool(own) or name in ("heartrate.csv", "stepcount.csv")
    return _is_trends(head) or any(has_headings(head, *keys) for keys in _TABLES)


def claims_beside(name: str, head: bytes) -> bool:
    """Returns whether a file is Oura's minutes, or one of its many daily scores."""
    return _is_samples(head) or (has_headings(head, "id", "day") and bool(_UUID.search(head)))


def _is_samples(head: bytes) -> bool:
    own = has_headings(head, "timestamp", "steps") or has_headings(head, "bpm", "source")
    return own and heading_rows(head)[0] <= _SAMPLE_HEADINGS and bool(_UNIVERSAL.search(head))


def _is_trends(head: bytes) -> bool:
    own = any(has_headings(head, "date", key) for key in _TRENDS)
    return own and not has_headings(head, "id")


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Oura files to the collector."""
    for file in files:
        head = file.head(8192)
        found = (reader for keys, reader in _TABLES.items() if has_headings(head, *keys))
        reader = _samples if _is_samples(head) else next(found, None)
        if reader := reader or (_trends if _is_trends(head) else None):
            with collector.reading(file):
                reader(file, collector)
        else:
            collector.skip(file)


def _samples(file: ExportFile, collector: SampleCollector) -> None:
    table = BrandTable(file, collector, ["timestamp"], ["bpm", "steps"])
    starts, local = table.times("timestamp")
    collector.add(Signal.HEART_RATE, starts, table.numbers("bpm"), local=local)
    if "steps" in table:
        steps, dated = table.numbers("steps", whole=True), ~np.isnan(starts)
        seconds = _rows.grid_seconds(starts[dated])
        collector.add(Signal.STEPS, starts[dated], steps[dated], seconds, local=local)


def _trends(file: ExportFile, collector: SampleCollector) -> None:
    figures = "steps", "totalburn", "lowestrestingheartrate", "nonweartime"
    times = "bedtimestart", "bedtimeend"
    table = BrandTable(file, collector, ["date"], [*figures, *times, *_WORN_TIMES, *_ASLEEP_TIMES])
    steps, energy = (table.numbers(key, whole=True) for key in ("steps", "totalburn"))
    resting, worn = table.numbers("lowestrestingheartrate"), _worn_minutes(table)
    asleep = np.fmax(*(table.numbers(key, whole=True) for key in _ASLEEP_TIMES)) / 60
    days = list(table.days("date"))
    for row, day in days:
        if worn[row] != 0:  # or else the totals are padding
            collector.total(day, Total.STEPS, steps[row])
            collector.total(day, Total.KCAL, energy[row])
            collector.total(day, Total.WORN_MINUTES, worn[row])
        collector.total(day, Total.RESTING_HEART_RATE, resting[row])
        collector.total(day, Total.MINUTES_ASLEEP, asleep[row] or math.nan)
    if all(key in table and any(table.texts(key)) for key in times):
        (starts, local), (ends, _) = map(table.times, times)
        nights = (Night(starts[row], ends[row], asleep[row], day) for row, day in days)
        add_nights(collector, (each for each in nights if each.end > each.start), local=local)


def _worn_minutes(table: BrandTable) -> np.ndarray:
    """Older files give these times in minutes, and newer ones in seconds."""
    times = np.array([table.numbers(key, whole=True) for key in ("nonweartime", *_WORN_TIMES)])
    given = times[~np.isnan(times)]
    if (given > LONGEST_DAY).any() or ("totalsleepduration" in table and not (given % 60).any()):
        times /= 60
    # The sum is right for a day that was not over, which the rest of 24 hours is not.
    worn = times[1:].sum(axis=0)
    return np.where(np.isnan(worn), np.maximum(clock.DAY - times[0], 0), worn)


def _activity(file: ExportFile, collector: SampleCollector) -> None:
    optional = "steps", "totalcalories", "nonweartime", "met", "timestamp"
    table = BrandTable(file, collector, ["day", "class5min"], optional)
    steps, energy, unworn = (table.numbers(key, whole=True) for key in optional[:3])
    classes, mets, stamps = map(table.texts, ("class5min", "met", "timestamp"))
    wear: dict[float, bool] = {}  # by start: days overlap after a journey east
    for row, day in table.days("day"):
        if set(classes[row]) != {"0"}:  # or else it was never worn, and the totals are padding
            collector.total(day, Total.STEPS, steps[row])
            collector.total(day, Total.KCAL, energy[row])
        # Oura's day starts at 04:00, wherever the wearer was.
        stamp = (json.loads(mets[row] or "{}") or {}).get("timestamp") or stamps[row]
        if stamp:
            collector.day_start(day, start := _rows.zoned(stamp))
        if stamp and classes[row].isdecimal():
            for at, kind in enumerate(classes[row]):
                moment = start + at * CLASS_SECONDS
                wear[moment] = wear.get(moment, False) or kind != "0"
        else:
            collector.set_aside("days of wear that could not be read", bool(classes[row]))
            collector.total(day, Total.WORN_MINUTES, clock.DAY - unworn[row] / 60)
    collector.add(Signal.WORN, list(wear), list(wear.values()), CLASS_SECONDS)


def _sleep(file: ExportFile, collector: SampleCollector) -> None:
    needed = "day", "bedtimestart", "bedtimeend", "totalsleepduration"
    table = BrandTable(file, collector, needed, ["type", "sleepphase5min", "lowestheartrate"])
    (starts, local), (ends, _) = table.times("bedtimestart"), table.times("bedtimeend")
    seconds, lowest = table.numbers(needed[-1], whole=True), table.numbers("lowestheartrate")
    kinds, phases = table.texts("type"), table.texts("sleepphase5min")
    nights, awake = [], []
    for row, day in table.days("day"):
        if kinds[row] in ("deleted", "rest"):  # the wearer said that it was not sleep
            continue
        nights.append(Night(starts[row], ends[row], seconds[row] / 60, day))
        if kinds[row] == "long_sleep":
            collector.total(day, Total.RESTING_HEART_RATE, lowest[row])
        if phases[row].isdecimal():  # a spreadsheet may have made a number of it
            waking = (at for at, phase in enumerate(phases[row]) if phase == _AWAKE_PHASE)
            awake += [starts[row] + CLASS_SECONDS * np.array([at, at + 1]) for at in waking]
    add_nights(collector, nights, awake, local=local)


def _workouts(file: ExportFile, collector: SampleCollector) -> None:
    table = BrandTable(file, collector, ["activity", "startdatetime", "enddatetime"])
    (starts, local), (ends, _) = table.times("startdatetime"), table.times("enddatetime")
    for start, end, name in zip(starts, ends, table.texts("activity"), strict=True):
        if not math.isnan(start):
            collector.events.add_workout(start, end - start, name, local=local)


_TABLES = {
    ("day", "class5min"): _activity,
    ("day", "bedtimestart", "bedtimeend", "totalsleepduration"): _sleep,
    ("day", "activity", "startdatetime", "enddatetime", "intensity"): _workouts,
}
