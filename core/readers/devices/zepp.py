"""Reads Zepp Life (once Mi Fit) and Amazfit: a folder of CSVs for each kind of data."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import IO

import numpy as np

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows, _whole
from core.readers.devices._nights import Night, add_nights
from core.readers.devices._table import BrandTable, has_headings
from core.readers.files import ExportFile
from core.readers.layout import PERSON_HEADINGS
from core.readers.sample_collector import SampleCollector

NAME = "Zepp Life"
_Reader = Callable[[ExportFile, IO[bytes], SampleCollector], None]
_OWN_NAME = re.compile(r"(ACTIVITY_MINUTE|HEARTRATE_AUTO)(?![A-Za-z])|HEARTRATE_\d{13}")
_PLAIN_HEADINGS = ("date", "time", "steps"), ("date", "time", "heartrate"), ("time", "heartrate")
_USER = "userid", "gender", "nickname"
_SEXES = {"0": "female", "1": "male"}
_SPORTS = {"1": "running", "6": "walking", "9": "cycling"}  # importers disagree on other codes
_NAPS = re.compile(rb'"?\[\{.*')
_STAMP = re.compile(rb"\d{4}-\d\d-\d\d[ T][\d:.]+[-+][\d:]+")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Zepp Life."""
    if any(has_headings(head, key) for key in PERSON_HEADINGS):
        return has_headings(head, *_USER)  # or else someone has joined several people's files
    own = any(has_headings(head, *keys) for keys in _TABLES) or _is_stages(head)
    return own or (bool(_OWN_NAME.match(name)) and claims_beside(name, head))


def claims_beside(name: str, head: bytes) -> bool:
    """Returns whether a file has the headings that Zepp shares with a plain table."""
    return any(has_headings(head, *keys, exactly=True) for keys in _PLAIN_HEADINGS)


def _is_stages(head: bytes) -> bool:
    return has_headings(
        head, "date", "start", "stop", "distance", "calories", "steps", exactly=True
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Zepp Life files to the collector."""
    for file in files:
        head = file.head(4096)
        found = (reader for keys, reader in _TABLES.items() if has_headings(head, *keys))
        reader = next(found, _minutes)
        if reader is None or _is_stages(head):  # stages repeat the minutes as bouts
            collector.skip(file)
            continue
        with collector.reading(file) as stream:
            reader(file, stream, collector)


def _minutes(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    table = BrandTable(file, collector, ["time"], ["date", "steps", "heartrate"], daily=True)
    starts, local = table.times("date", "time") if "date" in table else table.times("time")
    collector.add(Signal.STEPS, starts, table.numbers("steps", whole=True), 60, local=local)
    collector.add(Signal.HEART_RATE, starts, table.numbers("heartrate"), local=local)


def _old_pulse(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    """Mi Fit wrote four headings over rows of two cells: Unix seconds and heart rate."""
    table = BrandTable(file, collector, ["date", "lastsynctime", "heartrate", "timestamp"])
    time, rate = ("timestamp", "heartrate")
    if not any(table.texts(rate)):
        time, rate = ("date", "lastsynctime")
    starts, local = table.times(time)
    collector.add(Signal.HEART_RATE, starts, table.numbers(rate), local=local)


def _days(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    """Its calories leave out resting energy, so only steps are used."""
    table = BrandTable(file, collector, ["date", "steps"], daily=True)
    steps = table.numbers("steps", whole=True)
    for row, day in table.days("date"):
        collector.total(day, Total.STEPS, steps[row])


def _sleep(file: ExportFile, stream: IO[bytes], collector: SampleCollector) -> None:
    # The last column lists naps as JSON, with quotation marks that break the CSV.
    text = _whole.text(file, stream, collector)
    nights = []
    for cell in _NAPS.findall(text):
        stamps = sorted(_rows.zoned(each.decode()) for each in _STAMP.findall(cell))
        pairs = zip(stamps[::2], stamps[1::2], strict=False)
        nights += [Night(start, end, (end - start) / 60) for start, end in pairs]
    mended = replace(file, opener=partial(io.BytesIO, _NAPS.sub(b"", text)))
    stages = "deepsleeptime", "shallowsleeptime", "remtime"
    table = BrandTable(mended, collector, ["start", "stop"], stages)
    (starts, local), (ends, _) = table.times("start"), table.times("stop")
    minutes = np.nansum([table.numbers(stage) for stage in stages], axis=0)
    # Its date column is the night's first day in some exports and its last in others.
    add_nights(collector, [*map(Night, starts, ends, minutes), *nights], local=local)


def _workouts(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    table = BrandTable(file, collector, ["type", "starttime"], ["sporttimes", "sporttime"])
    starts, local = table.times("starttime")
    seconds = table.numbers("sporttimes" if "sporttimes" in table else "sporttime", whole=True)
    for start, length, code in zip(starts, seconds, table.texts("type"), strict=True):
        if code:
            collector.events.add_workout(start, length, _SPORTS.get(code, ""), local=local)


def _weights(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    time = "time" if has_headings(file.head(4096), "time") else "timestamp"
    table = BrandTable(file, collector, [time, "weight"])
    times, local = table.times(time)
    for at, weight in zip(times, table.numbers("weight"), strict=True):
        collector.events.add_reading(at, weight_kg=weight, local=local)


def _user(file: ExportFile, _: IO[bytes], collector: SampleCollector) -> None:
    """Its birthday is only a month, so only the sex is used."""
    for code in filter(None, BrandTable(file, collector, ["gender"]).texts("gender")):
        collector.owner(sex=_SEXES.get(code))


_TABLES: dict[tuple[str, ...], _Reader | None] = {
    ("date", "steps", "rundistance"): _days,
    ("date", "lastsynctime", "heartrate", "timestamp"): _old_pulse,
    ("deepsleeptime", "shallowsleeptime", "start", "stop"): _sleep,
    ("type", "starttime", "sporttimes"): _workouts,
    ("type", "starttime", "sporttime"): _workouts,
    ("weight", "fatrate", "bodywaterrate"): _weights,
    _USER: _user,
    ("date", "time", "stage", "hr"): None,  # its dates are a day out in some exports
    ("date", "arm", "calf", "thigh"): None,
}
