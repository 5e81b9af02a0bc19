"""Reads Samsung Health's "Download personal data": CSV tables, and side files of pulse.

Times are in UTC, though they do not say so.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np

from core.lifelog.recording import Signal, Total
from core.readers.devices import HEAD_BYTES, _android, _rows, _whole
from core.readers.devices._table import BrandTable, Floats, heading_rows
from core.readers.files import ExportFile
from core.readers.options import heading_key
from core.readers.sample_collector import EXACT_SECONDS, LayoutError, SampleCollector
from core.readers.samples import find_repeats, is_possible_time

NAME = "Samsung Health"
_TITLE = re.compile(rb'(?:\xef\xbb\xbf)?[\s,;"]*com\.samsung\.s?health\.([\w.]+)"?[,;\t][ "]*\d')
_PREFIX = re.compile(rb"(com\.samsung\.health\.\w+\.)start_time", re.IGNORECASE)
_SIDE_KEYS = (b'"heart_rate"', b'"heart_rate_min"', b'"heart_rate_max"', b'"start_time"')
_OFFSET = re.compile(r"UTC([+-])(\d\d):?(\d\d)")
_MERGED, _PHONE_SOURCE = -2, 0  # the source_type of the row that the app shows, and of a phone's
_PHONE_GROUP = 360001
_STAGES = {40001: False, 40002: True, 40003: True, 40004: True}  # whether each is sleep
_EXERCISES = {
    1001: "walking",
    **dict.fromkeys((1002, 15005), "running"),
    4003: "basketball",
    6003: "badminton",
    6004: "table tennis",
    7001: "tai chi",
    **dict.fromkeys((8001, 8002, 8003), "dancing"),
    9001: "pilates",
    9002: "yoga",
    10002: "rope",
    **dict.fromkeys((10004, 10005, *range(10011, 10028), 15002), "strength"),
    **dict.fromkeys((11007, 13004), "cycling"),
    **dict.fromkeys((13001, 13003), "hiking"),
    14001: "swimming",
    14002: "aqua",
    15003: "stationary cycling",
}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Samsung Health."""
    # Unused tables too: several have steps or calories, and would pass for plain tables.
    return bool(_TITLE.match(head)) or (
        head.lstrip().startswith(b"[") and all(key in head for key in _SIDE_KEYS)
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Samsung Health files to the collector."""
    export = _Export(collector)
    # In this order, since the earlier ones explain the later.
    readers: dict[bytes, Callable[[ExportFile], None]] = {
        b"": export.read_side_file,
        b"user_profile": export.read_profile,
        b"device_profile": export.read_devices,
        b"step_daily_trend": export.read_daily_trend,
        b"tracker.pedometer_day_summary": export.read_day_summary,
        b"tracker.heart_rate": export.read_heart_rate,
        b"tracker.pedometer_step_count": export.read_minute_steps,
        b"sleep": export.read_sleep,
        b"sleep_stage": export.read_sleep_stages,
        b"exercise": export.read_exercise,
        b"blood_pressure": export.read_pressures,
        b"weight": export.read_weights,
    }
    tables: dict[bytes, list[ExportFile]] = {name: [] for name in readers}
    for file in files:
        collector.advance(0)
        name = title[1] if (title := _TITLE.match(file.head(256))) else b""
        if name in tables:
            tables[name].append(file)
        else:
            collector.skip(file)
    for name, own in tables.items():
        for file in own:
            with collector.reading(file):
                readers[name](file)
    collector.add(Signal.HEART_RATE, *export.side_pulses())  # as one series: each file is an hour
    export.sleep.add_to(collector)


class _Table:
    """A table's columns by their short names. Versions differ on which headings have a prefix."""

    def __init__(
        self, file: ExportFile, collector: SampleCollector, needed: str, optional: str = ""
    ) -> None:
        head = file.head(HEAD_BYTES)
        present = frozenset[str]().union(*heading_rows(head)[1:2])
        prefix = found[1].decode() if (found := _PREFIX.search(head)) else ""
        self._keys = {
            name: long if (long := heading_key(prefix + name)) in present else heading_key(name)
            for name in f"{needed} {optional}".split()
        }
        wanted = [self._keys[name] for name in needed.split()]
        if not present.issuperset(wanted):
            raise LayoutError("A heading is missing.")
        self._table = BrandTable(file, collector, wanted, self._keys.values())

    def texts(self, name: str) -> np.ndarray:
        """Returns a column's cells."""
        return np.array(self._table.texts(self._keys[name]))

    def numbers(self, name: str, whole: bool = False) -> Floats:
        """Returns a column's numbers."""
        return self._table.numbers(self._keys[name], whole)

    def times(self, name: str) -> Floats:
        """Returns a column's times."""
        if self._keys[name] not in self._table:
            return self.numbers(name)
        return self._table.times(self._keys[name])[0]

    def days(self, name: str) -> dict[int, date]:
        """Returns the date of each row that has one."""
        return dict(self._table.days(self._keys[name]))


class _Export:
    def __init__(self, collector: SampleCollector) -> None:
        self.collector = collector
        self.sleep = _android.SleepSessions()
        self.phones: list[str] = []
        self.trend_days: set[date] = set()
        self.hours: dict[float, Floats] = {}  # each side file's starts, values and seconds

    def side_pulses(self) -> Floats:
        """Returns the starts, values and seconds in all the side files."""
        return np.hstack([np.zeros((3, 0)), *(self.hours[each] for each in sorted(self.hours))])

    def read_side_file(self, file: ExportFile) -> None:
        """Holds an hour's heart rate."""
        with file.open() as stream:
            found = [
                (each["start_time"], _rows.number(each.get("heart_rate")), each["end_time"])
                for each in _whole.load_json(file, stream, self.collector)
            ]
        starts, values, ends = np.array(found, np.float64).reshape(-1, 3).T
        seconds = (ends - starts) / 1000
        seconds[(seconds >= 0) & (seconds <= EXACT_SECONDS)] = 0  # keeps a bin to its own minute
        if len(starts) >= len(self.hours.get(starts.min(), [[]])[0]):  # a later export has gained
            self.hours[starts.min()] = np.array([starts / 1000, values, seconds])
        self.collector.mark_file_used()

    def read_profile(self, file: ExportFile) -> None:
        """Notes the wearer's birth date and sex."""
        table = _Table(file, self.collector, "key", "text_value")
        facts = dict(zip(table.texts("key"), table.texts("text_value"), strict=True))
        born = None
        with suppress(ValueError):
            born = datetime.strptime(facts.get("birth_date", ""), "%Y%m%d").date()
        sex = {"F": "female", "M": "male"}.get(facts.get("gender", "")[:1].upper())
        self.collector.owner(born, sex)

    def read_devices(self, file: ExportFile) -> None:
        """Notes which devices are phones."""
        table = _Table(file, self.collector, "deviceuuid device_group")
        self._note_phones(table, table.numbers("device_group", whole=True) == _PHONE_GROUP)
        self.collector.mark_file_used()

    def _note_phones(self, table: _Table, rows: np.ndarray) -> None:
        self.phones += set(table.texts("deviceuuid")[rows].tolist()) - {""}

    def read_daily_trend(self, file: ExportFile) -> None:
        """Adds each day's steps: the merged row's, or else the fullest device's."""
        table = _Table(file, self.collector, "day_time count source_type", "deviceuuid")
        source, steps = table.numbers("source_type"), table.numbers("count", whole=True)
        self._note_phones(table, source == _PHONE_SOURCE)
        days = table.days("day_time")
        merged = {day for row, day in days.items() if source[row] == _MERGED}
        for row, day in days.items():
            if source[row] == _MERGED or day not in merged:
                self.collector.total(day, Total.STEPS, steps[row])
        self.trend_days.update(days.values())

    def read_day_summary(self, file: ExportFile) -> None:
        """Adds the days that the trend lacks. The fullest row is the one for all devices."""
        table = _Table(file, self.collector, "day_time step_count")
        steps = table.numbers("step_count", whole=True)
        for row, day in table.days("day_time").items():
            if day not in self.trend_days and steps[row] > 0:
                self.collector.total(day, Total.STEPS, steps[row])

    def read_heart_rate(self, file: ExportFile) -> None:
        """Adds single readings, and the average of each hour that has no side file."""
        table = _Table(file, self.collector, "start_time heart_rate", "end_time deviceuuid")
        start, rates = table.times("start_time"), table.numbers("heart_rate")
        seconds = np.nan_to_num(table.times("end_time") - start)
        finer, long = np.sort(self.side_pulses()[0]), seconds > EXACT_SECONDS
        binned = np.searchsorted(finer, start + seconds) > np.searchsorted(finer, start)
        devices = table.texts("deviceuuid")
        for device in np.unique(devices):
            # An hour's average is kept apart, so that it is never mixed into a single reading.
            for kind, rows in enumerate((~long, long & ~binned)):
                own = rows & (devices == device)
                columns = start[own], rates[own], seconds[own]
                self.collector.add(Signal.HEART_RATE, *columns, device=f"{device} {kind}")
        self.collector.mark_file_used()

    def read_minute_steps(self, file: ExportFile) -> None:
        """Adds the larger of the phone's and the watch's count for each minute, as the app does."""
        table = _Table(file, self.collector, "start_time end_time count", "deviceuuid time_offset")
        start, steps = table.times("start_time"), table.numbers("count", whole=True)
        seconds, devices = table.times("end_time") - start, table.texts("deviceuuid")
        short = (seconds >= 0) & (seconds <= EXACT_SECONDS)
        for device in np.unique(devices[~short]).tolist():
            own = ~short & (devices == device)
            columns = start[own], steps[own], seconds[own]
            self.collector.add(Signal.STEPS, *columns, device=device, phone=device in self.phones)
        # The phone's and the watch's rows for one minute are expected, so they are not reported.
        possible = self.collector.filter.keep_possible(Signal.STEPS, np.where(short, steps, np.nan))
        order, smaller = find_repeats(steps, possible, start // 60)
        rows = np.array([start // 60 * 60, steps, np.full(len(start), 60)])[:, order[~smaller]]
        _android.add_blended_steps(self.collector, rows, start[~np.isin(devices, self.phones)])
        self._add_day_starts(start, table.texts("time_offset"))

    def _add_day_starts(self, start: Floats, texts: np.ndarray) -> None:
        """Notes each day's midnight, by the offset of its first steps."""
        distinct, which = np.unique(texts, return_inverse=True)
        offset = np.array([_offset_seconds(text) for text in distinct])[which]
        rows = np.flatnonzero(is_possible_time(start + offset))
        rows = rows[np.argsort(start[rows])]
        days, first = np.unique((start + offset)[rows] // 86400 * 86400, return_index=True)
        for midnight, ahead in zip(days.tolist(), offset[rows[first]].tolist(), strict=True):
            self.collector.day_start(_rows.day_of(midnight), midnight - ahead)

    def read_sleep(self, file: ExportFile) -> None:
        """Holds the nights and naps."""
        table = _Table(file, self.collector, "start_time end_time", "deviceuuid")
        phone = np.isin(table.texts("deviceuuid"), self.phones)
        start, end = table.times("start_time"), table.times("end_time")
        self.sleep.sessions += zip(start.tolist(), end.tolist(), phone.tolist(), strict=True)
        self.collector.mark_file_used()

    def read_sleep_stages(self, file: ExportFile) -> None:
        """Holds the stages of sleep."""
        table = _Table(file, self.collector, "start_time end_time stage")
        columns = table.times("start_time"), table.times("end_time"), table.numbers("stage", True)
        for start, end, stage in np.column_stack(columns).tolist():
            if stage in _STAGES:
                self.sleep.stages.append((start, end, _STAGES[stage]))
        self.collector.mark_file_used()

    def read_exercise(self, file: ExportFile) -> None:
        """Adds the workouts. Their durations are in milliseconds, and leave out pauses."""
        table = _Table(file, self.collector, "start_time duration exercise_type", "mean_heart_rate")
        columns = [table.numbers(name, whole=True) for name in ("duration", "exercise_type")]
        for start, length, kind, pulse in _dated(table, *columns, table.numbers("mean_heart_rate")):
            name = _EXERCISES.get(kind, "")
            self.collector.events.add_workout(start, length / 1000, name, heart_rate=pulse)

    def read_pressures(self, file: ExportFile) -> None:
        """Adds a cuff's pressures. Those with a calibration are a watch's estimates."""
        table = _Table(
            file, self.collector, "start_time systolic diastolic", "pulse calibration_id"
        )
        columns = [table.numbers(name) for name in ("systolic", "diastolic", "pulse")]
        calibrated = table.texts("calibration_id") != ""
        for time, high, low, pulse, estimated in _dated(table, *columns, calibrated):
            if estimated:
                self.collector.set_aside("pressures that a watch estimated without a cuff")
            else:
                self.collector.events.add_reading(time, systolic=high, diastolic=low, pulse=pulse)

    def read_weights(self, file: ExportFile) -> None:
        """Adds the weights, which are in kilograms whatever the app shows."""
        table = _Table(file, self.collector, "start_time weight")
        for time, weight in _dated(table, table.numbers("weight")):
            self.collector.events.add_reading(time, weight_kg=weight)


def _dated(table: _Table, *columns: np.ndarray) -> list[list[Any]]:
    """Returns the start and the other values of each row that has a start."""
    start = table.times("start_time")
    rows: list[list[Any]] = np.column_stack([start, *columns])[~np.isnan(start)].tolist()
    return rows


def _offset_seconds(text: str) -> float:
    if not (found := _OFFSET.fullmatch(text)):
        return np.nan
    return int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3]) * 60)
