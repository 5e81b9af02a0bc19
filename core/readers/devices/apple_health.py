"""Reads Apple Health's export.xml, under whatever name the phone's language gave it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import IO
from xml.parsers import expat

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers import samples
from core.readers.devices import _apple_events, _apple_xml
from core.readers.devices._apple_xml import Attributes, instants
from core.readers.devices._columns import join_spans, numbers, overlap
from core.readers.devices._sleep import add_sleep
from core.readers.files import ExportFile
from core.readers.sample_collector import LayoutError, SampleCollector
from core.readers.samples import EARLIEST, LONGEST_DAY, POSSIBLE

NAME = "Apple Health"

PULSE, RESTING, STEPS, ACTIVE, BASAL, EXERCISE = (
    f"HKQuantityTypeIdentifier{name}"
    for name in (
        "HeartRate",
        "RestingHeartRate",
        "StepCount",
        "ActiveEnergyBurned",
        "BasalEnergyBurned",
        "AppleExerciseTime",
    )
)
SLEEP = "HKCategoryTypeIdentifierSleepAnalysis"
_READINGS = (_apple_events.SYSTOLIC, _apple_events.DIASTOLIC, _apple_events.WEIGHT)
_ENERGY = {"kcal": 1, "Cal": 1, "kJ": 1 / 4.184}
_UNITS: dict[str, dict[str, float]] = {
    PULSE: {"count/min": 1, "count/s": 60},
    RESTING: {"count/min": 1, "count/s": 60},
    STEPS: {"count": 1},
    ACTIVE: _ENERGY,
    BASAL: _ENERGY,
    EXERCISE: {"min": 1, "s": 1 / 60, "hr": 60},
}
_MOST_A_MINUTE = {ACTIVE: POSSIBLE[Signal.KCAL][1], BASAL: POSSIBLE[Signal.KCAL][1], EXERCISE: 2}
_IN_BED, _SLEEPING, _AWAKE = range(3)
_SLEEP_STATES = {
    f"HKCategoryValueSleepAnalysis{name}": state
    for state, names in (
        (_IN_BED, ["InBed"]),
        (_SLEEPING, [f"Asleep{stage}" for stage in ("", "Unspecified", "Core", "Deep", "REM")]),
        (_AWAKE, ["Awake"]),
    )
    for name in names
}
STILL_COUNTING_SECONDS = 600  # a watch writes no active energy while its wearer keeps still
BASAL_GAP_SECONDS = 60  # one record seldom starts on the second that the last one ended
EARLY_PHONE_SECONDS = 300
BATCH = 20_000
SEASON = 100 * 86400

_ROW = np.dtype([("start", np.uint32), ("seconds", np.int32), ("value", np.float32)])
_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?[^>]*>\s*)?(?:<!DOCTYPE\s+HealthData\b|<HealthData[\s>/])"
)
_HARDWARE = re.compile(r"hardware:(.*?)(?:, |>|$)")
_PHONE = re.compile(r"iPhone|iPod|\? .*(?i:phone)")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Apple Health."""
    return bool(_OPENING.match(head))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Apple Health files to the collector."""
    for file in files:
        with collector.reading(file) as stream:
            _Export(collector).read(file, stream)


class _Export:
    """A watch's heart rate goes straight on. The rest waits, at 12 bytes a record, for the other
    devices."""

    def __init__(self, collector: SampleCollector) -> None:
        self.collector = collector
        self.rows: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
        self.rings: dict[date, float] = {}
        self.readings = _apple_events.HomeReadings(collector)

    def read(self, file: ExportFile, stream: IO[bytes]) -> None:
        """Parses the export, and then adds the signals that had to wait."""
        waiting: dict[str | None, list[Attributes]] = {
            kind: [] for kind in (*_UNITS, SLEEP, *_READINGS)
        }
        parser = expat.ParserCreate("utf-8")
        group: list[Attributes] = []  # a Workout or Correlation, and then what is inside it

        def start(tag: str, attributes: Attributes) -> None:
            if tag == "Record":
                if (records := waiting.get(attributes.get("type"))) is not None:
                    records.append(attributes)
            elif tag in {"Correlation", "Workout"}:  # records inside are also at the top level
                group[:] = [attributes]
                parser.StartElementHandler = lambda _, inner: group.append(inner)
                parser.EndElementHandler = end
            elif tag == "ActivitySummary":
                self._ring(attributes)
            elif tag == "Me":
                self._owner(attributes)

        def end(tag: str) -> None:
            if tag == "Correlation":
                self.readings.note_correlation(group[1:])
            elif tag == "Workout":
                _apple_events.add_workout(self.collector, group[0], group[1:])
            else:
                return
            parser.StartElementHandler, parser.EndElementHandler = start, None

        def take(least: int) -> None:
            for kind, records in waiting.items():
                if kind and len(records) >= least:
                    if kind in _READINGS:
                        self.readings.note(records)
                    else:
                        self._take(kind, records)
                    records.clear()

        parser.StartElementHandler = start
        fed = 0
        for piece in _apple_xml.pieces(file, stream, self.collector.advance):
            parser.Parse(piece)
            fed += len(piece)
            if fed - parser.CurrentByteIndex > 2 * _apple_xml.LONGEST_TAG:
                raise LayoutError("A comment that never ends.")
            take(1000)
        parser.Parse(b"", True)
        take(1)
        self._other_pulses()
        self.readings.add_pressures()
        self._resting()
        self._steps()
        self._energy()
        self._exercise()
        self._sleep()

    def _owner(self, me: Attributes) -> None:
        born = None
        with suppress(ValueError):
            born = date.fromisoformat(me.get("HKCharacteristicTypeIdentifierDateOfBirth", "")[:10])
        sex = me.get("HKCharacteristicTypeIdentifierBiologicalSex", "")
        self.collector.owner(born, sex.removeprefix("HKBiologicalSex").lower())

    def _ring(self, summary: Attributes) -> None:
        minutes, hours = numbers(
            [summary.get(key, 0) for key in ("appleExerciseTime", "appleStandHours")]
        )
        # Only a watch fills these rings. Without one, 0 means "not measured".
        if minutes > 0 or (hours > 0 and "appleExerciseTime" in summary):
            try:
                self.rings[date.fromisoformat(summary.get("dateComponents", ""))] = minutes
            except ValueError:
                self.collector.set_aside(samples.IMPOSSIBLE_DATE)

    def _take(self, kind: str, records: list[Attributes]) -> None:
        start, end = (
            instants([each.get(key, "") for each in records]) for key in ("startDate", "endDate")
        )
        seconds = end - start
        texts = [each.get("value", "") for each in records]
        if kind == SLEEP:
            value = np.array([_SLEEP_STATES.get(text, -1) for text in texts], float)
            known = np.ones(len(records), bool)
        else:
            units = _UNITS[kind]
            scale = np.array([units.get(each.get("unit", ""), 0) for each in records])
            value, known = numbers(texts) * scale, scale > 0
        timely = (start >= EARLIEST) & (start < 2**32) & (seconds >= 0)
        timely &= seconds <= LONGEST_DAY * 60
        most = _MOST_A_MINUTE.get(kind, 1e6) * np.maximum(seconds / 60, 1)
        possible = (value >= 0) & (value <= most)
        self.collector.set_aside("in an unknown unit", int((~known).sum()))
        self.collector.set_aside(samples.IMPOSSIBLE_DATE, int((known & ~timely).sum()))
        self.collector.set_aside(samples.IMPOSSIBLE_VALUE, int((known & timely & ~possible).sum()))
        usable = known & timely & possible

        by_device = defaultdict(list)
        for at, each in enumerate(records):
            # What comes before the first comma is a memory address.
            details = each.get("device", "").partition(",")[2]
            by_device[each.get("sourceName", ""), each.get("sourceVersion", ""), details].append(at)
        for key, positions in by_device.items():
            own, device = np.array(positions)[usable[positions]], _device(*key)
            if kind == PULSE and device.startswith("Watch"):
                pulses = start[own], value[own], seconds[own]
                self.collector.add(Signal.HEART_RATE, *pulses, device=device)
            elif len(own):
                rows = np.empty(len(own), _ROW)
                rows["start"], rows["seconds"], rows["value"] = start[own], seconds[own], value[own]
                self.rows[kind][key[0] if kind == PULSE else device].append(rows)

    def _devices(self, kind: str) -> Iterator[tuple[str, np.ndarray]]:
        """Yields each device's records in order and without repeats: watches, then the finest."""
        found = self.rows.pop(kind, {})
        rank = {name: (not name.startswith("Watch"), -sum(map(len, found[name]))) for name in found}
        for name in sorted(found, key=lambda name: (rank[name], name)):
            self.collector.advance(0)
            rows = np.concatenate(found.pop(name))
            values, keys = rows["value"], [rows["start"], rows["seconds"]]
            if kind == SLEEP:  # "in bed" and "asleep" may cover the same time
                keys.append(values)
            elif kind == STEPS:  # an impossible count must not displace a possible one
                minutes = _step_seconds(name, rows) / 60
                values = np.where(samples.is_possible(Signal.STEPS, values, minutes), values, -1)
            kept = self.collector.filter.drop_repeats(values, np.arange(len(rows)), *keys)
            rows = rows[kept]  # frees the unsorted copy
            yield name, rows

    def _once(self, kind: str, gap: int = 0) -> Iterator[np.ndarray]:
        """Yields each device's records for the time that no better one covers, as Health does."""
        covered = np.zeros((2, 0))
        for _, rows in self._devices(kind):
            own = [covered]
            for batch in _batches(rows):
                start, end = _edges(batch)
                left = 1 - overlap(covered, start, end) / (end - start)
                batch["value"] *= left
                own.append(join_spans(np.array([start, end]), gap))
                yield batch[left > 0]
            covered = join_spans(np.hstack(own), gap)

    def _other_pulses(self) -> None:
        """Adds the heart rate that apps wrote, except for the pulse that a cuff took."""
        for source, parts in self.rows.pop(PULSE, {}).items():
            for rows in parts:
                own = rows[~self.readings.take_pulses(source, rows["start"], rows["value"])]
                pulses = own["start"], own["value"], own["seconds"]
                self.collector.add(Signal.HEART_RATE, *pulses, device=source)

    def _resting(self) -> None:
        """Adds each day's last resting pulse from its best device. Health revises it all day."""
        rates: dict[date, float] = {}
        for _, rows in self._devices(RESTING):
            rows = rows[np.argsort(rows["start"] + rows["seconds"], kind="stable")]
            middles = ((rows["start"] + rows["seconds"] // 2) // 60).tolist()
            days = (clock.moment(each, self.collector.zone).date() for each in middles)
            rates = dict(zip(days, rows["value"].tolist(), strict=True)) | rates
        for day, rate in rates.items():
            self.collector.total(day, Total.RESTING_HEART_RATE, rate)

    def _steps(self) -> None:
        for device, rows in self._devices(STEPS):
            seconds = _step_seconds(device, rows)
            phone = bool(_PHONE.match(device) or (seconds != rows["seconds"]).any())
            rows["seconds"] = seconds
            for batch in _batches(rows):
                self._add(Signal.STEPS, batch, device, phone)

    def _energy(self) -> None:
        """Adds basal energy, and active energy where there is basal. Alone it would be too low.

        The two parts may come from different devices, so each is settled before they are added.
        """
        spans = [np.zeros((2, 0))]
        for batch in self._once(BASAL):
            spans.append(join_spans(_edges(batch), BASAL_GAP_SECONDS))
            self._add_energy(batch)
        basal = join_spans(np.hstack(spans), BASAL_GAP_SECONDS)
        for batch in self._once(ACTIVE, STILL_COUNTING_SECONDS):
            alone = int((overlap(basal, *_edges(batch)) == 0).sum())
            self.collector.set_aside("of active energy with no resting energy beside it", alone)
            self._add_energy(_within(batch, basal))

    def _add_energy(self, rows: np.ndarray) -> None:
        """Adds energy a season at a time, since years as one series take much memory to sort."""
        for season in np.unique((_edges(rows) - [[0], [1]]) // SEASON).tolist():
            part = _within(rows, np.array([[season], [season + 1]]) * SEASON)
            self._add(Signal.KCAL, part, str(season))

    def _add(self, signal: Signal, rows: np.ndarray, device: str, phone: bool = False) -> None:
        columns = rows["start"], rows["value"], rows["seconds"]
        self.collector.add(signal, *columns, device=device, phone=phone, distinct=True)

    def _exercise(self) -> None:
        counted: dict[date, float] = defaultdict(float)
        for batch in self._once(EXERCISE):
            wall = clock.to_wall(batch["start"].astype(np.int64) // 60, self.collector.zone)
            days, which = np.unique(wall // clock.DAY, return_inverse=True)
            for day, total in zip(days.tolist(), np.bincount(which, batch["value"]), strict=True):
                counted[clock.EPOCH + timedelta(day)] += total
        # The ring is what the patient sees. Apple does not tell vigorous from moderate.
        for today, minutes in (counted | self.rings).items():
            self.collector.total(today, Total.MODERATE_MINUTES, minutes)
            if 0 <= minutes <= LONGEST_DAY:
                self.collector.total(today, Total.VIGOROUS_MINUTES, 0)

    def _sleep(self) -> None:
        rows = np.concatenate([np.zeros(0, _ROW), *(own for _, own in self._devices(SLEEP))])
        start = rows["start"].astype(np.float64)
        spans = np.array([start, start + rows["seconds"]])
        bed, sleep, wake = (
            join_spans(spans[:, rows["value"] == state]) for state in (_IN_BED, _SLEEPING, _AWAKE)
        )
        # A phone's "in bed" alone says nothing of sleep, and would read as a sleepless night.
        bed = bed[:, overlap(sleep, bed[0], bed[1]) > 0]
        add_sleep(self.collector, sleep.T, bed.T, wake.T)


@lru_cache(maxsize=256)
def _hardware(details: str) -> str:
    found = _HARDWARE.search(details)
    return found[1] if found else ""


def _device(source: str, version: str, details: str) -> str:
    """Returns a device's name. Without hardware, only the version tells a phone from a watch."""
    hardware = _hardware(details)
    return f"{hardware} {source}" if hardware else f"? {source} {version}"


def _step_seconds(device: str, rows: np.ndarray) -> np.ndarray:
    """Returns each record's length. The first iPhones wrote the seconds taken to save it."""
    hurried = (rows["seconds"] < 60) & (rows["value"] > 6 * rows["seconds"] + 30)
    return np.where(hurried & device.startswith("?"), EARLY_PHONE_SECONDS, rows["seconds"])


def _batches(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[at : at + BATCH] for at in range(0, len(rows), BATCH))


def _edges(rows: np.ndarray) -> np.ndarray:
    """Returns the records' starts and ends. Each lasts at least a second."""
    start = rows["start"].astype(np.float64)
    return np.array([start, start + np.maximum(rows["seconds"], 1)])


def _within(rows: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Returns the parts of the records that lie in the joined `spans`, each with its share."""
    start, end = _edges(rows)
    first = np.searchsorted(spans[1], start, "right")
    count = np.searchsorted(spans[0], end) - first
    row = np.repeat(np.arange(len(rows)), count)
    span = np.repeat(first - np.cumsum(count) + count, count) + np.arange(len(row))
    since, until = np.maximum(start[row], spans[0][span]), np.minimum(end[row], spans[1][span])
    parts = rows[row]
    parts["start"], parts["seconds"] = since, until - since
    parts["value"] *= (until - since) / (end - start)[row]
    return parts
