"""Reads Google Fit: Takeout's daily CSVs, "All Data" and "All Sessions", and saved REST data sets.

Nothing says whether steps came from a phone, so those of a day without heart rate are taken to.
"""

import math
import re
from collections.abc import Callable
from datetime import date
from typing import IO, Any

import numpy as np

from core.errors import UserError
from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers.devices import HEAD_BYTES, _android, _rows, _whole
from core.readers.devices._table import BrandTable, Floats, has_headings
from core.readers.files import ExportFile
from core.readers.options import heading_key
from core.readers.sample_collector import SampleCollector

NAME = "Google Fit"
_SOURCE = re.compile(
    rb'"(?:Data Source|dataSourceId)"\s*:\s*"(?:raw|derived):com\.google\.([\w.]+):([^"]*)"'
)
_SESSION = re.compile(rb'"fitnessActivity"\s*:\s*"')
_QUARTER = re.compile(rb'(?m)^(?:[ "]*\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)[ "]*[,;\t]){2}')
_GROUPED = re.compile(r"[.,\s](?=\d{3}$)")
_OWN_HEADINGS = ("moveminutescount", "heartpoints", "heartminutes", "walkingdurationms")
_STEPS, _KCAL, _PULSE = "stepcount", "calorieskcal", "averageheartratebpm"
_WEIGHTS = ("minweightkg", "averageweightkg")  # the lowest is a reading, and the mean may not be
_COLUMNS = {_STEPS: Signal.STEPS, _KCAL: Signal.KCAL, _PULSE: Signal.HEART_RATE}
_TYPES = {
    b"step_count.delta": Signal.STEPS,
    b"calories.expended": Signal.KCAL,
    b"heart_rate.bpm": Signal.HEART_RATE,
}
# Google's own blends of every device, which the app shows. A device's own stream ranks 0.
_RANKS = {
    b"estimated_steps": 2,
    b"merge_step_deltas": 1,
    b"merge_calories_expended": 1,
    b"merge_heart_rate_bpm": 1,
}
_NOT_EXERCISE = ("still", "unknown", "tilting", "in_vehicle", "elevator", "escalator")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Google Fit."""
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return bool(_SOURCE.search(head) or (_SESSION.search(head) and b'"startTime"' in head))
    if has_headings(head, "date"):
        own = any(has_headings(head, "date", key) for key in _OWN_HEADINGS)
        return own or name.startswith("Daily activity metrics.")
    return bool(_QUARTER.search(head[:4096]))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Google Fit files to the collector."""
    export = _Export(collector)
    streams: list[tuple[ExportFile, Signal, int]] = []
    others: list[tuple[ExportFile, Callable[[Any], None]]] = []
    tables: list[ExportFile] = []
    for file in files:
        collector.advance(0)
        if not (source := _SOURCE.search(head := file.head(HEAD_BYTES))):
            if _SESSION.search(head):
                others.append((file, export.read_session))
            else:
                tables.append(file)
            continue
        signal, rank = _TYPES.get(source[1]), _RANKS.get(source[2].rpartition(b":")[2], 0)
        if source[1] == b"sleep.segment":
            others.append((file, export.read_sleep_stages))
        elif signal is Signal.HEART_RATE and b"resting" in source[2]:
            others.append((file, export.read_resting))
        # Only the blend of energy includes resting burn.
        elif signal is None or (signal is Signal.KCAL and not rank):
            collector.skip(file)
        else:
            streams.append((file, signal, rank))
    blended: dict[Signal, int] = {}
    for file, signal, rank in sorted(streams, key=lambda each: -each[2]):
        if rank < blended.get(signal, 0):
            collector.skip(file, "is a copy of data that Google Fit has merged into another file.")
            continue
        with collector.reading(file) as stream:
            if export.read_stream(_whole.load_json(file, stream, collector), signal, rank > 0):
                blended[signal] = rank
    for file, read_json in others:
        with collector.reading(file) as stream:
            read_json(_whole.load_json(file, stream, collector))
    for file in tables:
        with collector.reading(file) as stream:
            if has_headings(file.head(HEAD_BYTES), "date"):
                _read_totals(file, collector)
            else:
                export.read_day(file, stream)
    export.finish()


