"""Reads Health Connect's scheduled export: one SQLite database that several apps wrote to."""

import math
import re
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from core.lifelog.recording import Signal, Total
from core.readers.devices import _android, _rows, _whole
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Health Connect"
SUFFIXES = ("db",)
_OWN_TABLE = re.compile(rb"(?:steps|heart_rate|blood_pressure|weight|sleep_session)_record_table")
_PULSES, _SERIES = "heart_rate_record_table", "heart_rate_record_series_table"
# Table, column, what it is, and how many of its unit make one of ours.
_INTERVALS = (
    ("steps_record_table", "count", Signal.STEPS, Total.STEPS, 1),
    ("total_calories_burned_record_table", "energy", Signal.KCAL, Total.KCAL, 1000),
)
_SHORTEST_DAY = 23 * 3600 - 60
_PHONE = 2
# The database has Android's own numbers, and not those of the library that apps use.
_EXERCISES = {
    1: "badminton",
    3: "basketball",
    4: "cycling",
    5: "stationary cycling",
    10: "dancing",
    17: "breathing",
    21: "hiking",
    27: "pilates",
    **dict.fromkeys((33, 34), "running"),
    **dict.fromkeys((8, 45, 55), "strength"),
    **dict.fromkeys((48, 49), "swimming"),
    50: "table tennis",
    53: "walking",
    57: "yoga",
}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Health Connect."""
    return head.startswith(b"SQLite format 3\0") and (
        name.lower().startswith("health_connect") or bool(_OWN_TABLE.search(head))
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Health Connect files to the collector."""
    for file in files:
        with collector.reading(file) as stream, _whole.database(file, stream, collector) as opened:
            export = _Export(*opened, collector)
            for interval in _INTERVALS:
                export.read_intervals(*interval)
            export.read_pulses_and_pressures()
            export.read_sleep()
            export.read_occasional()


class _Export:
    """Times are in milliseconds, offsets in seconds, and weights in grams."""

    def __init__(
        self, database: sqlite3.Connection, tables: set[str], collector: SampleCollector
    ) -> None:
        self.database, self.tables, self.collector = database, tables, collector
        devices = self._select("device_info_table", "row_id, device_type")
        self.phones = {device for device, kind in devices if kind == _PHONE}

    def read_intervals(
        self, table: str, column: str, signal: Signal, total: Total, unit: int
    ) -> None:
        """Adds steps or energy. Some apps write one record a day, which is that day's total."""
        batches = _rows.Batches(self.collector)

        def take(start: int, end: int, offset: int, value: float, app: int, device: int) -> None:
            seconds, wall = (end - start) / 1000, start / 1000 + offset
            if _SHORTEST_DAY <= seconds <= 25 * 3600 and wall % 86400 < 60:
                self.collector.total(_rows.day_of(wall), total, float(value) / unit)
                self.collector.day_start(_rows.day_of(wall), start / 1000 - wall % 86400)
                return
            batches.add(signal, start / 1000, float(value) / unit, seconds, f"{app} {device}")
            if device in self.phones:
                batches.phones.add(f"{app} {device}")

        columns = f"start_time, end_time, start_zone_offset, {column}, {self._writer(table)}"
        self._each(table, columns, take)
        batches.flush()

    def read_pulses_and_pressures(self) -> None:
        """Adds heart rate and blood pressure. A pulse written with a pressure is the cuff's."""
        pressures = "blood_pressure_record_table"
        cuff = dict.fromkeys(self._select(pressures, "time, app_info_id"), math.nan)
        batches = _rows.Batches(self.collector)

        def take_pulse(time: int, rate: float, app: int, device: int) -> None:
            if (time, app) in cuff:
                cuff[time, app] = float(rate)
            else:
                batches.add(Signal.HEART_RATE, time / 1000, float(rate), 0, f"{app} {device}")

        def take_pressure(time: int, app: int, systolic: float, diastolic: float) -> None:
            self.collector.events.add_reading(
                time / 1000, systolic=systolic, diastolic=diastolic, pulse=cuff[time, app]
            )

        if _SERIES in self.tables:
            columns = f"epoch_millis, beats_per_minute, {self._writer(_PULSES)}"
            join = f"JOIN {_SERIES} ON parent_key = {_PULSES}.row_id"
            self._each(_PULSES, columns, take_pulse, join)
        batches.flush()
        self._each(pressures, "time, app_info_id, systolic, diastolic", take_pressure)

    def read_sleep(self) -> None:
        """Adds the sleep sessions, with their stages."""
        sleep, sessions = _android.SleepSessions(), "sleep_session_record_table"

        def take_session(start: int, end: int, app: int, device: int) -> None:
            sleep.sessions.append((start / 1000, end / 1000, device in self.phones))

        def take_stage(start: int, end: int, stage: int) -> None:
            if stage in _android.STAGES:
                sleep.stages.append((start / 1000, end / 1000, _android.STAGES[stage]))

        self._each(sessions, f"start_time, end_time, {self._writer(sessions)}", take_session)
        self._each("sleep_stages_table", "stage_start_time, stage_end_time, stage_type", take_stage)
        sleep.add_to(self.collector)

    def read_occasional(self) -> None:
        """Adds workouts, weights and resting pulses."""
        events = self.collector.events

        def take_workout(start: int, end: int, kind: int) -> None:
            events.add_workout(start / 1000, (end - start) / 1000, _EXERCISES.get(kind, ""))

        def take_weight(time: int, grams: float) -> None:
            events.add_reading(time / 1000, weight_kg=grams / 1000)

        def take_rate(time: int, offset: int, rate: float) -> None:
            self.collector.total(_rows.day_of(time / 1000 + offset), Total.RESTING_HEART_RATE, rate)

        workouts, rates = "exercise_session_record_table", "resting_heart_rate_record_table"
        self._each(workouts, "start_time, end_time, exercise_type", take_workout)
        self._each("weight_record_table", "time, weight", take_weight)
        self._each(rates, "time, zone_offset, beats_per_minute", take_rate)

    def _writer(self, table: str) -> str:
        """Returns the columns that tell sources apart. An app can write for a phone and a watch."""
        columns = {row[1] for row in self.database.execute(f"PRAGMA table_info({table})")}
        return f"app_info_id, {'device_info_id' if 'device_info_id' in columns else 'NULL'}"

    def _each(self, table: str, columns: str, take: Callable[..., None], join: str = "") -> None:
        _rows.each(self._select(table, columns, join), self.collector, lambda row: take(*row))

    def _select(self, table: str, columns: str, join: str = "") -> Iterator[Any]:
        if table in self.tables:
            cursor = self.database.execute(f"SELECT {columns} FROM {table} {join}")
            while rows := cursor.fetchmany(_rows.BATCH):
                self.collector.advance(0)
                yield from rows
