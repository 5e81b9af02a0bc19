"""Reads what FHIR and Open mHealth share: JSON records of any length, about someone they name."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.errors import CancelledError, UserError
from core.lifelog.recording import Signal, Total
from core.readers.devices import _whole
from core.readers.files import ExportFile
from core.readers.intervals import LONGEST_PULSE_SPAN
from core.readers.sample_collector import LayoutError, SampleCollector
from core.readers.samples import LONGEST_DAY, POSSIBLE, REPEATED

MOST_OVERLAPS = 100
SUMMARY = "summaries, which are not readings"
UNTIMED = "with no time of day"
UNREADABLE = "with no readable time or value"
OTHER_UNIT = "in an unknown unit"
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)

Row = tuple[float, float, float]  # start, end, value
_CONTENT = re.compile(r"\S")


def is_json(head: bytes) -> bool:
    """Returns whether a file starts as a JSON object or list."""
    return head.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"[")


def number(value: Any) -> float:
    """Returns a finite number, and raises for anything else."""
    if isinstance(value, bool) or not math.isfinite(value := float(value)):
        raise LayoutError("Not a number.")
    return value


@dataclass
class FileReadings:
    """One file's readings, held back until it is known whose they are."""

    zone: ZoneInfo
    subjects: set[str] = field(default_factory=set)
    birth_date: date | None = None
    sex: str | None = None
    rows: dict[tuple[Signal, str], list[Row]] = field(default_factory=lambda: defaultdict(list))
    totals: list[tuple[date, Total, float]] = field(default_factory=list)
    day_starts: dict[date, float] = field(default_factory=dict)
    sleeps: list[tuple[date, Row]] = field(default_factory=list)
    workouts: list[tuple[float, float, str]] = field(default_factory=list)  # start, seconds, name
    set_aside: Counter[str] = field(default_factory=Counter)

    @property
    def has_data(self) -> bool:
        """Returns whether it holds anything to add."""
        return bool(self.rows or self.totals or self.sleeps or self.workouts)

    def moment(self, text: str) -> datetime:
        """Returns the time in an ISO text. One without an offset is on the patient's clock."""
        if len(text) <= len("2000-01-01"):
            raise LayoutError("A date is not a time.")
        at = datetime.fromisoformat(text)
        return at if at.tzinfo else at.replace(tzinfo=self.zone)

    def whole_day(self, start: datetime, end: datetime) -> date | None:
        """Returns the date, if this is midnight to midnight as written or in the patient's zone."""
        for zone in (None, self.zone):
            first, last = (at.astimezone(zone) if zone else at for at in (start, end))
            after = last + timedelta(minutes=1)  # some end a day at 23:59
            ends_at_midnight = (
                after.time() <= time(0, 1) and (after.date() - first.date()).days == 1
            )
            if first.time() == time() and ends_at_midnight:
                return first.date()
        return None

    def pulse(self, start: datetime, end: datetime, value: float, device: str) -> None:
        """Holds a heart rate, unless it covers so long that it is a summary."""
        if end.timestamp() - start.timestamp() > LONGEST_PULSE_SPAN * 60:
            self.set_aside[SUMMARY] += 1
        else:
            self.rows[Signal.HEART_RATE, device].append((start.timestamp(), end.timestamp(), value))

    def steps(self, start: datetime, end: datetime, value: float, device: str) -> None:
        """Holds a step count, as a day's total if it covers a whole day."""
        if day := self.whole_day(start, end):
            self.totals.append((day, Total.STEPS, value))
            self.day_starts[day] = start.timestamp()
        elif start == end:
            self.set_aside["step counts that do not say how long they took"] += 1
        elif end.timestamp() - start.timestamp() > LONGEST_DAY * 60:
            self.set_aside[SUMMARY] += 1
        else:
            self.rows[Signal.STEPS, device].append((start.timestamp(), end.timestamp(), value))

    def sleep(self, start: datetime, end: datetime, minutes: float) -> None:
        """Holds a time asleep, for the day on which it ended."""
        first = min(start.timestamp(), end.timestamp() - minutes * 60)
        if end.timestamp() - first > LONGEST_DAY * 60:
            self.set_aside[SUMMARY] += 1
        else:
            day = self.whole_day(start, end) or end.date()
            self.sleeps.append((day, (first, end.timestamp(), minutes)))