class _Export:
    """Steps wait until it is known which days have heart rate."""

    def __init__(self, collector: SampleCollector) -> None:
        self.collector = collector
        self.sleep = _android.SleepSessions()
        self.covered: dict[Signal, list[tuple[float, float]]] = {s: [] for s in _TYPES.values()}
        self.days: dict[Signal, dict[date, Floats]] = {s: {} for s in _TYPES.values()}
        self.midnights: dict[date, float] = {}
        self.steps: list[Floats] = []  # starts, values and seconds, for each device
        self.pulse_times: list[Floats] = [np.zeros(0)]

    def finish(self) -> None:
        """Adds what had to wait."""
        for signal, days in self.days.items():
            # As one series, so that a walk over midnight is not taken for two devices'.
            if days:
                self._add(signal, np.hstack([days[day] for day in sorted(days)]), "")
        for day, midnight in self.midnights.items():
            self.collector.day_start(day, midnight)
        worn_at = np.concatenate(self.pulse_times)
        for number, rows in enumerate(self.steps):
            _android.add_blended_steps(self.collector, rows, worn_at, str(number))
        self.sleep.add_to(self.collector)

    def _add(self, signal: Signal, rows: Floats, device: str) -> None:
        self.collector.mark_file_used()
        if signal is Signal.STEPS:
            self.steps.append(rows)
            return
        self.collector.add(signal, rows[0], rows[1], rows[2], device=device)
        if signal is Signal.HEART_RATE:
            self.pulse_times.append(rows[0, rows[1] > 0])

    def read_stream(self, data: Any, signal: Signal, blend: bool) -> bool:
        """Adds a stream of steps, energy or heart rate, and returns whether it has any."""
        devices = self._points(data, by_origin=not blend)
        for device, rows in devices.items():
            self._add(signal, rows, device)
            if blend:
                self.covered[signal].append((rows[0].min(), (rows[0] + rows[2]).max()))
        return bool(devices)

    def read_resting(self, data: Any) -> None:
        """Adds each day's resting pulse."""
        for rows in self._points(data).values():
            for start, rate, seconds in rows.T.tolist():
                day = clock.moment(int(start + seconds / 2) // 60, self.collector.zone).date()
                self.collector.total(day, Total.RESTING_HEART_RATE, rate)

    def read_sleep_stages(self, data: Any) -> None:
        """Holds a stream's stages of sleep."""
        for rows in self._points(data).values():
            for start, stage, seconds in rows.T.tolist():
                if stage in _android.STAGES:
                    self.sleep.stages.append((start, start + seconds, _android.STAGES[stage]))
                    self.collector.mark_file_used()

    def _points(self, data: Any, by_origin: bool = False) -> dict[str, Floats]:
        """Returns the starts, values and seconds of a stream's points."""
        found: dict[str, list[tuple[float, float, float]]] = {}

        def take(point: Any) -> None:
            start, end = int(point["startTimeNanos"]) / 1e9, int(point["endTimeNanos"]) / 1e9
            value = point["fitValue"][0]["value"] if "fitValue" in point else point["value"][0]
            figure = _rows.number(value.get("intVal", value.get("fpVal")))
            device = point.get("originDataSourceId", "") if by_origin else ""
            found.setdefault(device, []).append((start, figure, end - start))

        _rows.each(data.get("Data Points") or data.get("point") or [], self.collector, take)
        return {device: np.array(rows).T for device, rows in found.items()}

    def read_session(self, session: Any) -> None:
        """Adds a workout, or holds a sleep."""
        activity, (start, end) = session["fitnessActivity"], _span(session)
        if activity.startswith("sleep"):
            self.sleep.stages += [
                (*_span(part), kind != "sleep.awake")
                for part in session.get("segment", ())
                if (kind := part.get("fitnessActivity", "sleep")).startswith("sleep")
            ]
            self.sleep.sessions.append((start, end, False))
            self.collector.mark_file_used()
        elif activity not in _NOT_EXERCISE:
            figures = {each.get("metricName"): each for each in session.get("aggregate", ())}
            steps = figures.get("com.google.step_count.delta", {}).get("intValue", math.nan)
            seconds = float(session.get("duration", "0s").removesuffix("s")) or end - start
            name = " ".join(reversed(activity.split(".")))  # such as biking.stationary
            self.collector.events.add_workout(start, seconds, name, steps=steps)

    def read_day(self, file: ExportFile, stream: IO[bytes]) -> None:
        """Holds a day's quarter hours. Of two copies of a day, the fuller is kept."""
        # There are thousands of these, and a BrandTable for each would take three times as long.
        lines = _rows.cells(stream, self.collector, _rows.separator(file.head(HEAD_BYTES), b"time"))
        keyed = ([heading_key(cell) for cell in line] for line in lines)
        if not (keys := next((keys for keys in keyed if "starttime" in keys), None)):
            raise UserError(
                f"{file.name} has headings that are not in English. Set the Google account's "
                "language to English and export again."
            )
        if not (dated := re.search(r"\d{4}-\d\d-\d\d", file.name)):
            raise UserError(
                f"{file.name} has been renamed, and Google Fit gives the date only in the name. "
                "Use the original, named like 2025-03-02.csv."
            )
        day = date.fromisoformat(dated[0])
        if file.sheet is not None:  # a sheet's rows stop at their last value
            lines = (line + [""] * (len(keys) - len(line)) for line in lines)
        found, today = list[tuple[float, ...]](), f"{day}T"

        def take(row: _rows.Row) -> None:
            first, last = _rows.zoned(today + row["starttime"]), _rows.zoned(today + row["endtime"])
            # Only steps can reach a thousand in a quarter hour, so any other comma is decimal.
            steps = _rows.number(_GROUPED.sub("", row.get(_STEPS, "")))
            kcal = _rows.number(row.get(_KCAL, "").replace(",", "."))
            pulse = _rows.number(row.get(_PULSE, "").replace(",", "."))
            found.append((first, (last - first) % 86400, steps, kcal, pulse))
            if day not in self.midnights:
                self.midnights[day] = _rows.zoned(
                    f"{day}T00:00{row['starttime'].lstrip('0123456789:.')}"
                )

        _rows.each(_rows.named(lines, self.collector, keys), self.collector, take)
        start, seconds, *columns = np.array(found).reshape(-1, 2 + len(_COLUMNS)).T
        for signal, values in zip(_COLUMNS.values(), columns, strict=True):
            new = ~np.isnan(values)
            # Quarter hours would displace the finer points that they were summed from.
            for first, last in self.covered[signal]:
                new &= (start + seconds <= first) | (start >= last)
            if new.any():
                rows, days = np.array([start, values, seconds])[:, new], self.days[signal]
                days[day] = max(rows, days.get(day, rows), key=lambda each: each[1].sum())
        self.collector.mark_file_used()


def _span(session: Any) -> tuple[float, float]:
    return _rows.zoned(session["startTime"]), _rows.zoned(session["endTime"])


def _read_totals(file: ExportFile, collector: SampleCollector) -> None:
    table = BrandTable(file, collector, ["date"], (_STEPS, _KCAL, *_WEIGHTS))
    steps, kcal = table.numbers(_STEPS, whole=True), table.numbers(_KCAL)
    weights = np.fmin(*map(table.numbers, _WEIGHTS))
    for row, day in table.days("date"):
        collector.events.add_days_weight(day, weights[row])
        collector.total(day, Total.STEPS, steps[row])
        collector.total(day, Total.KCAL, kcal[row])
