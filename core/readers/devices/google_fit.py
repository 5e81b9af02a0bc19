"""Reads Google Fit: Takeout's daily CSVs and "All Data" JSON, and saved REST data sets."""

import re
from datetime import date
from typing import IO, Any

from core.errors import UserError
from core.lifelog.recording import Signal, Total
from core.readers.devices import HEAD_BYTES, _rows, _whole
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Google Fit"
_SOURCE = re.compile(
    rb'"(?:Data Source|dataSourceId)"\s*:\s*"(?:raw|derived):com\.google\.([\w.]+):([^"]*)"'
)
_QUARTER = re.compile(rb"[^\n]*\n(?:\d\d:\d\d:\d\d\.\d{3}(?:Z|[+-]\d\d:\d\d),){2}")
_OWN_HEADINGS = {"Move Minutes count", "Heart Points", "Heart Minutes", "Walking duration (ms)"}
_STEPS, _KCAL = "Step count", "Calories (kcal)"
_COLUMNS = {_STEPS: Signal.STEPS, _KCAL: Signal.KCAL, "Average heart rate (bpm)": Signal.HEART_RATE}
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
_Covered = dict[Signal, list[tuple[float, float]]]


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Google Fit."""
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return bool(_SOURCE.search(head))
    names = _rows.headings(head)
    if names[0] == "Date":
        return bool(_OWN_HEADINGS & set(names)) or name == "Daily activity metrics.csv"
    return bool(_QUARTER.match(head))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Google Fit files to the collector."""
    tables: list[ExportFile] = []
    streams: list[tuple[ExportFile, Signal, int]] = []
    for file in files:
        collector.advance(0)
        if not (source := _SOURCE.search(file.head(HEAD_BYTES))):
            tables.append(file)
            continue
        signal, rank = _TYPES.get(source[1]), _RANKS.get(source[2].rpartition(b":")[2], 0)
        # Only the blend of energy includes resting burn, and a resting pulse is no reading.
        if signal is None or (signal is Signal.KCAL and not rank) or b"resting" in source[2]:
            collector.skip(file)
        else:
            streams.append((file, signal, rank))
    covered: _Covered = {signal: [] for signal in _TYPES.values()}
    blended: dict[Signal, int] = {}
    for file, signal, rank in sorted(streams, key=lambda each: -each[2]):
        if rank < blended.get(signal, 0):
            collector.skip(file, "is a copy of data that Google Fit has merged into another file.")
            continue
        with collector.reading(file) as stream:
            extent = _points(_whole.load_json(file, stream, collector), signal, rank > 0, collector)
            if extent and rank:
                blended[signal] = rank
                covered[signal].append(extent)
    days = _rows.DailyFiles()
    for file in tables:
        with collector.reading(file) as stream:
            _table(file, stream, collector, covered, days)
    days.hand_over(collector)


def _points(
    data: Any, signal: Signal, blend: bool, collector: SampleCollector
) -> tuple[float, float] | None:
    """Returns the stretch of time that the points cover."""
    edges: list[float] = []

    def parse(point: Any) -> _rows.Samples:
        start, end = int(point["startTimeNanos"]) / 1e9, int(point["endTimeNanos"]) / 1e9
        value = point["fitValue"][0]["value"] if "fitValue" in point else point["value"][0]
        figure = _rows.number(value.get("intVal", value.get("fpVal")))
        device = "" if blend else point.get("originDataSourceId", "")
        yield signal, start, figure, end - start, device
        edges[:] = min(start, end, *edges), max(start, end, *edges)

    _rows.add_rows(data.get("Data Points") or data.get("point") or [], collector, parse)
    return (edges[0], edges[1]) if edges else None


def _table(
    file: ExportFile,
    stream: IO[bytes],
    collector: SampleCollector,
    covered: _Covered,
    days: _rows.DailyFiles,
) -> None:
    lines = _rows.cells(stream, collector)
    names = next(lines, [""])
    rows = _rows.named(lines, collector, names)
    if names[0] == "Date":
        _rows.each(rows, collector, lambda row: _totals(row, collector))
        return
    if names[:2] != ["Start time", "End time"]:
        raise UserError(
            f"{file.name} has headings that are not in English. Set the Google account's "
            "language to English and export again."
        )
    if not (dated := re.search(r"\d{4}-\d\d-\d\d", file.name)):
        raise UserError(
            f"{file.name} has been renamed, and Google Fit gives the date only in the name. "
            "Use the original, named like 2025-03-02.csv."
        )
    day, batches = date.fromisoformat(dated[0]), _rows.Batches(collector)

    def take(row: Row) -> None:
        start, end = (_rows.zoned(f"{day}T{row[name]}") for name in names[:2])
        seconds = (end - start) % 86400  # the last row ends at 00:00
        for name, signal in _COLUMNS.items():
            # Quarter hours would displace the finer points that they were summed from.
            if any(first < start + seconds and start < last for first, last in covered[signal]):
                collector.mark_file_used()
            else:
                batches.add(signal, start, _rows.number(row.get(name)), seconds)

    _rows.each(rows, collector, take)
    for signal in _COLUMNS.values():
        if (samples := batches.take(signal)).size:
            days.keep(signal, day, samples)
            collector.mark_file_used()


def _totals(row: Row, collector: SampleCollector) -> None:
    day = date.fromisoformat(row["Date"])
    _rows.total(collector, day, Total.STEPS, row.get(_STEPS))
    _rows.total(collector, day, Total.KCAL, row.get(_KCAL))
