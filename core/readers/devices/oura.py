"""Reads Oura: the Membership Hub's semicolon CSVs, and the older daily trends file."""

import json
import re
from collections.abc import Iterator
from datetime import date

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Oura"
CLASS_SECONDS = 300
_PULSE = {"timestamp", "bpm", "source"}
_PULSE_SOURCE = re.compile(rb"\b(?:awake|rest|sleep|session|live|workout)\b")
_UNIVERSAL = re.compile(rb"T\d\d:\d\d:[\d.]+(?:Z|\+00:00)")
# Claimed so that their calories and pulses are not read as plain tables.
_UNUSED = {"workout.csv", "session.csv", "sleepmodel.csv"}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Oura."""
    names = set(_rows.headings(head, ";"))
    if names == _PULSE:  # a plain table could have these headings, and local times
        own = name == "heartrate.csv" or _PULSE_SOURCE.search(head)
        return bool(own and _UNIVERSAL.search(head))
    return (
        {"class_5_min", "day"} <= names
        or (name in _UNUSED and {"id", "day"} <= names)
        or _is_trends(head)
    )


def _is_trends(head: bytes) -> bool:
    names = set(_rows.headings(head))
    return {"date", "Total Burn"} <= names and bool({"Activity Burn", "Activity Score"} & names)


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Oura files to the collector."""
    for file in files:
        if file.name in _UNUSED:
            collector.skip(file)
            continue
        head = file.head(4096)
        with collector.reading(file) as stream:
            trends = _is_trends(head)
            rows = _rows.named(_rows.cells(stream, collector, "," if trends else ";"), collector)
            if trends:
                _rows.each(rows, collector, lambda row: _trend(row, collector))
            elif set(_rows.headings(head, ";")) == _PULSE:
                _rows.add_rows(rows, collector, _heart_rate)
            else:
                _activity(rows, collector)


def _trend(row: Row, collector: SampleCollector) -> None:
    day = date.fromisoformat(row["date"])
    _rows.total(collector, day, Total.STEPS, row.get("Steps"))
    _rows.total(collector, day, Total.KCAL, row["Total Burn"])


def _heart_rate(row: Row) -> _rows.Samples:
    yield Signal.HEART_RATE, _rows.zoned(row["timestamp"]), _rows.number(row["bpm"]), 0, ""


def _activity(rows: Iterator[Row], collector: SampleCollector) -> None:
    wear: dict[float, bool] = {}  # by start: days overlap after a journey east

    def take(row: Row) -> None:
        day, classes = date.fromisoformat(row["day"]), [int(each) for each in row["class_5_min"]]
        if any(classes) or not classes:  # or else it was never worn, and the totals are padding
            _rows.total(collector, day, Total.STEPS, row.get("steps"))
            _rows.total(collector, day, Total.KCAL, row.get("total_calories"))
        if classes:
            # Oura's day starts at 04:00, wherever the wearer was.
            met = json.loads(row.get("met") or "{}") or {}
            start = _rows.zoned(met.get("timestamp") or row.get("timestamp", ""))
            for at, kind in enumerate(classes):
                moment = start + at * CLASS_SECONDS
                wear[moment] = wear.get(moment, False) or kind != 0

    _rows.each(rows, collector, take)
    collector.add(Signal.WORN, list(wear), list(wear.values()), CLASS_SECONDS)
