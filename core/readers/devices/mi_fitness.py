"""Reads Mi Fitness: one long CSV of every measure, with JSON in its Value column."""

import json
from collections.abc import Iterator

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import LayoutError, SampleCollector

NAME = "Mi Fitness"
_SAMPLES = ["Uid", "Sid", "Key", "Time", "Value", "UpdateTime"]
_DAILY = ["Uid", "Sid", "Tag", "Key", "Time", "Value", "UpdateTime"]
_KEYS = {
    "steps": (Signal.STEPS, "steps"),
    "heart_rate": (Signal.HEART_RATE, "bpm"),
    "single_heart_rate": (Signal.HEART_RATE, "bpm"),
}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Mi Fitness."""
    names = _rows.headings(head)
    return names[:2] == ["Uid", "Sid"] and {"Key", "Value", "UpdateTime"} <= set(names)


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Mi Fitness files to the collector."""
    for file in files:
        with collector.reading(file) as stream:
            lines = _rows.cells(stream, collector)
            names = next(lines, [])
            rows = _rows.named(lines, collector, names)
            if names == _DAILY:
                _rows.each(rows, collector, lambda row: _daily(row, collector))
            elif names == _SAMPLES and "aggregated" not in file.name:
                _samples(rows, collector)


def _daily(row: Row, collector: SampleCollector) -> None:
    # Only a stamp at 00:00 UTC names its date beyond doubt.
    if (row["Tag"], row["Key"]) == ("daily_report", "steps"):
        if (stamp := int(row["Time"])) % 86400:
            raise LayoutError("Not the start of a date.")
        _rows.total(collector, _rows.day_of(stamp), Total.STEPS, _field(row, "steps"))


def _field(row: Row, name: str) -> float:
    value = json.loads(row["Value"])
    return float(value.get(name, "") if isinstance(value, dict) else "")


def _samples(rows: Iterator[Row], collector: SampleCollector) -> None:
    batches = _rows.Batches(collector)

    def take(row: Row) -> None:
        if row["Key"] in _KEYS:
            signal, name = _KEYS[row["Key"]]
            batches.add(signal, float(int(row["Time"])), _field(row, name), 0, row["Sid"])

    _rows.each(rows, collector, take)
    for device in batches.devices(Signal.STEPS):
        starts, steps, _ = batches.take(Signal.STEPS, device)
        collector.add(Signal.STEPS, starts, steps, _rows.grid_seconds(starts), device=device)
    batches.flush()