def read_records(
    files: list[ExportFile],
    collector: SampleCollector,
    parse: Callable[[Iterator[Any], FileReadings], None],
) -> None:
    """Reads the files with `parse`. All are parsed first, since each may be about someone else."""
    parsed = [_parsed(file, collector, parse) for file in files]
    usable = [each for each in parsed if isinstance(each, FileReadings) and each.has_data]
    subjects = {subject for each in usable for subject in each.subjects}
    rows: dict[tuple[Signal, str], list[Row]] = defaultdict(list)
    for file, found in zip(files, parsed, strict=True):
        with collector.reading(file):
            if isinstance(found, Exception):
                raise found
            if len(found.subjects) > 1:
                raise UserError(
                    f"{file.name} is about more than one person, so none of it was read. Export "
                    "one patient at a time."
                )
            if len(subjects) > 1 and found.has_data:
                raise UserError(
                    f"{file.name} and the files with it are about more than one person, so none "
                    "was read. Choose one patient's files at a time."
                )
            if (found.birth_date or found.sex) and usable and subjects <= found.subjects:
                collector.owner(found.birth_date, found.sex)
            for why, count in found.set_aside.items():
                collector.set_aside(why, count)
            if found.has_data:
                collector.mark_file_used()
            for key, own in found.rows.items():
                rows[key] += own
    if len(subjects) > 1:
        return
    for found in usable:
        for total in found.totals:
            collector.total(*total)
        for day, start in found.day_starts.items():
            collector.day_start(day, start)
        for workout in found.workouts:
            collector.events.add_workout(*workout)
    _add_sleeps([sleep for found in usable for sleep in found.sleeps], collector)
    for (signal, device), own in rows.items():
        distinct = np.unique(np.array(own), axis=0)
        collector.set_aside(REPEATED, len(own) - len(distinct))
        if signal is Signal.STEPS:
            _add_steps(distinct, device, collector)
        else:
            starts, ends, values = distinct.T
            collector.add(signal, starts, values, ends - starts, device=device)


def _parsed(
    file: ExportFile,
    collector: SampleCollector,
    parse: Callable[[Iterator[Any], FileReadings], None],
) -> FileReadings | Exception:
    found = FileReadings(collector.zone)
    try:
        parse(_documents(file, collector), found)
    except CancelledError:
        raise
    except Exception as error:  # raised again when the file is reported
        return error.with_traceback(None)
    if len(found.subjects) > 1:
        return FileReadings(collector.zone, found.subjects)
    return found


def _documents(file: ExportFile, collector: SampleCollector) -> Iterator[Any]:
    """Yields the file's one document, or each of its lines."""
    with file.open() as stream:
        text = _whole.text(file, stream, collector).decode("utf-8-sig")
    decoder, at = json.JSONDecoder(), 0
    while start := _CONTENT.search(text, at):
        document, at = decoder.raw_decode(text, start.start())
        if at >> 20 != start.start() >> 20:
            collector.advance(0)
        yield document


def _add_sleeps(sleeps: list[tuple[date, Row]], collector: SampleCollector) -> None:
    """Adds up each day's night and naps. Of records that overlap, the longest sleep is kept."""
    kept: dict[date, list[Row]] = defaultdict(list)
    for day, (start, end, minutes) in sorted(sleeps, key=lambda sleep: -sleep[1][2]):
        if any(start < last and first < end for first, last, _ in kept[day]):
            collector.set_aside(REPEATED)
        else:
            kept[day].append((start, end, minutes))
    for day, own in kept.items():
        collector.total(day, Total.MINUTES_ASLEEP, sum(sleep[2] for sleep in own))


def _add_steps(rows: np.ndarray, device: str, collector: SampleCollector) -> None:
    """Adds steps that may overlap, such as an hour beside its own minutes.

    A longer record adds only what the shorter ones lack.
    """
    starts, ends, values = rows.T
    most = POSSIBLE[Signal.STEPS][1] * np.maximum((ends - starts) / 60, 1)
    sound = (ends > starts) & (values >= 0) & (values <= most)
    collector.set_aside("with an impossible date or value", int((~sound).sum()))
    rows = rows[sound][np.lexsort((-starts[sound], ends[sound]))]
    layers: list[tuple[np.ndarray, np.ndarray]] = []  # times, and the steps up to each
    while len(rows) and len(layers) < MOST_OVERLAPS:
        apart, reached = np.zeros(len(rows), bool), -math.inf
        for at, (start, end, _) in enumerate(rows.tolist()):
            if start >= reached:
                apart[at], reached = True, end
        starts, ends, values = rows[apart].T
        for times, running in layers:
            values = values - (np.interp(ends, times, running) - np.interp(starts, times, running))
        new = (values > 1e-3) | (not layers)
        collector.set_aside("already counted in other records", int((~new).sum()))
        columns = starts[new], values[new], (ends - starts)[new]
        collector.add(Signal.STEPS, *columns, device=device, phone="phone" in device.casefold())
        running = np.cumsum(np.column_stack([np.zeros(len(values)), values * new]))
        layers.append((np.column_stack([starts, ends]).ravel(), running))
        rows = rows[~apart]
        collector.advance(0)
    collector.set_aside("that overlap too many other records", len(rows))
