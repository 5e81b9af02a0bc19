"""Reads Open mHealth and IEEE 1752.1 data points or bare bodies: alone, listed or one to a line.

Nothing says whether `kcal_burned` includes resting energy, so it is left out.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from core.lifelog.recording import Total
from core.readers.devices import _standards
from core.readers.devices._standards import FileReadings, number
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Open mHealth"
STANDS_ALONE = True
_MARK = re.compile(rb'"effective_time_frame"\s*:|"namespace"\s*:\s*"(omh|ieee)"')
_SECONDS = {"ms": 0.001, "sec": 1, "min": 60, "h": 3600, "d": 86400, "wk": 604800}
_DURATIONS = {
    "duration_moderate_activity": Total.MODERATE_MINUTES,
    "duration_vigorous_activity": Total.VIGOROUS_MINUTES,
}
_SLEEPS = ("total_sleep_time", "sleep_duration")
_USED = {
    "heart_rate",
    "step_count",
    "base_movement_quantity",
    "activity_name",
    *_DURATIONS,
    *_SLEEPS,
}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Open mHealth."""
    return _standards.is_json(head) and bool(_MARK.search(head)) and b'"resourceType"' not in head


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Open mHealth files to the collector."""
    _standards.read_records(files, collector, _parse)


def _parse(documents: Iterator[Any], found: FileReadings) -> None:
    for document in documents:
        _walk(document, "", found)


def _walk(node: Any, device: str, found: FileReadings) -> None:
    if isinstance(node, list):
        for each in node:
            _walk(each, device, found)
    if not isinstance(node, dict):
        return
    header = node.get("header") or {}
    for holder in (node, header):
        if holder.get("user_id") not in (None, ""):
            found.subjects.add(str(holder["user_id"]))
    device = str((header.get("acquisition_provenance") or {}).get("source_name", device))
    if "effective_time_frame" not in node:
        for each in node.values():
            _walk(each, device, found)
    elif _USED & node.keys():
        try:
            _body(node, device, found)
        except _standards.MALFORMED:
            found.set_aside[_standards.UNREADABLE] += 1
    elif "kcal_burned" in node:
        found.set_aside["energy figures that may leave out resting energy"] += 1


def _body(body: dict[str, Any], device: str, found: FileReadings) -> None:
    frame = body["effective_time_frame"]
    if "descriptive_statistic" in body:
        found.set_aside[_standards.SUMMARY] += 1
        return
    if "part_of_day" in frame.get("time_interval", ()):
        found.set_aside[_standards.UNTIMED] += 1
        return
    start, end = _interval(frame, found)
    if pulse := body.get("heart_rate"):
        if pulse["unit"] == "beats/min":
            found.pulse(start, end, number(pulse["value"]), device)
        else:
            found.set_aside[_standards.OTHER_UNIT] += 1
    steps = body.get("step_count", body.get("base_movement_quantity"))
    if isinstance(steps, dict):  # a movement may also be a stroke or a lap
        steps = steps["value"] if steps["unit"] in ("steps", "step") else None
    if steps is not None:
        found.steps(start, end, number(steps), device)
    if slept := next((body[key] for key in _SLEEPS if key in body), None):
        found.sleep(start, end, _duration(slept) / timedelta(minutes=1))
    if day := found.whole_day(start, end):
        for key, total in _DURATIONS.items():
            if key in body:
                found.totals.append((day, total, _duration(body[key]) / timedelta(minutes=1)))
    elif "activity_name" in body:
        seconds = end.timestamp() - start.timestamp()
        found.workouts.append((start.timestamp(), seconds, str(body["activity_name"])))


def _interval(frame: dict[str, Any], found: FileReadings) -> tuple[datetime, datetime]:
    if "date_time" in frame:
        return (at := found.moment(frame["date_time"])), at
    interval = frame["time_interval"]
    first, last = (interval.get(key) for key in ("start_date_time", "end_date_time"))
    if first and last:
        return found.moment(first), found.moment(last)
    at, length = found.moment(first or last), _duration(interval["duration"])
    other = (at.astimezone(UTC) + (length if first else -length)).astimezone(at.tzinfo)
    return (at, other) if first else (other, at)


def _duration(duration: dict[str, Any]) -> timedelta:
    return timedelta(seconds=number(duration["value"]) * _SECONDS[duration["unit"]])
